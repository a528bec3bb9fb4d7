//! Native rules deny nothing, and follow the policy by themselves.

use serde_json::json;

use crate::{CLAUDE, agent_ids, assert_lacks, project};

const LOCAL: &str = ".claude/settings.local.json";

#[test]
fn no_agent_gets_a_deny_rule() {
    let scratch = project(&[(".env", "A=1\n")]);
    for id in agent_ids() {
        assert_lacks(&scratch.ok(&format!("generate {id}")), "\"permission\"");
        assert_lacks(&scratch.ok(&format!("generate {id}")), "Read(");
    }
}

#[cfg(unix)]
#[test]
fn claude_code_is_told_not_to_import_each_unreadable_file() {
    let files = [".env", ".env.example", "a (1)/.env.qa", "secrets/deep/k", "migrations/1.sql"];
    let scratch = project(&files.map(|name| (name, "")));
    scratch.ok("install claude-code");
    let expected = [".env", "a ?1?/.env.qa", "secrets/deep/k"];
    let expected = expected.map(|name| scratch.root.join(name));
    assert_eq!(scratch.settings(LOCAL)["claudeMdExcludes"], json!(expected));
    assert_lacks(&scratch.read(CLAUDE), "claudeMdExcludes");
}
