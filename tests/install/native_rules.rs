//! Native rules cover what they can, and never deny what the policy allows.

use std::path::Path;

use readignore::agents::native_rules::{Anchor, NativeRules, claude_code, opencode};
use readignore::agents::plan::{Entry, Scope, Target};
use readignore::host::Places;
use readignore::policy::{IgnoreList, PolicyFile, Section};
use serde_json::{Value, json};

use crate::support::Scratch;
use crate::{CLAUDE, assert_has, assert_lacks, project};

/// opencode's wildcards: `*` crosses slashes.
fn wildcard(pattern: &[u8], path: &[u8]) -> bool {
    match pattern.split_first() {
        None => path.is_empty(),
        Some((b'*', rest)) => (0..=path.len()).any(|skipped| wildcard(rest, &path[skipped..])),
        Some((&first, rest)) => {
            path.first().is_some_and(|&byte| first == b'?' || first == byte)
                && wildcard(rest, &path[1..])
        }
    }
}

fn action<'a>(rules: &'a Value, path: &str) -> &'a str {
    let last = rules
        .as_object()
        .unwrap()
        .iter()
        .rfind(|(pattern, _)| wildcard(pattern.as_bytes(), path.as_bytes()));
    last.map_or("none", |(_, action)| action.as_str().unwrap())
}

/// Claude Code's patterns are git's, and cover what lies below a match.
fn claude_denies(items: &[String], path: &str) -> bool {
    let list = IgnoreList::new(
        items.iter().filter_map(|item| item.strip_prefix("Read(")?.strip_suffix(')')),
        false,
    );
    let folders = path.match_indices('/').map(|(end, _)| (&path[..end], true));
    folders
        .chain([(path, false)])
        .any(|(path, is_folder)| list.last_match(path.as_bytes(), is_folder) == Some(true))
}

#[test]
fn no_rule_denies_what_a_random_policy_allows() {
    let (root, home) = (Path::new("/p"), Path::new("/h"));
    let mut random = fastrand::Rng::with_seed(3);
    let mut path_of = |parts: &[&str]| {
        (0..random.usize(1..4))
            .map(|_| *random.choice(parts).unwrap())
            .collect::<Vec<_>>()
            .join("/")
    };
    let mut denials = [0; 2];
    for round in 0..1500 {
        let lines = (0..1 + round % 4).map(|_| {
            let glob = path_of(&[
                "a", "b", "a.k", "*", "*.k", "a*", "a*k", "*a*", "**", "?", "[ab]", "[!a]",
            ]);
            let marks = path_of(&["", "", "!", "^", "$"]);
            let mark = |sign, text| if marks.contains(sign) { text } else { "" };
            format!("{}{}{glob}{}\n", mark('!', "!"), mark('^', "/"), mark('$', "/"))
        });
        let text = format!("[read]\n{}", lines.collect::<String>());
        let Ok(file) = PolicyFile::parse(&text, &root.join(".readignore"), root, home) else {
            continue;
        };
        let (rules, places) = (NativeRules::of_file(&file), Places::under_home(home));
        let target = Target {
            scope: Scope::Project,
            root: root.into(),
            git_root: None,
            places,
            binary: "".into(),
            rules,
        };
        let [Entry::Items { items, .. }] = &claude_code(&target, Anchor::Project)[..] else {
            panic!()
        };
        let maps = opencode(&target).into_iter().filter_map(|entry| match entry {
            Entry::Rules { rules, .. } => Some(rules.beside(&[]).into_iter().collect::<Value>()),
            _ => None,
        });
        let maps: Vec<Value> = maps.collect();
        for _ in 0..40 {
            let path = path_of(&["a", "b", "ab", "ak", "c"]) + ["", ".k", "/a.k"][round % 3];
            let denied =
                [claude_denies(items, &path), maps.iter().any(|map| action(map, &path) == "deny")];
            let is_secret = file.matching(&root.join(&path), false, Section::Read).is_some();
            assert!(
                is_secret || denied == [false; 2],
                "{path} under\n{text}{denied:?} {items:?} {maps:?}"
            );
            denials = [0, 1].map(|agent| denials[agent] + usize::from(denied[agent]));
        }
    }
    assert!(denials.iter().all(|&count| count > 3000), "{denials:?}");
}

#[test]
fn claude_code_gets_each_rule_that_has_no_exception_and_the_files_of_the_rest() {
    let policy = "dist/\n.env.*\n!.env.example\n*.pem\n/config/prod.yml\nvault/\n~/.netrc\n[edit]\ngo.sum\nsrc/spec/\n[delete]\n*.pem\n/src/\n";
    let scratch =
        Scratch::with(&[(".readignore", policy), ("api/.env.qa", ""), (".env.example", "")]);
    scratch.ok("install claude-code");
    let expected = json!([
        "Read(**/.env.local)",
        "Read(**/.env.development)",
        "Read(**/.env.staging)",
        "Read(**/.env.production)",
        "Read(**/*.pem)",
        "Read(/config/prod.yml)",
        "Read(**/vault/**/*)",
        "Read(~/.netrc)",
        "Edit(**/*.pem)",
        "Edit(/src/spec/**/*)",
    ]);
    assert_eq!(scratch.settings(CLAUDE)["permissions"]["deny"], expected);
    let local = scratch.read(".claude/settings.local.json");
    assert_has(&local, "/app/**/*.pem)");
    assert_has(&local, "/app/api/.env.qa)");
    assert_lacks(&local, "example");
}

#[test]
fn opencode_and_kilo_get_every_depth_in_the_right_order() {
    let scratch = project(&[("opencode.json", r#"{"permission":{"read":{"*":"allow"}}}"#)]);
    scratch.write("sub/.readignore", "conf/*.yml\n");
    for (id, file) in [("opencode", "opencode.json"), ("kilocode", "kilo.json")] {
        scratch.ok(&format!("install {id}"));
        let rules = &scratch.settings(file)["permission"];
        for path in [
            ".env",
            "a/b/.env",
            ".env.qa",
            "a/.env.qa",
            "secrets/a/b",
            "a/secrets/.env.example",
            "sub/conf/a.yml",
        ] {
            assert_eq!(action(&rules["read"], path), "deny", "{path}");
        }
        for path in [
            ".env.example",
            "a/.env.example",
            "a.env",
            "migrations/1.sql",
            "conf/a.yml",
            "sub/conf/a/b.yml",
        ] {
            assert_ne!(action(&rules["read"], path), "deny", "{path}");
        }
        let edits = ["a/migrations/1.sql", "a/.env", ".env.example"]
            .map(|path| action(&rules["edit"], path));
        assert_eq!(edits, ["deny", "deny", "none"]);
    }
}

#[test]
fn an_exception_of_ours_never_loosens_the_users_rule() {
    for (permission, expected) in [
        (json!("ask"), "ask"),
        (json!({ "read": "ask" }), "ask"),
        (json!({ "read": { "*.example": "deny" } }), "deny"),
        (json!({ "read": { ".env.example": "allow" } }), "allow"),
    ] {
        let scratch =
            project(&[("opencode.json", &json!({ "permission": permission }).to_string())]);
        scratch.ok("install opencode");
        let rules = &scratch.settings("opencode.json")["permission"];
        let example =
            Some(action(&rules["read"], ".env.example")).filter(|&action| action != "none");
        assert_eq!(
            (example.or(rules["*"].as_str()), action(&rules["read"], "a/.env")),
            (Some(expected), "deny")
        );
    }
}
