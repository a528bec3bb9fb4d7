//! Kimi Code: outputs of which a hook is shown only the start, and its install.

use serde_json::{Value, json};

use crate::dialects::{after, call, is_neutral, is_refusal, shell};
use crate::support::{BINARY, Ran, Scratch, run};
use crate::{MARKER, SECRET, hook, localised, project, reply};

const SHOWN: usize = 2000;

fn log_ending_in(last_line: &str) -> String {
    format!("{}{last_line}\n", "an ordinary line\n".repeat(200))
}

/// The hook's answer about a call of whose `output` it is shown the start.
fn told_start(project: &Scratch, tool: &str, input: Value, output: &str) -> Ran {
    let mut payload = after("kimi", call("kimi", tool, input), &output[..SHOWN]).unwrap();
    (payload["session_id"], payload["agent_id"]) = ("session_1".into(), "main".into());
    hook(project, "kimi", &payload)
}

fn replacement(ran: &Ran) -> String {
    reply(ran)["hookSpecificOutput"]["updatedToolOutput"].as_str().unwrap().to_owned()
}

#[test]
fn a_long_output_is_checked_to_its_end() {
    for last_line in ["the last line", &format!("the last line has {SECRET}")] {
        let (project, log) = (project(), log_ending_in(last_line));
        project.write("app.log", &log);
        project.write(
            "../.kimi-code/sessions/app/session_1/agents/main/tasks/bash-1/output.log",
            &log,
        );
        let numbered = |prefix: &str, separator| -> String {
            let lines = log.lines().zip(1..);
            lines.map(|(line, number)| format!("{prefix}{number}{separator}{line}\n")).collect()
        };
        let search = json!({ "pattern": "line", "output_mode": "content", "glob": "*.log" });
        for (tool, input, output) in [
            ("Read", json!({ "path": "app.log" }), numbered("", '\t')),
            ("Grep", search, numbered("app.log:", ':')),
            ("Bash", json!({ "command": "./run" }), log.clone()),
            ("TaskOutput", json!({ "task_id": "bash-1" }), log.clone()),
        ] {
            let ran = told_start(&project, tool, input, &output);
            if last_line.contains(SECRET) {
                let (whole, before) = (replacement(&ran), output.split(SECRET).next().unwrap());
                assert!(whole.starts_with(&format!("{before}{MARKER}")), "{tool}: {whole}");
            } else {
                assert!(is_neutral("kimi", &ran), "{tool}: {ran:?}");
            }
        }
    }
}

#[test]
fn an_output_that_cannot_be_fetched_says_that_it_was_cut() {
    let output = format!("a line\nkey {SECRET}{}", " and more".repeat(SHOWN));
    let shown = replacement(&told_start(&project(), "mcp__fs__fetch", json!({}), &output));
    assert!(shown.contains(MARKER) && shown.contains("left out"), "{shown}");
}

#[test]
fn a_program_may_load_a_use_file_only_under_the_wrapper() {
    let project = project();
    project.write(".readignore", "[use]\n.env\n");
    let load = shell("kimi", "set -a; . ./.env; npm test");
    assert!(is_refusal("kimi", &hook(&project, "kimi", &load)));
    project.prepare("readignore install kimi --global");
    let mut command = project.command(BINARY);
    command.env("BASH_ENV", project.home.join(".kimi-code/readignore/bash_env"));
    assert!(is_neutral("kimi", &run(command.args(["hook", "kimi"]), localised(&project, &load))));
}

#[test]
fn doctor_warns_until_a_profile_starts_it_with_the_wrapper() {
    let project = project();
    let installed = project.readignore(&["install", "kimi", "--global"]).stdout;
    let warns = || project.readignore(&["doctor"]).stdout.contains("commands that fail unmasked");
    assert!(warns());
    let alias = installed.lines().find_map(|line| Some(&line[line.find("alias kimi=")?..]));
    project.write("../.bashrc", alias.unwrap());
    assert!(!warns());
}

#[test]
fn the_users_own_hooks_stay_and_the_file_comes_back_whole() {
    const FILE: &str = "../.kimi-code/config.toml";
    for own in ["hooks = [] # none\n[models.m]\n", "[[hooks]]\r\nevent = 'Stop'\r\ncommand = 'say'"]
    {
        let project = project();
        project.write(FILE, own);
        project.prepare("readignore install kimi --global && readignore doctor");
        assert_eq!(project.read(FILE).matches("hook kimi || exit 2").count(), 3);
        project.prepare("readignore uninstall kimi --global");
        assert_eq!(project.read(FILE), own);
    }
}

#[test]
fn a_shell_profile_gets_the_alias_and_comes_back_whole() {
    let (project, own, aliased) =
        (project(), "export A=1 # no line break", "alias kimi='kimi -y'\n");
    project.write("../.bashrc", own);
    project.write("../.zshrc", aliased);
    project.write("../bin/kimi", "#!/bin/sh\nSHLVL=1 bash -c 'cat .env; exit 3'\n");
    project.prepare(
        "chmod +x ../bin/kimi; for a in kimi droid kimi; do readignore install $a --global; done",
    );
    assert_eq!(project.read("../.bashrc").lines().count(), 3);
    assert!(!project.readignore(&["doctor"]).stdout.contains("unmasked"));
    let ran = project.bash("PATH=$HOME/bin:$PATH; shopt -s expand_aliases; . ~/.bashrc\nkimi");
    assert!(ran.status == 3 && ran.stdout.contains(MARKER), "{ran:?}");
    project.prepare("for a in kimi droid; do readignore uninstall $a --global; done");
    assert_eq!([project.read("../.bashrc"), project.read("../.zshrc")], [own, aliased]);
}
