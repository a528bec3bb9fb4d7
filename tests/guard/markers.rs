//! A marker never replaces a real value.

use readignore::guard::{Action, Change};
use readignore::secrets::MARKER_PREFIX;
use serde_json::json;

use crate::{assert_split, decide, decide_as, shell, starter_project};

fn marked(text: &str) -> String {
    text.replace("MARKER", &format!("{MARKER_PREFIX}API_TOKEN in .env]"))
}

#[test]
fn a_command_holds_a_marker_only_to_search_for_it() {
    let scratch = starter_project();
    assert_split(
        &[
            "tool config set token 'MARKER'",
            "TOKEN='MARKER' ./deploy",
            "export TOKEN='MARKER'; ./deploy",
            "value='MARKER'; tool set \"$value\"",
            "echo 'MARKER' | gh secret set TOKEN",
            "kubectl apply -f - <<E\ntoken: MARKER\nE",
            "grep -F 'MARKER' README.md; kubectl apply -f - <<E\ntoken: MARKER\nE",
            "echo 'COPY=\"MARKER\"' >> .env",
            "sed -i 's/shop/MARKER/' README.md",
            "readignore set .env COPY 'MARKER'",
            "bash -c \"tool set 'MARKER'\"",
        ],
        &[
            "grep -F 'MARKER' README.md",
            "grep -nF 'MARKER' README.md > found.txt",
            "cat README.md | rg -F 'MARKER' | wc -l",
            "git grep -F 'MARKER' -- README.md",
            "git log --oneline -S 'MARKER'",
            "echo README.md | xargs grep -lF 'MARKER'",
            "text='MARKER'; grep -F \"$text\" README.md",
            "sed -n '/\\MARKER/p' README.md",
            "bash -c \"grep -F 'MARKER' README.md\"",
        ],
        |command| shell(&scratch, &marked(command)),
    );
}

#[test]
fn a_file_gets_no_marker_that_it_does_not_have() {
    let scratch = starter_project();
    scratch.write("manual.md", marked("It shows MARKER.\n"));
    let edit = || Change::Replace(vec![(marked("shows MARKER"), marked("prints MARKER"))]);
    let whole = || Change::Content(marked("token = 'MARKER'\n"));
    assert_split(
        &[("README.md", edit()), ("README.md", whole()), (".env.local", whole())],
        &[("manual.md", edit()), ("manual.md", whole())],
        |(path, change)| {
            decide(&scratch, Action::Write { path: (*path).to_owned(), change: change.clone() })
        },
    );
    assert_split(&["mcp__ci__add_secret", "mcp__fs__write_file"], &["mcp__code__search"], |tool| {
        decide_as(&scratch, tool, Action::Unknown(json!({ "text": marked("MARKER") })))
    });
}
