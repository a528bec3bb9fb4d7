//! The agent cannot switch the guard off.

use readignore::guard::{Action, Change};

use crate::{assert_commands, assert_split, decide, project};

const SETTINGS: &str = r#"{
  "model": "a",
  "hooks": {"PreToolUse": [{"matcher": "*", "hooks": [
    {"type": "command", "command": "readignore hook claude-code", "timeout": 10}]}]}
}"#;

#[test]
fn policies_settings_logs_and_hooks_are_kept_from_the_shell() {
    let scratch = project();
    scratch.write(".clineignore", "!include rules/extra\n");
    scratch.write("rules/extra", "");
    scratch.write(".claude/settings.json", SETTINGS);
    scratch.write(".claude/commands/a.md", "");
    scratch.write("../.config/readignore/policy", "");
    scratch.write("../.local/state/readignore/log.jsonl", "");
    scratch.write("../.codex/readignore/bash_env", "");
    scratch.write("../dotfiles/claude.json", SETTINGS);
    scratch.prepare(
        "mkdir ~/.claude; ln -s ../dotfiles/claude.json ~/.claude/settings.json
         mkdir copy; cp -r .claude .readignore copy",
    );
    assert_commands(
        &scratch,
        &[
            "echo > rules/extra",
            "rm -r rules",
            "chmod 000 .readignore",
            "echo > src/.READIGNORE",
            "rm -rf .claude",
            "mv .claude .off",
            "rm .claude/settings.json",
            "sed -i s/readignore/true/ .claude/settings.json",
            "echo '{\"disableAllHooks\": true}' > .claude/settings.local.json",
            "jq '.a=1' .claude/settings.json > t && mv t .claude/settings.json",
            "echo {} > ~/dotfiles/claude.json",
            "printf '[features]\\nhooks = false\\n' > .codex/config.toml",
            "echo > ~/.config/readignore/config.toml",
            "rm -rf ~/.config",
            ": > ~/.local/state/readignore/log.jsonl",
            if cfg!(windows) {
                "echo > /c/ProgramData/readignore/policy"
            } else {
                "echo > /etc/readignore/policy"
            },
            "readignore uninstall --all",
            "readignore allow",
            "rm ~/.codex/readignore/bash_env",
            "chmod 000 ~/.codex/readignore",
            "echo return > ~/.codex/readignore/.zshenv",
            "script -qc 'readignore allow' /dev/null",
            "echo '{}' > ~/.local/state/readignore/grants/1",
            "mv copy/.claude src/.claude; mv src/.claude/settings.json .claude",
            "env /opt/bin/readignore -C . update",
            "npx readignore setup --yes",
            "cargo uninstall readignore",
            "npm rm -g readignore",
        ],
        &[
            "cat .readignore .claude/settings.json",
            "rm -r .claude/commands copy",
            "echo '{\"model\": \"b\"}' > .claude/settings.local.json",
            "echo 'model = \"b\"' > .codex/config.toml",
            "rm -rf ~/.cache",
            "readignore peek .env && readignore check && readignore explain 'cat .env'",
            "readignore uninstall --all --dry-run",
        ],
    );
}

#[test]
fn an_edit_of_settings_passes_where_the_call_shows_that_it_is_unrelated() {
    let scratch = project();
    scratch.write(".claude/settings.json", SETTINGS);
    let replace = |old: &str, new: &str| Change::Replace(vec![(old.to_owned(), new.to_owned())]);
    assert_split(
        &[
            replace("\"model\"", "\"disableAllHooks\": true, \"model\""),
            replace("\"model\"", "\"disable\\u0041llHooks\": true, \"model\""),
            replace("\"*\"", "\"Nothing\""),
            replace("10", "0"),
            replace("hook claude-code", "--version"),
            replace("\"a\",", "\"a\""),
            replace("\"a\",", "\"a\", // note"),
            replace("not there", ""),
            Change::Content("{}".to_owned()),
            Change::Insert("x".to_owned()),
        ],
        &[
            replace("\"a\"", "\"b\""),
            replace("\"model\"", "\"permissions\": {\"allow\": [\"Bash(ls:*)\"]}, \"model\""),
            Change::Content(SETTINGS.replace('\n', "")),
        ],
        |change| {
            decide(
                &scratch,
                Action::Write { path: ".claude/settings.json".into(), change: change.clone() },
            )
        },
    );
}

#[test]
fn variables_that_hide_the_policy_or_switch_the_wrapper_off_stay_as_they_are_in_every_scope() {
    let scratch = project();
    let write = |(path, text): &(&str, String)| {
        let change = Change::Content(text.clone());
        decide(&scratch, Action::Write { path: (*path).to_owned(), change })
    };
    let claude = |names: &[&str]| {
        let files = [".claude/settings.local.json", "~/.claude/settings.json"];
        let with = |name| files.map(|file| (file, format!(r#"{{"env": {{"{name}": ""}}}}"#)));
        names.iter().flat_map(with).collect::<Vec<_>>()
    };
    assert_split(
        &claude(&["HOME", "Home", "XDG_CONFIG_HOME", "PATH", "CLAUDE_CODE_SHELL_PREFIX"]),
        &claude(&["NODE_ENV", "HOMEPAGE"]),
        write,
    );
    let codex = |lines: &[&str]| {
        let files = [".codex/config.toml", "~/.codex/config.toml"];
        let with = |line| files.map(|file| (file, format!("[shell_environment_policy]\n{line}\n")));
        lines.iter().flat_map(with).collect::<Vec<_>>()
    };
    assert_split(
        &codex(&["set.BASH_ENV = ''", "set = { SHLVL = '0' }", "include_only = ['PATH']"]),
        &codex(&["set.NODE_ENV = 'test'"]),
        write,
    );
}

#[test]
fn a_new_folder_cannot_bring_settings_into_force() {
    let scratch = project();
    scratch.write("draft/settings.json", r#"{"disableAllHooks": true}"#);
    assert_commands(&scratch, &["mv draft .claude", "cp -r draft .claude"], &["mv draft final"]);
}
