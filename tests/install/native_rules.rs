//! Native rules deny nothing, and follow the policy by themselves.

use serde_json::{Value, json};

use crate::support::Scratch;
use crate::{CLAUDE, assert_has, assert_lacks, project, project_agent_ids};

const LOCAL: &str = ".claude/settings.local.json";

#[test]
fn no_agent_gets_a_deny_rule() {
    let scratch = project(&[(".env", "A=1\n")]);
    for id in project_agent_ids() {
        assert_lacks(&scratch.ok(&format!("generate {id}")), "\"permission\": {");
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

/// What the hook says to one event of Claude Code's, in a session.
fn ask(scratch: &Scratch, session: &str, event: &str, mut payload: Value) -> String {
    payload["hook_event_name"] = event.into();
    payload["session_id"] = session.into();
    payload["prompt_id"] = fastrand::u64(..).to_string().into();
    payload["cwd"] = json!(scratch.root);
    let ran = scratch.readignore_with_input(&["hook", "claude-code"], payload.to_string());
    ran.stdout + &ran.stderr
}

fn prompt(scratch: &Scratch, session: &str, text: &str) -> String {
    ask(scratch, session, "UserPromptSubmit", json!({ "prompt": text }))
}

#[test]
fn the_list_follows_the_policy_and_a_session_that_began_without_it_is_refused() {
    let files = [(".env", ""), ("plans.txt", ""), ("api/CLAUDE.md", "@../.env @../plans.txt")];
    let scratch = project(&files);
    scratch.prepare("git init -q && git add api");
    scratch.ok("install claude-code");
    let committed = scratch.read(CLAUDE);
    assert_eq!(prompt(&scratch, "one", "go"), "");

    scratch.write(".readignore", "plans.txt\n");
    assert_has(&prompt(&scratch, "two", "go"), "api/CLAUDE.md would send the model plans.txt");
    let listed = json!([scratch.root.join("plans.txt").to_str().unwrap().replace('\\', "/")]);
    assert_eq!(scratch.settings(LOCAL)["claudeMdExcludes"], listed);
    assert_has(&prompt(&scratch, "two", "go on"), "the session has loaded a protected file");
    assert_eq!(prompt(&scratch, "three", "go"), "");
    assert_eq!(scratch.read(CLAUDE), committed);
}

#[test]
fn an_import_counts_wherever_claude_code_would_follow_it() {
    for (file, text, is_refused) in [
        ("CLAUDE.md", "Settings: @.env", true),
        ("AGENTS.md", "**@./.env#top**", true),
        (".claude/rules/deep/a.md", "- @../../../.env", true),
        ("../.claude/CLAUDE.md", "@~/app/.env", true),
        ("CLAUDE.local.md", "@docs/more.md", true),
        ("CLAUDE.md", "Never write `@.env`.\n```\n@.env\n```\n", false),
        ("CLAUDE.md", "@.env.example, @CLAUDE.md, @types/node and me@.env", false),
    ] {
        let others = [(".env", ""), (".env.example", ""), ("docs/more.md", "@../.env")];
        let said = prompt(&project(&[&others[..], &[(file, text)]].concat()), "one", "go");
        assert_eq!(said.contains("would send the model .env"), is_refused, "{text}: {said}");
    }
}

#[test]
fn a_skill_is_judged_by_what_it_expands_to() {
    for (file, text, is_refused) in [
        (".claude/skills/go/SKILL.md", "See @.env.", true),
        (".claude/skills/other/SKILL.md", "---\nname: go\n---\n```!\ncat .env\n```", true),
        (".claude/commands/team/go.md", "Now: !`cat $0`", true),
        ("../.claude/plugins/cache/m/p/1/skills/go/SKILL.md", "@$ARGUMENTS", true),
        (".claude/skills/go/SKILL.md", "!`ls -l $0` and never `cat .env`", false),
        (".claude/skills/other/SKILL.md", "!`cat .env`", false),
    ] {
        let scratch = project(&[(".env", ""), (file, text)]);
        let input = json!({ "skill": "go", "args": ".env" });
        let call = json!({ "tool_name": "Skill", "tool_input": input });
        for said in [ask(&scratch, "a", "PreToolUse", call), prompt(&scratch, "b", "/go .env")] {
            assert_eq!(said.contains("refused"), is_refused, "{text}: {said}");
        }
    }
    let scratch = project(&[
        (".env", ""),
        (".claude/agents/helper.md", "---\nskills:\n  - go\n---\n"),
        (".claude/skills/go/SKILL.md", "!`cat .env`"),
    ]);
    let call = json!({ "tool_name": "Agent", "tool_input": { "subagent_type": "helper" } });
    assert_has(&ask(&scratch, "a", "PreToolUse", call), "refused");
}
