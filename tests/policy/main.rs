//! The policy language, judged through the library and the commands that report on it.

mod commands;
mod git_oracle;
#[cfg(unix)]
mod host;
mod language;
#[cfg(unix)]
mod links;
mod normal_forms;
mod sources;
#[path = "../support/mod.rs"]
mod support;

use std::path::Path;

use readignore::host::Places;
use readignore::inventory::Inventory;
use readignore::policy::{Operation, Policy, Verdict};
use support::Scratch;

fn open(scratch: &Scratch) -> Result<Policy, readignore::policy::Error> {
    Policy::open(&scratch.root, &Places::under_home(&scratch.home))
}

/// `allowed`, or the section of the deciding rule.
fn outcome(scratch: &Scratch, path: &str, operation: Operation) -> &'static str {
    match Inventory::new(&open(scratch).unwrap()).judge(Path::new(path), operation).unwrap() {
        Verdict::Allowed => "allowed",
        Verdict::Hidden(hit) | Verdict::Forbidden(hit) => hit.rule.section.name(),
    }
}

#[track_caller]
fn assert_reads(scratch: &Scratch, expected: &[(&str, &str)]) {
    for (path, section) in expected {
        assert_eq!(outcome(scratch, path, Operation::Read), *section, "reading {path}");
    }
}
