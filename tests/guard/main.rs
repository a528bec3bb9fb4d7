//! The guard's decisions, asked for through the library.

#[cfg(unix)]
mod against_bash;
#[cfg(unix)]
mod allow;
mod explain;
mod git;
mod limits;
mod markers;
mod narrowing;
mod own_files;
mod permissions;
mod programs;
mod removals;
#[path = "../support/mod.rs"]
mod support;
mod tools;
mod usable;
mod windows;
#[cfg(windows)]
mod windows_paths;

use std::path::{Path, PathBuf};

use readignore::agents::{COMMAND_RULES_VARIABLE, hook_files};
use readignore::guard::{Action, Decision, Dialect, Guard, Masking, Refusal, Rewrite, ToolCall};
use readignore::host::Places;
use readignore::policy::{Policy, STARTER};
use support::Scratch;

const POLICY: &str = ".env\n*.key\nsecrets/\n/config/prod.yml\ndist/\n*.log\n\
                      [edit]\nspec.md\nmigrations/\n[delete]\ndocs/\n";

const SECRET: &str = concat!("Zr5Tn8qL", "w2Xv9KpB", "m4Hd7sYc");

fn project() -> Scratch {
    let scratch = Scratch::with(&[(".readignore", POLICY)]);
    for path in [".env", "certs/a.key", "secrets/db.txt", "config/prod.yml"] {
        scratch.write(path, format!("SECRET in {path}\n"));
    }
    for path in [
        "README.md",
        "src/a.js",
        "config/dev.yml",
        "api/config/prod.yml",
        "dist/out.js",
        "build.log",
        "spec.md",
        "migrations/1.sql",
        "docs/a.md",
    ] {
        scratch.write(path, format!("plain in {path}\n"));
    }
    scratch
}

/// A repository under the starter, which is not committed, with a filled `.env`.
fn starter_project() -> Scratch {
    let scratch = Scratch::with(&[
        (".env.example", "API_TOKEN=\nPORT=3000\n"),
        (".gitignore", ".env\n"),
        ("README.md", "A shop.\n"),
    ]);
    scratch.prepare("git init -q -b main; git add .; git commit -qm start");
    scratch.write(".readignore", STARTER);
    scratch.write(".env", format!("API_TOKEN={SECRET}\nPORT=3000\n"));
    scratch
}

fn decide_as(scratch: &Scratch, tool: &str, action: Action) -> Decision {
    decide_with(scratch, tool, action, Masking::On)
}

fn decide_with(scratch: &Scratch, tool: &str, action: Action, masking: Masking) -> Decision {
    let policy = Policy::open(&scratch.root, &Places::under_home(&scratch.home)).unwrap();
    Guard::new(&policy, &hook_files())
        .with_command_variable(COMMAND_RULES_VARIABLE)
        .decide(&ToolCall::new(tool, scratch.root.clone(), vec![action], masking))
}

fn decide(scratch: &Scratch, action: Action) -> Decision {
    decide_as(scratch, "test", action)
}

fn shell(scratch: &Scratch, command: &str) -> Decision {
    decide(
        scratch,
        Action::Shell { command: command.to_owned(), dialect: Dialect::Posix, cwd: None },
    )
}

/// The scratch project that a refusal is about.
fn project_of(refusal: &Refusal) -> PathBuf {
    let folders = refusal.path().into_iter().flat_map(Path::ancestors);
    folders
        .filter(|folder| folder.join(".readignore").exists())
        .last()
        .unwrap_or("/".as_ref())
        .into()
}

#[track_caller]
fn refusal(decision: Decision) -> String {
    match decision {
        Decision::Refuse(refusal) => refusal.message(&project_of(&refusal)),
        other => panic!("not refused: {other:?}"),
    }
}

#[track_caller]
fn narrowed(scratch: &Scratch, command: &str) -> String {
    match shell(scratch, command) {
        Decision::Narrow(narrowing) => match &narrowing.rewrites[..] {
            [(0, Rewrite::Command(command))] => command.clone(),
            other => panic!("{command}: {other:?}"),
        },
        other => panic!("{command} is not narrowed: {other:?}"),
    }
}

/// Reports every case that goes the wrong way, not just the first.
#[track_caller]
fn assert_split<T: std::fmt::Debug>(refused: &[T], passed: &[T], decide: impl Fn(&T) -> Decision) {
    let decided = |cases: &'_ [T], is_right: fn(&Decision) -> bool| -> Vec<String> {
        let wrong = cases
            .iter()
            .map(|case| (case, decide(case)))
            .filter(|(_, decision)| !is_right(decision));
        wrong.map(|(case, decision)| format!("{case:?}: {decision:?}")).collect()
    };
    let wrong = [
        decided(refused, |decision| matches!(decision, Decision::Refuse(_))),
        decided(passed, |decision| *decision == Decision::Pass),
    ]
    .concat();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[track_caller]
fn assert_commands(scratch: &Scratch, refused: &[&str], passed: &[&str]) {
    assert_split(refused, passed, |command| shell(scratch, command));
}
