//! The index: what a call finds, what it costs, and what it survives.
#![cfg(unix)]

mod costs;
mod damage;
mod findings;
mod large_trees;
#[path = "../support/mod.rs"]
mod support;

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use readignore::host::Places;
use readignore::inventory::{Inventory, Listing};
use readignore::policy::Policy;
use support::Scratch;

const POLICY: &str = "[use]\n.env\n[read]\n*.key\n/config/prod.yml\n[hide]\nnoise/\n";

fn open(scratch: &Scratch) -> Policy {
    Policy::open(&scratch.root, &Places::under_home(&scratch.home)).unwrap()
}

fn names(scratch: &Scratch, listing: &Listing) -> Vec<String> {
    let name = |path: &std::path::Path| {
        let path = readignore::host::paths::relative(path, &scratch.root);
        path.to_string_lossy().into_owned()
    };
    let mut names: Vec<_> = listing.protected.iter().map(|file| name(file.real_path())).collect();
    names.sort();
    names
}

/// The masked files that a call which names these paths knows of.
fn for_call(scratch: &Scratch, named: &[&str]) -> Vec<String> {
    let named: Vec<_> = named.iter().map(PathBuf::from).collect();
    names(scratch, &Inventory::new(&open(scratch)).for_call(&named))
}

/// Indexes every folder, once their times are old enough to be trusted.
fn index(scratch: &Scratch) -> Vec<String> {
    std::thread::sleep(Duration::from_millis(50));
    names(scratch, &Inventory::new(&open(scratch)).complete(&mut |_| ()))
}

/// A project with the folders `pkg/A/B/src`, for each A and B below `width`.
fn tree(width: usize) -> Scratch {
    let scratch = Scratch::with(&[(".readignore", POLICY), (".env", "")]);
    for number in 0..width * width {
        let folder = format!("pkg/{}/{}/src", number / width, number % width);
        fs::create_dir_all(scratch.root.join(folder)).unwrap();
    }
    scratch
}

fn index_files(scratch: &Scratch) -> Vec<PathBuf> {
    let entries = fs::read_dir(scratch.home.join(".cache/readignore/index")).unwrap();
    entries.map(|entry| entry.unwrap().path()).collect()
}

/// What Claude Code sends before it runs a command.
fn shell_payload(scratch: &Scratch, command: &str) -> String {
    let input = serde_json::json!({ "command": command });
    let (event, cwd) = ("PreToolUse", &scratch.root);
    serde_json::json!({ "hook_event_name": event, "cwd": cwd, "tool_name": "Bash", "tool_input": input })
        .to_string()
}

/// The command as the hook lets it run. Panics if it is refused.
fn as_let_through(reply: &support::Ran, command: &str) -> String {
    assert!(reply.status == 0 && !reply.stdout.contains("\"deny\""), "{command}: {reply:?}");
    let reply: serde_json::Value = serde_json::from_str(&reply.stdout).unwrap_or_default();
    reply["hookSpecificOutput"]["updatedInput"]["command"].as_str().unwrap_or(command).to_owned()
}
