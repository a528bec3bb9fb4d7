//! The shell wrapper, started as Claude Code and Codex start it.

use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};

use crate::support::{BINARY, Ran, Scratch, run};
use crate::{MARKER, SECRET, project};

const SHOW: &str = ". ./.env; echo $API_KEY";

fn prefixed(project: &Scratch, line: &str) -> Command {
    let mut command = project.command(BINARY);
    command.arg(line).env("CLAUDE_CODE_SHELL_PREFIX", BINARY).env("SHELL", "/bin/bash");
    command
}

fn wrapped(project: &Scratch, line: &str) -> Ran {
    run(&mut prefixed(project, line), "")
}

fn is_masked(text: &str) -> bool {
    text.contains(MARKER) && !text.contains(SECRET)
}

/// A shell with the variables that the install has put into Codex's settings.
fn under_codex(project: &Scratch, shell: &str) -> Command {
    project.prepare("readignore install codex --global");
    let config: serde_json::Value =
        toml_edit::de::from_str(&project.read("../.codex/config.toml")).unwrap();
    let variables = config["shell_environment_policy"]["set"].as_object().unwrap();
    let mut command = project.command(shell);
    command.envs(variables.iter().map(|(name, value)| (name, value.as_str().unwrap())));
    command
}

#[test]
fn both_streams_are_masked_and_the_status_is_kept() {
    let ran = wrapped(&project(), &format!("{SHOW}; echo $API_KEY >&2; exit 3"));
    assert!(ran.status == 3 && is_masked(&ran.stdout) && is_masked(&ran.stderr), "{ran:?}");
}

#[test]
fn pipes_and_files_inside_keep_real_values_even_from_exec() {
    let project = project();
    let exec = "readignore exec -- sh -c 'echo $API_KEY'";
    let ran =
        wrapped(&project, &format!("({SHOW}) | tee a; {exec} | tee b; {exec} >c 2>&1; {exec}"));
    assert!(is_masked(&ran.stdout) && ran.stdout.lines().count() == 3, "{ran:?}");
    for file in ["a", "b", "c"] {
        assert_eq!(project.read(file).trim(), SECRET);
    }
}

#[test]
fn one_file_for_both_streams_keeps_their_order_and_other_descriptors_are_inherited() {
    let project = project();
    let line = "for n in 1 3; do echo $n; echo $((n+1)) >&2; done; cat <&3; cat";
    let ran = project.bash(&format!(
        "echo in | CLAUDE_CODE_SHELL_PREFIX=readignore SHELL=bash \
         readignore '{line}' >out 2>&1 3<kept.txt"
    ));
    assert_eq!((ran.status, project.read("out").as_str()), (0, "1\n2\n3\n4\na\nin\n"));
}

#[test]
fn a_secret_that_the_command_has_just_made_or_replaced_is_masked() {
    let line = "old=$(cat .env); sleep 1; echo API_KEY=n3w-Vq81xLp0Zt >.env; cat .env; echo $old";
    let project = project();
    project.write("sub/.env", "");
    project.write("secrets/key.txt", "");
    let ran = wrapped(&project, line);
    assert!(ran.stdout.matches(MARKER).count() == 2, "{ran:?}");
}

#[test]
fn so_is_one_that_it_makes_in_the_middle_of_a_burst() {
    let make = |name| format!("v=Vq81$(echo xLp0Zt{name}); echo {name}_KEY=$v >>.env; echo $v");
    let line = format!("sleep 0.1; echo start; {}; {}; {}", make("A"), make("B"), make("C"));
    let ran = wrapped(&project(), &line);
    assert!(ran.stdout.matches(MARKER).count() == 3, "{ran:?}");
}

#[test]
fn another_projects_secrets_are_masked_when_the_command_goes_there() {
    let project = project();
    project.write("../b/.readignore", ".env\n");
    project.write("../b/.env", "DB_PASSWORD=Walrus-81xLp0\n");
    project.write("../b/t.sh", "cat .env");
    let ran = wrapped(&project, "true && eval 'cd ../b && sh t.sh' && pwd -P >| /dev/null");
    assert!(ran.stdout.starts_with(&format!("DB_PASSWORD={MARKER}")), "{ran:?}");
    let as_droid = ["factory-execute-supervisor", "1", "bash", "cd ../b && sh t.sh"];
    let ran = project
        .readignore(&[&["wrap", "--", "bash", "-c", "$2 -c \"$3\""], &as_droid[..]].concat());
    assert!(ran.stdout.starts_with(&format!("DB_PASSWORD={MARKER}")), "{ran:?}");
}

#[test]
fn a_background_job_is_not_waited_for_and_stays_masked() {
    let project = project();
    let line = format!("(until [ -e go ]; do sleep 0.05; done; {SHOW}) & echo started");
    let mut child = prefixed(&project, &line).stdout(Stdio::piped()).spawn().unwrap();
    assert!(child.wait().unwrap().success());
    project.write("go", "");
    let output = std::io::read_to_string(child.stdout.unwrap()).unwrap();
    assert!(output.starts_with("started\n") && is_masked(&output), "{output}");
}

#[test]
fn signals_reach_the_shell_and_its_death_is_ours() {
    let project = project();
    for (name, trap, ending) in [
        ("TERM", "trap 'exit 42' TERM", (Some(42), None)),
        ("USR1", ":", (None, Some(libc::SIGUSR1))),
    ] {
        let line = format!("{trap}; echo ready; while :; do sleep 0.05; done");
        let mut child = prefixed(&project, &line).stdout(Stdio::piped()).spawn().unwrap();
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
        project.prepare(&format!("kill -{name} {}", child.id()));
        let status = child.wait().unwrap();
        assert_eq!((status.code(), status.signal()), ending);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_terminal_stays_a_terminal() {
    let project = project();
    project.write(
        "t.sh",
        format!(
            "test -t 0 -a -t 1 -a -t 2 && read word && echo got $word; {SHOW} >/dev/tty; exit 4"
        ),
    );
    let script = ["-qec", "readignore wrap -- sh t.sh", "/dev/null"];
    let ran = run(project.command("script").args(script), "yes\n");
    assert!(ran.status == 4 && ran.stdout.contains("got yes\r\n"), "{ran:?}");
    assert!(is_masked(&ran.stdout), "{ran:?}");
}

#[test]
fn with_a_broken_policy_the_command_runs_and_its_output_is_withheld() {
    let project = project();
    project.write(".readignore", "[raed]\n");
    let ran = wrapped(&project, &format!("{SHOW}; touch ran; exit 5"));
    assert_eq!((ran.status, ran.stdout.as_str(), project.read("ran").as_str()), (5, "", ""));
    assert!(ran.stderr.contains("withheld"), "{ran:?}");
}

#[test]
fn hooks_and_servers_are_left_alone_and_our_own_hook_runs_once() {
    let project = project();
    let as_hook = |line: &str| {
        let mut command = prefixed(&project, line);
        command.env("AI_AGENT", "claude-code_harness").env("CLAUDE_PROJECT_DIR", &project.root);
        run(&mut command, r#"{"tool_name": "Read", "tool_input": {"file_path": ".env"}}"#).stdout
    };
    assert_eq!(as_hook(SHOW).trim(), SECRET);
    project.prepare("readignore install claude-code");
    let shared: serde_json::Value = project.read(".claude/settings.json").parse().unwrap();
    let line = shared["hooks"]["PreToolUse"][0]["hooks"][0]["command"].as_str().unwrap();
    assert_eq!(as_hook(line), "");
    project.prepare("rm .claude/settings.local.json");
    assert!(as_hook(line).contains("deny"));
}

#[test]
fn a_project_line_takes_its_payload_from_a_here_document() {
    let project = project();
    project.prepare("readignore install cursor");
    let hooks: serde_json::Value = project.read(".cursor/hooks.json").parse().unwrap();
    let line = hooks["hooks"]["beforeReadFile"][0]["command"].as_str().unwrap();
    let payload = r#"{"hook_event_name": "beforeReadFile", "file_path": "a.txt"}"#;
    let ran = run(project.command("sh").args(["-c", &format!("{line} <<'E'\n{payload}\nE")]), "");
    assert_eq!(ran.stdout, "{}\n", "{ran:?}");
}

#[test]
fn the_users_own_prefix_runs_inside_the_mask() {
    let project = project();
    project.write("my prefix", "#!/bin/sh\necho \"own $1\"; exec sh -c \"$2\"\n");
    project.prepare("chmod +x 'my prefix'");
    let own = format!("{}/my prefix -x", project.root.display());
    let ran = run(prefixed(&project, SHOW).env("READIGNORE_OWN_SHELL_PREFIX", own), "");
    assert!(ran.stdout.starts_with("own -x\n") && is_masked(&ran.stdout), "{ran:?}");
}

#[test]
fn codexs_shells_hand_over_once_and_keep_the_users_start_up_files() {
    for shell in ["bash", "zsh"] {
        let project = project();
        let own = project.home.join("own");
        project.write("../own", "greet() { echo hello; }\n");
        project.write("../.zshenv", "greet() { echo hello; }\n");
        let config = format!("[shell_environment_policy.set]\nBASH_ENV = {own:?}\n");
        project.write("../.codex/config.toml", &config);
        let line = format!("greet; {shell} -c '{SHOW}' | tee real; exit 3");
        let ran = run(under_codex(&project, shell).args(["-c", &line]), "");
        assert!(ran.status == 3 && ran.stdout.starts_with("hello\n"), "{shell}: {ran:?}");
        assert!(is_masked(&ran.stdout) && project.read("real").trim() == SECRET, "{ran:?}");
        project.prepare("readignore uninstall codex --global");
        assert_eq!(project.read("../.codex/config.toml"), config);
    }
}
