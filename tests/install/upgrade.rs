//! A machine that release 1.0.0 set up. The fixture is a home folder before and after its `setup`.

use readignore::policy::Section;
use serde_json::{Value, json};

use crate::contents::assert_sections;
use crate::support::{BINARY, Scratch, run};
use crate::{CLAUDE, assert_has, assert_lacks, snapshot};

const USER_POLICY: &str = "../.config/readignore/policy";

fn write_stage(scratch: &Scratch, stage: &str) {
    let fixture: Value = serde_json::from_str(include_str!("set-up-by-1.0.0.json")).unwrap();
    for (name, text) in fixture[stage].as_object().unwrap() {
        let home = scratch.home.to_str().unwrap();
        let text = text.as_str().unwrap().replace("{HOME}", home);
        let text = text.replace("{HOME_IN_POINTER}", &home.replace('/', "~1"));
        scratch.write(scratch.home.join(name), text.replace("{BINARY}", BINARY));
    }
}

fn before_setup() -> Scratch {
    let scratch = Scratch::with(&[(".env", "A=1\n")]);
    scratch.prepare("git init -q --template= && mkdir -p ../.config/opencode");
    write_stage(&scratch, "before");
    scratch
}

#[test]
fn its_hooks_keep_working() {
    let scratch = before_setup();
    write_stage(&scratch, "after");
    for file in [CLAUDE, ".codex/hooks.json", "../.codex/hooks.json"] {
        let line = scratch.settings(file)["hooks"]["PreToolUse"][0]["hooks"][0]["command"].clone();
        let is_refused = |command: &str| {
            let payload = json!({ "hook_event_name": "PreToolUse", "cwd": scratch.root,
                "tool_name": "Bash", "tool_input": { "command": command } });
            let mut hook = scratch.command("sh");
            let ran = run(hook.args(["-c", line.as_str().unwrap()]), payload.to_string());
            ran.status == 2 || ran.stdout.contains("\"deny\"")
        };
        assert_eq!(["cat .env", "ls -l .env"].map(is_refused), [true, false], "{file}");
    }
}

#[test]
fn doctor_proves_its_user_hooks_as_they_stand() {
    let scratch = before_setup();
    write_stage(&scratch, "after");
    let is_proved = || {
        let report = scratch.readignore(&["doctor"]).stdout;
        assert!(report.contains("readignore update claude-code --global"), "{report}");
        report.contains("claude-code   user      ✓ hard")
    };
    assert!(is_proved());

    let user = "../.claude/settings.json";
    scratch.write(user, scratch.read(user).replace("\"*\"", "\"Read\""));
    assert!(!is_proved());
}

#[test]
fn it_uninstalls_to_its_original_bytes_with_or_without_an_update() {
    for upgrade in [&[][..], &["update", "update --global"], &["setup --yes"]] {
        let scratch = before_setup();
        let before = snapshot(&scratch.home);
        write_stage(&scratch, "after");
        upgrade.iter().for_each(|line| drop(scratch.ok(line)));
        if !upgrade.is_empty() {
            assert_lacks(&scratch.ok("check"), "warning");
            assert_has(&scratch.ok("doctor"), "✓ Protection is in force");
            assert_eq!(
                scratch.settings(CLAUDE)["permissions"]["deny"],
                json!(["Read(./private/**)"])
            );
            assert_eq!(scratch.read("opencode.json"), "{ \"permission\": \"ask\" }\n");
        }
        scratch.ok("uninstall --all");
        scratch.ok("uninstall --all --global");
        scratch.prepare("rm -rf .readignore ../.config/readignore ../.cache");
        if upgrade == ["setup --yes"] {
            scratch.prepare("rm -r ../.local");
        }
        assert_eq!(snapshot(&scratch.home), before, "after {upgrade:?}");
    }
}

#[test]
fn setup_moves_the_starters_lines_and_keeps_the_users_own() {
    let scratch = before_setup();
    write_stage(&scratch, "after");
    scratch.write(".cursorignore", "dist/\nfixtures/people.csv\n");
    let edited = scratch
        .read(".readignore")
        .replace("\n[read] ", "\n!include .cursorignore\n!ours.pem\n\n[read] ")
        .replace("!.env.example\n", "!.env.example\n!.env.test\n# Why.\n.env.vault\n")
        .replace("secrets.toml\n", "")
        .replace("# migrations/\n", "LICENSE\n");
    scratch.write(".readignore", &edited);
    let own = scratch.read(USER_POLICY).replace("~/.pgpass\n", "!~/.ssh/motd\n") + "~/diary/\n";
    scratch.write(USER_POLICY, &own);

    assert_has(&scratch.ok("setup --yes"), "the older starter's lines move");
    assert_sections(
        &scratch,
        &[
            (".env", Some(Section::Use)),
            (".env~", Some(Section::Use)),
            (".envrc", Some(Section::Mask)),
            ("a.pem", Some(Section::Read)),
            (".env.vault", Some(Section::Read)),
            ("fixtures/people.csv", Some(Section::Read)),
            ("dist/a.js", None),
            ("ours.pem", None),
            (".env.test", None),
            ("secrets.toml", None),
            ("../.ssh/id_rsa", Some(Section::Use)),
            ("../.bashrc", Some(Section::Mask)),
            ("../diary/a", Some(Section::Read)),
            ("../.codex/auth.json", Some(Section::Read)),
            ("../.ssh/motd", None),
            ("../.pgpass", None),
        ],
    );
    assert_has(&scratch.read(".readignore"), "# Why.\n.env.vault\n\n[edit]\nLICENSE\n");
    assert_has(&scratch.ok("setup --yes"), "Nothing to change");
    scratch.ok("setup --undo --yes");
    assert_eq!([scratch.read(".readignore"), scratch.read(USER_POLICY)], [edited, own]);
}
