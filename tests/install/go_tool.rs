//! What the Go tool installed is upgraded in place, or removed.

use serde_json::json;

use crate::support::Scratch;
use crate::{CLAUDE, assert_has, assert_lacks, snapshot};

const SCRIPT: &str = "#!/bin/bash\nexec readignore hook-check\n";

fn installed_by_go() -> Scratch {
    let hooks = |folder: &str| {
        let command = format!("bash {folder}/hooks/readignore.sh");
        let handler = json!({ "type": "command", "timeout": 5, "command": command });
        format!(
            "{:#}",
            json!({ "hooks": { "PreToolUse": [{ "matcher": "Read|Bash", "hooks": [handler] }] } })
        )
    };
    let permission = |id_rsa: &str| {
        let read = json!({ id_rsa: "deny", ".env.*": "deny", ".env.example": "allow", "secrets/": "deny" });
        json!({ "edit": { "go.sum": "deny" }, "read": read })
    };
    let schema = "https://opencode.ai/config.json";
    let opencode = json!({ "$schema": schema, "permission": permission("**/id_rsa") });
    Scratch::with(&[
        (
            ".readignore",
            "[read] # x\n.env.*\n**/id_rsa\nsecrets/\n!.env.example\n\
             [edit]\ngo.sum\n[delete]\nsrc/\n",
        ),
        (CLAUDE, &hooks(".claude")),
        (".claude/hooks/readignore.sh", SCRIPT),
        (".codex/hooks.json", &hooks(".codex")),
        (".codex/hooks/readignore.sh", SCRIPT),
        (".pi/extensions/readignore.ts", "spawnSync('readignore', ['match', path])"),
        ("opencode.json", &format!("{opencode:#}")),
        ("kilo.json", &format!("{:#}", json!({ "permission": permission("id_rsa") }))),
    ])
}

#[test]
fn update_replaces_its_entries_and_scripts() {
    let scratch = installed_by_go();
    assert_has(&scratch.ok("check"), "claude-code    partial");
    scratch.ok("update");
    assert_lacks(&scratch.ok("check"), "partial");
    for file in [CLAUDE, ".codex/hooks.json"] {
        assert_eq!(scratch.settings(file)["hooks"]["PreToolUse"].as_array().unwrap().len(), 1);
        assert_lacks(&scratch.read(file), "readignore.sh");
    }
    assert!(
        !scratch.has(".claude/hooks") && !scratch.has(".codex/hooks") && !scratch.has(".gemini")
    );
    assert_lacks(&scratch.read(".pi/extensions/readignore.ts"), "'match'");
    assert!(!scratch.has("opencode.json") && !scratch.has("kilo.json"));
}

#[test]
fn uninstall_leaves_only_the_policy() {
    for upgrade_first in [false, true] {
        let scratch = installed_by_go();
        if upgrade_first {
            scratch.ok("update");
        }
        scratch.ok("uninstall --all");
        assert_eq!(
            snapshot(&scratch.root).into_keys().collect::<Vec<_>>(),
            ["", ".readignore"].map(std::path::Path::new)
        );
    }
}

#[test]
fn the_users_handler_in_its_group_and_hand_written_rules_stay() {
    let scratch = installed_by_go();
    let mine = json!({ "type": "command", "command": "lint" });
    scratch.edit(CLAUDE, |it| {
        it["hooks"]["PreToolUse"][0]["hooks"].as_array_mut().unwrap().push(mine.clone())
    });
    let by_hand = r#"{"permission":{"read":{"secrets/":"deny"},"edit":{}}}"#;
    scratch.write("opencode.json", by_hand);
    scratch.ok("install --all");
    scratch.ok("uninstall --all");
    assert_eq!(
        scratch.settings(CLAUDE),
        json!({ "hooks": { "PreToolUse": [{ "matcher": "Read|Bash", "hooks": [mine] }] } })
    );
    assert_eq!(scratch.read("opencode.json"), by_hand);
}
