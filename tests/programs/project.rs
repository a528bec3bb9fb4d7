//! The project that the specs' examples name, and the guard's answer in it.

use readignore::agents::hook_files;
use readignore::guard::{Action, Decision, Dialect, Guard, Masking, Rewrite, ToolCall};
use readignore::host::Places;
use readignore::policy::Policy;

use crate::support::Scratch;

/// In every file that may not be read.
pub const SECRET: &str = "tulip-harbour";

const POLICY: &str = "[read, delete]\n.env\n.env.local\n*.key\nsecrets/\n/config/prod.yml\n\
                      [edit]\nspec.md\nmigrations/\n[delete]\ndocs/\n[hide]\ndist/\n";
pub const UNREADABLE: [&str; 5] =
    [".env", ".env.local", "certs/a.key", "secrets/db.txt", "config/prod.yml"];
pub const UNCHANGEABLE: [&str; 2] = ["spec.md", "migrations/1.sql"];
pub const UNREMOVABLE: &str = "docs/a.md";
const ORDINARY: [&str; 5] =
    ["README.md", "src/a.js", "config/dev.yml", "api/config/prod.yml", "dist/out.js"];

/// Each file's text, by its name.
pub fn files() -> Vec<(&'static str, String)> {
    let secret = UNREADABLE.map(|name| (name, format!("KEY={SECRET}\n")));
    let others = UNCHANGEABLE.into_iter().chain([UNREMOVABLE]).chain(ORDINARY);
    let mut files = vec![
        (".readignore", POLICY.to_owned()),
        (".gitignore", ".env\n.env.local\n*.key\nsecrets/\ndist/\n".to_owned()),
        (
            "spec.diff",
            "--- a/spec.md\n+++ b/spec.md\n@@ -1 +1 @@\n-KEY=plain\n+changed\n".to_owned(),
        ),
    ];
    files.extend(secret);
    files.extend(others.map(|name| (name, "KEY=plain\n".to_owned())));
    files
}

pub fn without_git() -> Scratch {
    let scratch = Scratch::new();
    files().iter().for_each(|(name, text)| scratch.write(name, text));
    scratch
}

/// `config/prod.yml` is in the last commit, in a stash and among the uncommitted changes, as is
/// `spec.md`. A second work tree has a secret of its own.
pub fn with_git() -> Scratch {
    let scratch = without_git();
    scratch.write("../.config/readignore/config.toml", "");
    scratch.prepare(&format!(
        "set -e; git init -q -b main; git add -- . ':!config/prod.yml'; git commit -qm one
         git add .; git commit -qm two
         git worktree add -q ../second; echo API_TOKEN=k2Jd8Hq0Lm3Zx7Vb > ../second/.env
         echo MORE={SECRET} >> config/prod.yml; echo more >> spec.md
         git stash -q; git stash apply -q"
    ));
    scratch
}

#[derive(Debug, PartialEq, Eq)]
pub enum Answer {
    Passed,
    /// With the command that runs instead.
    Narrowed(String),
    /// With the message.
    Refused(String),
}

pub fn ask(scratch: &Scratch, command: &str) -> Answer {
    let policy = Policy::open(&scratch.root, &Places::under_home(&scratch.home)).unwrap();
    let action = Action::Shell { command: command.to_owned(), dialect: Dialect::Posix, cwd: None };
    let call = ToolCall::new("test", scratch.root.clone(), vec![action], Masking::On);
    match Guard::new(&policy, &hook_files()).decide(&call) {
        Decision::Pass | Decision::Approve => Answer::Passed,
        Decision::Refuse(refusal) => Answer::Refused(refusal.message(&scratch.root)),
        Decision::Narrow(narrowing) => match &narrowing.rewrites[..] {
            [(0, Rewrite::Command(command))] => Answer::Narrowed(command.clone()),
            other => panic!("{command}: {other:?}"),
        },
    }
}

/// Reports every fault, not just the first.
#[track_caller]
pub fn assert_none(faults: &[String]) {
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
}
