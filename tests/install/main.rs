//! Installing, uninstalling, and the commands that report on an install.

#[path = "../support/mod.rs"]
mod support;

mod audit_log;
mod check;
mod commands;
mod contents;
#[cfg(unix)]
mod doctor;
mod go_tool;
#[cfg(unix)]
mod interruptions;
mod merging;
mod native_rules;
mod round_trip;
#[cfg(unix)]
mod scopes;
mod starter;
mod undo;
#[cfg(unix)]
mod upgrade;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use support::{Ran, Scratch};

const POLICY: &str = ".env\n.env.*\n!.env.example\nsecrets/\n[edit]\nmigrations/\n[delete]\n.env\n";
const CLAUDE: &str = ".claude/settings.json";

/// A project with [`POLICY`] and these files.
fn project(files: &[(&str, &str)]) -> Scratch {
    Scratch::with(&[&[(".readignore", POLICY)], files].concat())
}

#[cfg(unix)]
fn agent_ids() -> impl Iterator<Item = &'static str> {
    readignore::agents::ALL.into_iter().map(|agent| agent.id)
}

/// Those that can be installed in a project.
fn project_agent_ids() -> impl Iterator<Item = &'static str> {
    let all = readignore::agents::ALL.into_iter();
    all.filter(|agent| agent.capabilities.scopes.contains(&"project")).map(|agent| agent.id)
}

/// Every file, link and folder below `top`, with its contents and permissions.
fn snapshot(top: &Path) -> BTreeMap<PathBuf, String> {
    let (mut found, mut pending) = (BTreeMap::new(), vec![top.to_owned()]);
    while let Some(path) = pending.pop() {
        let metadata = path.symlink_metadata().unwrap();
        let contents = match fs::read_link(&path) {
            Ok(destination) => format!("link to {}", destination.display()),
            Err(_) if metadata.is_dir() => {
                pending.extend(fs::read_dir(&path).unwrap().map(|entry| entry.unwrap().path()));
                "folder".into()
            }
            Err(_) => {
                format!("{:?} {}", metadata.permissions(), fs::read(&path).unwrap().escape_ascii())
            }
        };
        found.insert(path.strip_prefix(top).unwrap().to_owned(), contents);
    }
    found
}

impl Scratch {
    /// Runs readignore with the words of a line, and expects this status.
    #[track_caller]
    fn expect(&self, status: i32, line: &str) -> Ran {
        let ran = self.readignore(&line.split(' ').collect::<Vec<_>>());
        assert_eq!(ran.status, status, "{line}:\n{}{}", ran.stdout, ran.stderr);
        ran
    }

    /// What a command that must succeed prints.
    #[track_caller]
    fn ok(&self, line: &str) -> String {
        self.expect(0, line).stdout
    }

    fn settings(&self, path: &str) -> Value {
        readignore::install::SettingsFormat::of(path.as_ref()).parse(&self.read(path)).unwrap()
    }

    fn edit(&self, path: &str, change: impl FnOnce(&mut Value)) {
        let mut settings = self.settings(path);
        change(&mut settings);
        self.write(path, format!("{settings:#}\n"));
    }

    fn clone_repository(&self, origin: &Self) {
        let mut git = self.command("git");
        let ran = support::run(git.args(["clone", "-q"]).arg(&origin.root).arg("."), "");
        assert_eq!(ran.status, 0, "{ran:?}");
    }

    fn has(&self, path: &str) -> bool {
        self.root.join(path).exists()
    }
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}

#[track_caller]
fn assert_lacks(text: &str, part: &str) {
    assert!(!text.contains(part), "{part:?} in:\n{text}");
}
