//! The commands, scripts and plugins that an install registers, run as their agents run them.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use readignore::agents::plan::{
    self, Content, Entry, Invocation, Plan, Probe, Scope, Target, Trial,
};
use readignore::agents::{ALL, Agent, find};
use readignore::host::Places;
use serde_json::{Value, json};

use crate::dialects::is_refusal;
use crate::support::{BINARY, Ran, Scratch, run};
use crate::{MARKER, SECRET, project, reply};

fn plan_of(agent: &Agent, project: &Scratch, scope: Scope, binary: &Path) -> Plan {
    let (root, places) = (project.root.clone(), Places::under_home(&project.home));
    (agent.plan)(&Target {
        scope,
        git_root: None,
        root,
        places,
        binary: binary.to_owned(),
        rules: Default::default(),
    })
}

/// Writes the plan's whole files, all of which lie in the scratch folder.
fn write_files(project: &Scratch, plan: &Plan) {
    for file in plan.files.iter().filter(|file| file.path.starts_with(&project.home)) {
        if let Content::Whole { text, .. } = &file.content {
            project.write(&file.path, text);
            fs::set_permissions(&file.path, fs::Permissions::from_mode(0o755)).unwrap();
        }
    }
}

fn handler(plan: &Plan, file: &Path, event: &[String]) -> Value {
    let Content::Settings(entries) =
        &plan.files.iter().find(|planned| planned.path == file).unwrap().content
    else {
        panic!()
    };
    let mut elements = entries.iter().filter_map(|entry| match entry {
        Entry::Hook { list, element } if list == event => Some(element),
        _ => None,
    });
    plan::handlers(elements.next().unwrap())[0].clone()
}

fn command(project: &Scratch, plan: &Plan, probe: &Probe) -> Command {
    let words: Vec<String> = match &probe.invocation {
        Invocation::Command { .. } => unreachable!("only a wrapper is started so"),
        Invocation::Script(script) => vec!["/bin/sh".into(), script.display().to_string()],
        Invocation::Plugin { file, driver } => {
            let node = project.bash("command -v node").stdout;
            [
                node.trim(),
                "--input-type=module",
                "-e",
                driver,
                &format!("file://{}", file.display()),
            ]
            .map(Into::into)
            .into()
        }
        Invocation::Handler { file, list } | Invocation::HereDocument { file, list } => {
            let handler = handler(plan, file, list);
            assert!(plan::runs_readignore(&handler), "{handler}");
            let program = ["command", "exec", "bash"]
                .iter()
                .find_map(|key| handler[key].as_str())
                .unwrap()
                .to_owned();
            match serde_json::from_value::<Vec<String>>(handler["args"].clone()) {
                Ok(arguments) => [vec![program], arguments].concat(),
                Err(_) => vec!["/bin/sh".into(), "-c".into(), program],
            }
        }
    };
    let mut command = project.command(&words[0]);
    // Cursor starts a project's hooks at its top.
    let is_cursors = words.last().is_some_and(|line| line.starts_with(".cursor/"));
    command.args(&words[1..]).current_dir(project.root.join(if is_cursors { "" } else { "sub" }));
    command
}

fn as_reply(ran: &Ran) -> plan::Reply {
    plan::Reply { status: Some(ran.status), json: reply(ran), stderr: ran.stderr.clone() }
}

#[test]
fn every_probe_passes_from_a_subfolder_with_the_binary_in_an_awkward_place() {
    let project = project();
    let binary = project.home.join("it's $HOME & `more`/readignore");
    fs::create_dir(binary.parent().unwrap()).unwrap();
    std::os::unix::fs::symlink(BINARY, &binary).unwrap();
    for (agent, scope) in
        ALL.iter().flat_map(|agent| [(agent, Scope::Project), (agent, Scope::User)])
    {
        let plan = plan_of(agent, &project, scope, &binary);
        write_files(&project, &plan);
        assert_eq!(!plan.probes.is_empty(), agent.capabilities.scopes.contains(&scope.name()));
        for probe in &plan.probes {
            let ask =
                |payload: Value| run(&mut command(&project, &plan, probe), payload.to_string());
            match probe.trial {
                Trial::Guard { payload, refuses } => {
                    for (file, is_secret) in [(".env", true), ("a.txt", false)] {
                        let ran = ask(payload(&project.root, &project.root.join(file)));
                        assert_eq!(
                            refuses(&as_reply(&ran)),
                            is_secret,
                            "{} {scope:?} {file}: {ran:?}",
                            agent.id
                        );
                    }
                }
                // The tests of `doctor` run it.
                Trial::Wrapper => {}
                Trial::Mask { payload } => {
                    let ran = ask(payload(&project.root, SECRET));
                    assert!(
                        ran.stdout.contains(MARKER) && !ran.stdout.contains(SECRET),
                        "{} {scope:?}: {ran:?}",
                        agent.id
                    );
                }
            }
        }
    }
}

#[test]
fn a_teammate_without_the_binary_is_told_how_to_get_it() {
    if ["/usr/local/bin", "/opt/homebrew/bin"]
        .iter()
        .any(|folder| Path::new(folder).join("readignore").exists())
    {
        return;
    }
    let project = project();
    for agent in ALL {
        let plan = plan_of(agent, &project, Scope::Project, Path::new(BINARY));
        write_files(&project, &plan);
        for probe in &plan.probes {
            let Trial::Guard { payload, .. } = probe.trial else { continue };
            let payload = payload(&project.root, &project.root.join("a.txt")).to_string();
            let ran = run(command(&project, &plan, probe).env("PATH", "/nowhere"), payload);
            assert!(
                is_refusal(agent.id, &ran) && format!("{ran:?}").contains("cargo install"),
                "{}: {ran:?}",
                agent.id
            );
        }
    }
}

#[test]
fn a_plugin_refuses_when_the_binary_misbehaves_and_then_recovers() {
    let project = project();
    let plan = plan_of(find("pi").unwrap(), &project, Scope::User, &project.home.join("flaky"));
    write_files(&project, &plan);
    let script = r#"
        import { readFileSync, writeFileSync } from "node:fs";
        const source = readFileSync(process.argv[1], "base64"), handlers = {};
        (await import(`data:text/javascript;base64,${source}`)).default({ on: (name, run) => (handlers[name] = run) });
        const read = async (path) => {
            const event = { type: "tool_call", toolName: "read", input: { path } };
            return (await handlers.tool_call(event, { cwd: process.cwd() }))?.block ?? false;
        };
        const blocked = [];
        for (const body of ["exit 0", "kill -9 $$", "read line; exec sleep 60", 'exec readignore "$@"']) {
            writeFileSync("../flaky", `#!/bin/sh\n${body}\n`, { mode: 0o755 });
            blocked.push(await read("a.txt"));
        }
        writeFileSync(".readignore", "a.txt");
        console.log(...blocked, ...(await Promise.all([read("a.txt"), read(".env")])));"#;
    let ran = run(
        project
            .command("node")
            .args(["--input-type=module", "-e", script])
            .arg(&plan.files[0].path),
        "",
    );
    assert_eq!(ran.stdout, "true true true false true false\n", "{ran:?}");
}

#[test]
fn what_a_project_commits_names_nothing_of_this_machine() {
    let project = project();
    for agent in ALL {
        let plan = plan_of(agent, &project, Scope::Project, &project.home.join("readignore"));
        for file in plan
            .files
            .iter()
            .filter(|file| file.path.starts_with(&project.root) && !file.machine_specific)
        {
            let content = match &file.content {
                Content::Whole { text, .. } => text.clone(),
                other => format!("{other:?}"),
            };
            assert!(!content.contains(project.home.to_str().unwrap()), "{}", file.path.display());
        }
    }
}

#[test]
fn the_listed_scopes_are_those_with_a_plan() {
    let project = project();
    for agent in ALL {
        let has_plan =
            |scope: &Scope| !plan_of(agent, &project, *scope, Path::new(BINARY)).files.is_empty();
        let planned: Vec<_> = Scope::ALL.into_iter().filter(has_plan).map(Scope::name).collect();
        assert_eq!(planned, agent.capabilities.scopes, "{}", agent.id);
    }
}

#[test]
fn codex_trusts_our_handler_where_it_stands_and_no_other() {
    let project = project();
    let plan = plan_of(find("codex").unwrap(), &project, Scope::Project, Path::new(BINARY));
    let Some(Content::Derived { entries, .. }) = plan.files.last().map(|file| &file.content) else {
        panic!()
    };
    let ours = json!({ "type": "command", "command": "readignore hook codex", "timeout": 10, "onFailure": "block" });
    let groups = json!([{ "hooks": [{ "command": "theirs" }] }, { "matcher": "*", "hooks": [{ "command": "x" }, ours] }]);
    let canonical = r#"{"event_name":"pre_tool_use","hooks":[{"async":false,"command":"readignore hook codex","onFailure":"block","timeout":10,"type":"command"}],"matcher":"*"}"#;
    let mut hasher = <sha2::Sha256 as sha2::Digest>::new();
    sha2::Digest::update(&mut hasher, canonical);
    let key = plan::key(&["hooks", "state", "/p/hooks.json:pre_tool_use:1:1", "trusted_hash"]);
    let value = format!("sha256:{}", hex::encode(sha2::Digest::finalize(hasher))).into();
    assert_eq!(
        entries(Path::new("/p/hooks.json"), &json!({ "hooks": { "PreToolUse": groups } })),
        [Entry::Pin { key, value }]
    );
}

#[test]
fn clines_script_runs_the_users_own_hook_too() {
    let project = project();
    write_files(
        &project,
        &plan_of(find("cline").unwrap(), &project, Scope::Project, Path::new(BINARY)),
    );
    let own = r#"case $(cat) in *forbidden*) echo '{"cancel": true}';; *) echo '{"contextModification":"mine"}';; esac"#;
    project.write(".clinerules/hooks/PreToolUse.before-readignore", own);
    let ask = |command: &str| {
        let payload = json!({ "hookName": "tool_call", "tool_call": { "name": "run_commands", "input": [command] } });
        reply(&run(project.command("sh").arg(".clinerules/hooks/PreToolUse"), payload.to_string()))
    };
    assert_eq!(ask("ls"), json!({ "contextModification": "mine" }));
    assert!(ask("cat .env")["overrideInput"].is_object());
    assert_eq!(ask("grep -r forbidden ."), json!({ "cancel": true }));
}
