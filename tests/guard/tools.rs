//! File tools, mentions, and tools that we do not know.

use readignore::guard::{Action, Change, Decision};
use readignore::secrets::MARKER_PREFIX;
use serde_json::json;

use crate::{assert_commands, assert_split, decide, decide_as, project, refusal};

#[test]
fn each_repair_that_an_agent_makes_to_a_path_is_judged() {
    let scratch = project();
    scratch.write(".clineignore", "/it\u{2019}s 1\u{202f}PM.txt\n/cafe\u{301}.txt\n");
    scratch.write("it\u{2019}s 1\u{202f}PM.txt", "");
    scratch.write("cafe\u{301}.txt", "");
    let url = format!("file://{}/%2eenv", scratch.root.display());
    assert_split(
        &[
            " .env\n",
            "@.env",
            "~/app/config/prod.yml",
            &url,
            "config/%70rod.yml",
            ".e\0nv",
            "README.md/../.env",
            r"config\prod.yml",
            "it's 1 PM.txt",
            "caf\u{e9}.txt",
        ],
        &["README.md", "secrets", "100%.md", "@types/a.ts", "it's here.txt", ""],
        |path| decide(&scratch, Action::Read((*path).to_owned())),
    );
}

#[test]
fn moves_and_edits_by_name_are_judged() {
    let scratch = project();
    let moved = |from: &str, to: &str| Action::Move { from: from.into(), to: to.into() };
    let by_name = |path: &str| Action::WriteFoundByName {
        path: path.into(),
        change: Change::Insert(String::new()),
    };
    assert_split(
        &[
            moved(".env", "a"),
            moved("README.md", "spec.md"),
            moved("docs/a.md", "a.md"),
            by_name("db.txt"),
            Action::Delete("docs".into()),
            Action::ReadTree("config".into()),
        ],
        &[
            moved("README.md", "a.md"),
            by_name("a.js"),
            Action::Delete(".env".into()),
            Action::ReadTree("src".into()),
        ],
        |action| decide(&scratch, action.clone()),
    );
}

#[test]
fn mentions_of_protected_files_and_folders_are_refused() {
    let scratch = project();
    scratch.write("my keys/a b.key", "");
    assert_split(
        &[
            "explain @.env",
            "see @src/../src/../src/../src/../src/../.env, please",
            "see @./.env.",
            "(@config/prod.yml#L1-2)",
            "@secrets/ please",
            "@secrets",
            "@\"my keys/a b.key\"",
            r"@my\ keys/a\ b.key",
            "@~/app/.env, too",
            "@/config/prod.yml",
        ],
        &[
            "explain .env",
            "mail me@a.key",
            "@README.md and @config/",
            "@.env.example",
            "@absent.key",
            "@",
        ],
        |prompt| decide(&scratch, Action::Mentions((*prompt).to_owned())),
    );
}

#[test]
fn unknown_tools_are_judged_by_their_strings_and_their_names() {
    let scratch = project();
    let url = format!("file://{}/.env", scratch.root.display());
    assert_split(
        &[
            ("mcp__x__anything", json!({"a": [{"b": 1, "c": ".env"}]})),
            ("ReadMcpResourceTool", json!({"server": "x", "uri": url})),
            ("use_mcp_tool", json!({"arguments": "{\"path\": \"certs/a.key\"}"})),
            ("filesystem_write_file", json!({"path": "spec.md", "content": ""})),
            ("mcp__fs__write_file", json!({"path": "migrations/2.sql"})),
            ("fs-editFile", json!({"filePath": ".readignore"})),
            ("mcp__fs__delete_directory", json!({"path": "docs"})),
            ("mcp__fs__move_file", json!({"source": "config", "destination": "settings"})),
            ("mcp__fs__move_file", json!({"source": "README.md", "destination": "spec.md"})),
            ("mcp__git__blame", json!({"repo_path": "config", "file": "prod.yml"})),
            ("mcp__x__run_command", json!({"command": "cat .env"})),
            ("mcp__x__execute", json!({"command": "grep -r x ."})),
            ("mcp__x__grep", json!({"path": ".", "pattern": "x"})),
        ],
        &[
            ("mcp__fs__read_file", json!({"path": "spec.md"})),
            ("mcp__fs__list_directory", json!({"path": "secrets"})),
            ("mcp__fs__write_file", json!({"path": "a.md", "content": ".env"})),
            (
                "mcp__tracker__create_issue",
                json!({"title": "Rotate a.key", "labels": ["secrets"], "field": "item.key"}),
            ),
            ("mcp__web__fetch", json!({"url": "https://example.com/.env"})),
            ("mcp__delete_me__read", json!({"path": "docs/a.md"})),
        ],
        |(tool, input)| decide_as(&scratch, tool, Action::Unknown(input.clone())),
    );
}

#[test]
fn a_masked_value_is_never_written_back() {
    let scratch = project();
    let text = format!("KEY={MARKER_PREFIX}KEY in .env]\n");
    let write = |change| decide(&scratch, Action::Write { path: "a.conf".into(), change });
    assert!(matches!(write(Change::Content(text.clone())), Decision::Refuse(_)));
    assert!(matches!(
        write(Change::Replace(vec![("a".into(), text.clone())])),
        Decision::Refuse(_)
    ));
    assert_commands(
        &scratch,
        &[&format!("cat > a.conf <<'E'\n{text}E")],
        &[&format!("grep -F '{text}' README.md")],
    );
}

#[test]
fn a_mention_is_followed_however_little_its_start_looks_like_a_path() {
    let scratch = project();
    let mention = |path: String| decide(&scratch, Action::Mentions(format!("see @{path}, now")));
    for start in ["x".repeat(2000) + "/../", "y/".repeat(900) + &"../".repeat(900)] {
        assert!(refusal(mention(start.clone() + ".env")).contains(".env"), "{start:.20}");
        assert_eq!(mention(start + "README.md"), Decision::Pass);
    }
    assert_eq!(mention(r#""../node_modules/@a/b.js","#.repeat(300)), Decision::Pass);
}
