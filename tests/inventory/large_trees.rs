//! Trees past a call's budget.

use std::time::Duration;

use readignore::inventory::Inventory;

use crate::support::Scratch;
use crate::{as_let_through, for_call, index, open, shell_payload, tree};

/// The last folders of a tree of 40 by 40 are past the budget.
const WIDTH: usize = 40;

fn let_through(scratch: &Scratch, command: &str) -> String {
    let payload = shell_payload(scratch, command);
    as_let_through(&scratch.readignore_with_input(&["hook", "claude-code"], payload), command)
}

#[test]
fn a_new_file_is_found_at_once_near_what_a_call_knows_and_elsewhere_by_the_background() {
    let scratch = tree(WIDTH);
    scratch.write("pkg/9/8/src/.env", "");
    index(&scratch);
    assert!(Inventory::new(&open(&scratch)).for_call(&[]).has_unchecked);
    let is_found = |name: &str, named: &[&str]| {
        scratch.write(name, "");
        for_call(&scratch, named).contains(&name.to_owned())
    };
    assert!(is_found("a.key", &[]), "in the root");
    assert!(is_found("new/a/b/c/d/.env", &[]), "in a new folder");
    assert!(is_found("pkg/9/8/src/a.key", &[]), "beside a known one");
    assert!(is_found("pkg/9/7/src/.env", &["pkg/9/7/src/.env"]), "named");
    assert!(is_found("pkg/9/6/src/.env", &["pkg/9/6"]), "below a named folder");
    assert!(for_call(&scratch, &[]).contains(&"pkg/9/6/src/.env".to_owned()), "and remembered");
    scratch.prepare("mv pkg moved");
    assert!(for_call(&scratch, &[]).contains(&"moved/9/8/src/.env".to_owned()), "after a move");

    index(&scratch);
    let far = "moved/9/9/src/.env";
    assert!(!is_found(far, &[]));
    // The rest after the last pass is over.
    scratch.prepare("touch -t 202001010000 ~/.cache/readignore/index/*.lock");
    scratch.prepare("readignore exec -- true");
    let is_known = |_| {
        std::thread::sleep(Duration::from_millis(100));
        for_call(&scratch, &[]).contains(&far.to_owned())
    };
    assert!((0..300).any(is_known));
}

#[test]
fn a_search_of_a_large_tree_leaves_out_what_the_index_has_not_seen_and_nothing_else() {
    let scratch = tree(WIDTH);
    for name in ["config/dev.yml", "pkg/3/3/config/prod.yml", "pkg/9/9/src/a.js", "third/../a.md"] {
        scratch.write(name, "a word kept\n");
    }
    index(&scratch);
    let secrets =
        ["pkg/9/9/src/.env", "config/prod.yml", "node_modules/x/a.key", "third/a", "real"];
    for name in secrets.into_iter().chain(["pkg/noise/a"]) {
        scratch.write(name, "a word SECRET\n");
    }
    scratch.prepare("echo '[oops]' > third/.readignore; ln -s real linked.key");
    for command in ["grep -r word .", "rg -uu word ."] {
        let narrowed = let_through(&scratch, command);
        let shown = scratch.bash(&narrowed).stdout;
        assert!(!shown.contains("SECRET"), "{narrowed}\n{shown}");
        assert_eq!(shown.matches("kept").count(), 4, "{narrowed}\n{shown}");
    }
    assert_eq!(let_through(&scratch, "rg -tjs word pkg/9"), "rg -tjs word pkg/9");
}

#[test]
fn a_large_tree_may_move_but_not_out_from_under_a_rule() {
    let scratch = tree(WIDTH);
    scratch.write("pkg/9/9/src/.env", "");
    index(&scratch);
    let_through(&scratch, "mv pkg packages");
    scratch
        .prepare("printf '[read]\\n/pkg/*/*/src/plan\\n' >> .readignore; touch pkg/9/8/src/plan");
    let payload = shell_payload(&scratch, "mv pkg packages");
    let reply = scratch.readignore_with_input(&["hook", "claude-code"], payload);
    assert!((reply.stdout + &reply.stderr).contains("pkg/9/8/src/plan"));
}
