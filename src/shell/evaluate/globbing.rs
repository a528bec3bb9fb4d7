//! The paths that a word stands for.

use super::evaluator::Evaluator;
use crate::shell::dialect::Dialect;
use crate::shell::error::{LONGEST_PATH, Result};
use crate::shell::state::{GlobOptions, ShellState};
use crate::shell::{glob, marks};

impl Evaluator<'_> {
    /// The words that a pattern gives. `None` if it stays as it is.
    pub(super) fn glob(
        &mut self,
        pattern: &str,
        state: &ShellState,
    ) -> Result<Option<Vec<String>>> {
        if state.options.skips_globs || pattern.len() >= LONGEST_PATH {
            return Ok(None);
        }
        let mut options = state.options.globbing;
        let paths = if stands_for_names(pattern) {
            options.matches_dots |= pattern.contains(marks::GROWN);
            let pattern = pattern.replace(marks::NUMBER, "[0-9]*").replace(marks::GROWN, "*");
            self.matching_paths(&pattern, options, state)?
        } else if state.dialect == Dialect::Zsh {
            return self.zsh_glob(pattern, state);
        } else if glob::has_wildcards(pattern) {
            self.matching_paths(pattern, options, state)?
        } else {
            return Ok(None);
        };
        Ok(if paths.is_empty() { None } else { Some(paths) })
    }

    pub(super) fn matching_paths(
        &mut self,
        pattern: &str,
        options: GlobOptions,
        state: &ShellState,
    ) -> Result<Vec<String>> {
        let cwd = state.cwd.as_deref().or(pattern.starts_with('/').then_some("/".as_ref()));
        match (cwd, marks::known(pattern)) {
            (Some(cwd), Some(pattern)) => glob::matching_paths(&pattern, cwd, options, self.system),
            _ => Ok(Vec::new()),
        }
    }
}

/// Whether a word may be a path of which a loop's counter or its growing value is a part.
fn stands_for_names(word: &str) -> bool {
    let is_count = word.chars().all(|c| c == marks::NUMBER || c == '-');
    !word.is_ascii()
        && word.contains([marks::NUMBER, marks::GROWN])
        && !is_count
        && !word.contains(char::is_whitespace)
}
