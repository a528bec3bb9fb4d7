//! The patterns of `run_outside`.

use std::ffi::{OsStr, OsString};

use crate::host::glob::matches_text;

/// A pattern's first word, which must be a program's plain name.
pub fn program_of(pattern: &str) -> Option<&str> {
    pattern.split_whitespace().next().filter(|name| !name.contains(['/', '*', '?']))
}

pub fn matches(pattern: &str, words: &[OsString]) -> bool {
    let line = words.join(OsStr::new(" "));
    let is_same_program = |name| words.first().is_some_and(|program| program == name);
    // `up *` holds for a bare `up` too.
    let mut forms = [pattern].into_iter().chain(pattern.strip_suffix(" *"));
    program_of(pattern).is_some_and(is_same_program)
        && forms.any(|form| matches_text(form.as_bytes(), line.as_encoded_bytes(), false))
}
