//! The lines and scripts that agents give to PowerShell, run by the real `pwsh`.

use readignore::agents::plan::{Scope, Target};
use readignore::agents::{ALL, powershell_line};
use readignore::host::Places;
use serde_json::{Value, json};

use crate::support::{BINARY, Ran, Scratch, run};
use crate::{project, reply, settings};

fn lacks_pwsh() -> bool {
    which::which("pwsh").inspect_err(|_| eprintln!("skipped: pwsh is not installed")).is_err()
}

/// Runs PowerShell with the binary on its `PATH`, or with nothing there.
fn powershell(project: &Scratch, arguments: [&str; 2], has_binary: bool, input: &Value) -> Ran {
    let mut command = project.command(which::which("pwsh").unwrap());
    command.args(["-NoProfile", "-NonInteractive"]).args(arguments);
    command.env("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1");
    if !has_binary {
        command.env("PATH", "/usr/bin:/bin");
    }
    run(&mut command, input.to_string())
}

/// The replies to an ordinary file, to a protected one, and to the first without the binary.
fn three_replies(ask: impl Fn(&str, bool) -> Ran) -> [Ran; 3] {
    let replies = [ask("api/main.ts", true), ask(".env", true), ask("api/main.ts", false)];
    assert!(format!("{:?}", replies[2]).contains("cargo install"), "{replies:?}");
    replies
}

#[test]
fn a_projects_lines_keep_their_status_and_reply() {
    if lacks_pwsh() {
        return;
    }
    let project = project();
    project.prepare("readignore install windsurf && readignore install copilot");
    let ask = |file, event: &str, payload: fn(&str) -> Value| {
        let hooks = settings(&project, file);
        let line = hooks["hooks"][event][0]["powershell"].as_str().unwrap();
        three_replies(|name, has_binary| {
            powershell(&project, ["-Command", line], has_binary, &payload(name))
        })
    };
    let cascade = ask(
        ".windsurf/hooks.json",
        "pre_read_code",
        |name| json!({ "agent_action_name": "pre_read_code", "tool_info": { "file_path": name } }),
    );
    assert_eq!(cascade.map(|ran| ran.status), [0, 2, 2]);
    let vscode = ask(".github/hooks/readignore.json", "preToolUse", |name| {
        crate::before("read_file", json!({ "filePath": name }))
    });
    let is_denial = |ran| reply(&ran)["hookSpecificOutput"]["permissionDecision"] == "deny";
    assert_eq!(vscode.map(is_denial), [false, true, true]);
}

#[test]
fn a_users_line_answers_as_the_binary_does_and_refuses_without_it() {
    if lacks_pwsh() {
        return;
    }
    let project = project();
    let binary = project.home.join("it's \u{2019} $HOME `n/readignore");
    project.write(binary.with_file_name("empty"), "");
    let target = Target {
        scope: Scope::User,
        root: project.root.clone(),
        git_root: None,
        places: Places::under_home(&project.home),
        binary: binary.clone(),
        rules: Default::default(),
    };
    let agents = ALL.iter().filter(|it| ["codex", "gemini", "windsurf"].contains(&it.id));
    for agent in agents {
        let line = powershell_line(agent, &target);
        let direct = project.readignore_with_input(&["hook", agent.id], "null");
        let missing = powershell(&project, ["-Command", &line], true, &Value::Null);
        assert_eq!(missing.status, direct.status, "{line}");
        assert!(format!("{missing:?}").contains("cargo install"), "{missing:?}");
        std::os::unix::fs::symlink(BINARY, &binary).unwrap();
        let ran = powershell(&project, ["-Command", &line], true, &Value::Null);
        assert_eq!((ran.status, ran.stdout), (direct.status, direct.stdout), "{line}");
        std::fs::remove_file(&binary).unwrap();
    }
}

#[test]
fn a_committed_install_has_scripts_for_windows() {
    if lacks_pwsh() {
        return;
    }
    let project = project();
    project.prepare("readignore install cursor && readignore install cline");
    let cursor = three_replies(|name, has_binary| {
        let payload = json!({ "hook_event_name": "beforeReadFile", "file_path": name });
        let line = format!("@'\n{payload}\n'@ | & '.cursor/hooks/readignore.ps1' hook cursor");
        powershell(&project, ["-Command", &line], has_binary, &Value::Null)
    });
    assert_eq!(reply(&cursor[0]), json!({}));
    assert!(cursor[1..].iter().all(|ran| reply(ran)["permission"] == "deny"), "{cursor:?}");
    let cline = three_replies(|name, has_binary| {
        let call = json!({ "toolName": "read_file", "parameters": { "path": name } });
        let payload = json!({ "hookName": "PreToolUse", "preToolUse": call });
        powershell(&project, ["-File", ".clinerules/hooks/PreToolUse.ps1"], has_binary, &payload)
    });
    let is_cancelled = |ran: Ran| ran.status == 0 && reply(&ran)["cancel"] == true;
    assert_eq!(cline.map(is_cancelled), [false, true, true]);
}
