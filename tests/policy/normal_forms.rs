//! Names with accents, on a file system that takes their normal forms and cases as the same.

use std::fs;

use readignore::guard::{Action, Decision, Dialect, Guard, Masking, ToolCall};
use readignore::secrets::Mask;

use crate::support::Scratch;
use crate::{assert_reads, open};

const COMPOSED: &str = "cl\u{e9}s";
const DECOMPOSED: &str = "cle\u{301}s";
const SECRET: &str = concat!("Zr5Tn8qL", "w2Xv9KpB", "m4Hd7sYc");

/// A file system is known to ignore case by finding the policy under an upper-case name, which a
/// hard link brings about anywhere.
fn project(policy: &str) -> Scratch {
    let scratch = Scratch::with(&[(".readignore", policy)]);
    let other_name = scratch.root.join(".READIGNORE");
    if !other_name.exists() {
        fs::hard_link(scratch.root.join(".readignore"), other_name).unwrap();
    }
    scratch
}

#[test]
fn a_rule_in_either_form_matches_names_in_both() {
    for typed in [COMPOSED, DECOMPOSED, "CL\u{c9}S"] {
        let scratch = project(&format!("[read]\n/{typed}/{typed}.*\n!{typed}.pub\n"));
        for folder in [COMPOSED, DECOMPOSED] {
            for name in [COMPOSED, DECOMPOSED, "CLE\u{301}S"] {
                let (secret, public) =
                    (format!("{folder}/{name}.txt"), format!("{folder}/{name}.pub"));
                assert_reads(&scratch, &[(&secret, "read"), (&public, "allowed")]);
            }
        }
        assert_reads(&scratch, &[("cles/cles.txt", "allowed")]);
    }
}

#[test]
fn guard_and_mask_find_a_file_in_the_other_form() {
    let scratch = project(&format!("[read]\n{COMPOSED}.env\n"));
    scratch.write(format!("a/{DECOMPOSED}.env"), format!("API_KEY={SECRET}\n"));
    let policy = open(&scratch).unwrap();
    let decide = |command: String| {
        let action = Action::Shell { command, dialect: Dialect::Posix, cwd: None };
        let call = ToolCall::new("test", scratch.root.clone(), vec![action], Masking::On);
        Guard::new(&policy, &[]).decide(&call)
    };
    for name in [COMPOSED, DECOMPOSED] {
        assert!(matches!(decide(format!("cat a/{name}.env")), Decision::Refuse(_)), "{name}");
        assert!(matches!(decide(format!("cat a/{name}*")), Decision::Refuse(_)), "{name}");
    }
    assert!(matches!(decide("grep -r KEY .".into()), Decision::Narrow(_)));
    assert!(Mask::for_policy(&policy).unwrap().apply(SECRET).is_some());
}

#[cfg(target_os = "linux")]
#[test]
fn forms_stay_apart_where_the_file_system_keeps_them_apart() {
    let scratch = Scratch::with(&[(".readignore", COMPOSED)]);
    assert_reads(&scratch, &[(COMPOSED, "read"), (DECOMPOSED, "allowed")]);
}
