//! The tests of `find`. A look-up that fails gives `None`, so that both outcomes are followed.

use std::fs::Metadata;
use std::path::PathBuf;
use std::time::SystemTime;

use super::expression::{Predicate, Visited};
use crate::host::files::{self, Kind};
use crate::host::glob::matches_text;
use crate::programs::handlers::regex::{Syntax, compile, translate};
use crate::shell::Arg;

pub fn constant(outcome: Option<bool>) -> Predicate {
    Box::new(move |_| outcome)
}

/// A pattern that is not known matches nothing, as any unknown operand names nothing.
fn matches(pattern: &Arg, text: &str, ignores_case: bool) -> bool {
    pattern.is_known() && matches_text(pattern.text.as_bytes(), text.as_bytes(), ignores_case)
}

pub fn name(pattern: Arg, ignores_case: bool) -> Predicate {
    Box::new(move |file| {
        Some(matches(
            &pattern,
            file.spelled.trim_end_matches('/').rsplit('/').next()?,
            ignores_case,
        ))
    })
}

pub fn path(pattern: Arg, ignores_case: bool) -> Predicate {
    Box::new(move |file| Some(matches(&pattern, file.spelled, ignores_case)))
}

pub fn regex(pattern: &str, is_extended: bool, ignores_case: bool) -> Predicate {
    let pattern = if is_extended {
        translate(pattern, Syntax::Extended)
    } else {
        // The default syntax is Emacs's, which is basic but for `+` and `?`.
        translate(&pattern.replace('+', r"\+").replace('?', r"\?"), Syntax::Basic)
    };
    let regex = compile(&format!("^(?:{pattern})$"), ignores_case);
    Box::new(move |file| Some(regex.as_ref()?.is_match(file.spelled)))
}

pub fn kind(letters: String) -> Predicate {
    Box::new(move |file| match file.kind {
        Kind::File => Some(letters.contains('f')),
        Kind::Folder => Some(letters.contains('d')),
        Kind::Link => Some(letters.contains('l')),
        Kind::Pipe => Some(letters.contains('p')),
        Kind::Other => None,
    })
}

pub fn empty() -> Predicate {
    Box::new(|file| match file.kind {
        Kind::Folder => Some(files::list(file.path).ok()?.is_empty()),
        _ => Some(metadata(file)?.len() == 0),
    })
}

pub fn size(amount: String) -> Predicate {
    let unit = match amount.chars().last() {
        Some('c') => 1,
        Some('k') => 1 << 10,
        Some('M') => 1 << 20,
        Some('G') => 1 << 30,
        _ => 512,
    };
    Box::new(move |file| compare(&amount, metadata(file)?.len().div_ceil(unit)))
}

pub fn age(amount: String, unit_in_seconds: u64) -> Predicate {
    Box::new(move |file| {
        compare(&amount, modified(file)?.elapsed().ok()?.as_secs() / unit_in_seconds)
    })
}

pub fn newer(reference: Option<PathBuf>) -> Predicate {
    let time = reference.and_then(|path| files::metadata(&path).ok()??.modified().ok());
    Box::new(move |file| Some(modified(file)? > time?))
}

fn metadata(file: &Visited) -> Option<Metadata> {
    files::link_metadata(file.path).ok()?
}

fn modified(file: &Visited) -> Option<SystemTime> {
    metadata(file)?.modified().ok()
}

/// `+n` is more than n, `-n` is less, and `n` is just that.
fn compare(amount: &str, actual: u64) -> Option<bool> {
    let number: u64 = amount.trim_matches(|c: char| !c.is_ascii_digit()).parse().ok()?;
    Some(match amount.chars().next()? {
        '+' => actual > number,
        '-' => actual < number,
        _ => actual == number,
    })
}
