//! Search tools: exclusions where they can be given, and a filter on the result.

use serde_json::{Value, json};

use crate::dialects::{after, call, is_neutral};
use crate::support::Scratch;
use crate::{hook, project, reply};

/// What the model is shown of a result. `private` is no secret, so only the filter can remove it.
fn shown(agent: &str, tool: &str, input: Value, result: &str) -> String {
    let project = project();
    project.write("odd-1-name:2: /.env", "private");
    project.write("sub/b.txt", "public");
    let shown =
        hook(&project, agent, &after(agent, call(agent, tool, input), result).unwrap()).stdout;
    assert!(!shown.is_empty() && shown != "{}\n" && !shown.contains("private"), "{agent}: {shown}");
    shown
}

#[test]
fn lines_from_protected_files_are_dropped() {
    let result = ".env:1: private\n.env-2- private\nodd-1-name:2: /.env:1: private\na.txt:1: public .env:1: x";
    assert!(shown("pi", "grep", json!({ "glob": "*" }), result).contains("public .env"));
    assert!(
        shown("pi", "grep", json!({ "path": "sub" }), ".env:1: private\nb.txt:1: public")
            .contains("public")
    );
    let result = "./secrets/n.txt:private\n./secrets/n.txt-private\n./a.txt:public\n./sub/.env";
    assert!(shown("copilot", "rg", json!({ "glob": "*" }), result).contains("\"./a.txt:public\""));
}

#[test]
fn blocks_from_protected_files_are_dropped_with_their_count() {
    let result = "Found 3 matches\n/home/dev/app/.env:\n  Line 1: private\n  Line 2: private:\n\n/home/dev/app/a.txt:\n  Line 1: public\n";
    for agent in ["opencode", "kilocode"] {
        let shown = shown(agent, "grep", json!({ "path": "a.txt" }), result);
        assert!(
            shown.contains("Found 1 matches")
                && shown.contains("public")
                && !shown.contains(".env"),
            "{shown}"
        );
    }
    let result = "Found 2 results for pattern: p\n\nsecrets/n.txt:1:1\n> 1: private\n  2: private a.txt:1:1\n\na.txt:1:3\n> 1: public\n";
    assert!(shown("cline", "search_codebase", json!(["p"]), result).contains("public"));
}

#[test]
fn geminis_result_does_not_show_whether_a_protected_file_matched() {
    let shown = |result| {
        shown("gemini", "grep_search", json!({ "pattern": "p", "dir_path": "sub" }), result)
    };
    let with =
        shown("Found 2 matches:\n---\nFile: .env\nL1: private\n---\nFile: b.txt\nL1: public\n---");
    let without = shown("Found 1 match:\n---\nFile: b.txt\nL1: public\n---");
    let block = |shown: &str| shown[shown.find("Found").unwrap()..].to_owned();
    assert_eq!(block(&with), block(&without));
    assert!(with.contains("public"));
}

#[test]
fn a_search_without_a_glob_gets_one_that_ripgrep_obeys() {
    let project = project();
    for (agent, field, key) in [
        ("opencode", "input", "include"),
        ("pi", "input", "glob"),
        ("copilot", "modifiedArgs", "glob"),
    ] {
        let reply = reply(&hook(&project, agent, &call(agent, "grep", json!({ "pattern": "K" }))));
        let mut rg = project.command("rg");
        rg.args([
            "--files",
            "--hidden",
            "--sort=path",
            "--glob",
            reply[field][key].as_str().unwrap(),
            ".",
        ]);
        let files = crate::support::run(&mut rg, "").stdout;
        assert_eq!(
            files, "./.env.example\n./.readignore\n./a.txt\n./kept.txt\n./locked.txt\n",
            "{agent}: {reply}"
        );
    }
}

#[test]
fn a_clean_result_is_left_alone() {
    let payload = after(
        "pi",
        call("pi", "grep", json!({})),
        "a.txt:1: K=public\n\n[100 matches limit reached]",
    )
    .unwrap();
    assert!(is_neutral("pi", &hook(&project(), "pi", &payload)));
}

#[test]
fn noise_is_dropped_unless_the_search_was_aimed_at_it() {
    let project =
        Scratch::with(&[(".readignore", "node_modules/\n"), ("node_modules/x/a.js", "K")]);
    let search = |input, result| {
        hook(&project, "pi", &after("pi", call("pi", "grep", input), result).unwrap())
    };
    assert!(
        search(json!({ "glob": "*.js" }), "node_modules/x/a.js:1: K").stdout.contains("No matches")
    );
    assert!(is_neutral("pi", &search(json!({ "path": "node_modules/x" }), "a.js:1: K")));
}

#[test]
fn a_result_is_filtered_or_withheld_however_its_folder_was_spelled() {
    for path in ["file:///home/dev/app/%73ub", "~/app/sub", "@sub", "not\u{a0}there"] {
        shown("pi", "grep", json!({ "path": path }), ".env:1: private");
    }
}
