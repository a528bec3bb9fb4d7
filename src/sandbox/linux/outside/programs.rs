//! The commands that trusted configuration lets run outside the sandbox, on the real files.

use std::ffi::OsString;
use std::path::PathBuf;

use crate::host::environment::programs_named;
use crate::sandbox::linux::shims::listed::{matches, program_of};

/// Each pattern, with the program that its first word named at the start. A program inside could
/// since have put another on `PATH`.
pub struct Programs(Vec<(String, PathBuf)>);

impl Programs {
    pub fn new(patterns: &[String]) -> Self {
        let locate = |pattern: &String| {
            let program = programs_named(program_of(pattern)?).into_iter().next()?;
            Some((pattern.clone(), std::path::absolute(program).ok()?))
        };
        Self(patterns.iter().filter_map(locate).collect())
    }

    pub fn for_command(&self, words: &[OsString]) -> Option<&PathBuf> {
        self.0.iter().find(|(pattern, _)| matches(pattern, words)).map(|(_, program)| program)
    }
}
