//! `readignore adapters`, and the matrix in the docs that comes from the same data.

use serde_json::Value;

use crate::dialects::AGENTS;
use crate::support::Scratch;

#[test]
fn lists_id_strength_and_detection_without_needing_a_policy() {
    let project = Scratch::with(&[
        ("CLAUDE.md", ""),
        ("opencode.jsonc", "{}"),
        (".readignore", "[broken]\n"),
    ]);
    let ran = project.readignore(&["adapters"]);
    let rows: Vec<Vec<_>> =
        ran.stdout.lines().map(|line| line.split_whitespace().take(3).collect()).collect();
    assert_eq!(rows[0], ["ID", "STRENGTH", "DETECTED"]);
    for (row, id) in rows[1..].iter().zip(AGENTS) {
        assert_eq!(
            *row,
            [id, "hard", if matches!(id, "claude-code" | "opencode") { "yes" } else { "no" }]
        );
    }
}

fn table(agents: &[Value], columns: &[(&str, &str, &str)]) -> String {
    let row = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let cell = |agent: &Value, key: &str, if_null: &str| match &agent[key] {
        Value::String(text) if key == "id" => format!("`{text}`"),
        Value::String(text) if key == "needs_sandbox" => format!("needs `readignore run`: {text}"),
        Value::String(text) => text.clone(),
        Value::Array(items) => {
            items.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(", ")
        }
        _ => if_null.to_owned(),
    };
    let mut table = row(columns.iter().map(|(title, ..)| title.to_string()).collect());
    table += &format!("|{}\n", "---|".repeat(columns.len()));
    table.extend(agents.iter().map(|agent| {
        row(columns.iter().map(|(_, key, if_null)| cell(agent, key, if_null)).collect())
    }));
    table
}

/// `UPDATE_DOCS=1 cargo test --test hooks matrix` writes it.
#[test]
fn the_docs_hold_the_current_matrix() {
    const START: &str =
        "<!-- matrix: generated from `readignore adapters --json` by tests/hooks/adapters.rs -->\n";
    const END: &str = "<!-- end of matrix -->";
    let agents: Vec<Value> =
        serde_json::from_str(&Scratch::new().readignore(&["adapters", "--json"]).stdout).unwrap();
    let id = ("Id", "id", "");
    let tables: [&[_]; 3] = [
        &[
            id,
            ("Agent", "name", ""),
            ("Strength", "strength", ""),
            ("Also", "also", "-"),
            ("Scopes", "scopes", ""),
            ("Tested with", "tested_with", "untested: built from docs"),
        ],
        &[
            id,
            ("Tools", "tools", ""),
            ("Mentions", "mentions", ""),
            ("Searches", "narrowing", ""),
            ("Mask", "mask", "none"),
        ],
        &[
            id,
            ("Calls when the binary is missing or fails", "on_failure", ""),
            ("Hostile checkout", "needs_sandbox", "the hooks of a system install hold"),
        ],
    ];
    let matrix = tables.map(|columns| table(&agents, columns)).join("\n");

    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/agents.md");
    let page = std::fs::read_to_string(path).unwrap();
    let (before, after) = (page.split_once(START).unwrap().0, page.split_once(END).unwrap().1);
    let current = format!("{before}{START}\n{matrix}\n{END}{after}");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        return std::fs::write(path, current).unwrap();
    }
    assert_eq!(page, current);
}
