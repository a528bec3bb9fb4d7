//! File name generation with qualifiers, as in `**/*(.N)`, and exclusions, as in `*~*.md`.

use std::path::Path;

use super::modifiers::{Modifier, modified, take_modifiers};
use super::patterns::as_bash;
use super::reading::{take, take_character, take_delimited, take_while};
use crate::shell::error::Result;
use crate::shell::evaluate::evaluator::Evaluator;
use crate::shell::glob;
use crate::shell::state::ShellState;
use crate::shell::system::{FileKind, Folders};

/// Those on times, sizes, owners and positions are passed over, so they select more than zsh does.
#[derive(Default)]
struct Qualifiers {
    /// A file is selected if it passes every test of one of these.
    choices: Vec<Vec<KindTest>>,
    matches_dots: bool,
    may_give_nothing: bool,
    modifiers: Vec<Modifier>,
}

struct KindTest {
    kind: FileKind,
    is_negated: bool,
}

impl Evaluator<'_> {
    /// The words that a pattern gives. `None` if it is no pattern.
    pub fn zsh_glob(&mut self, word: &str, state: &ShellState) -> Result<Option<Vec<String>>> {
        let has_wildcards = glob::has_wildcards(word);
        // The user's options are not known, but these do nothing useful without this one.
        let is_extended = state.options.has_extended_globs || has_wildcards;
        let is_pattern = has_wildcards || is_extended && word.contains(['^', '#']);
        if !is_pattern {
            return Ok(None);
        }
        let (pattern, qualifiers) = split_qualifiers(word);
        let mut parts =
            glob::split_active(pattern, b'~').into_iter().map(|part| as_bash(part, is_extended));
        let (wanted, excluded) = (parts.next().unwrap_or_default(), parts.collect::<Vec<_>>());
        let mut options = state.options.globbing;
        options.matches_dots |= qualifiers.matches_dots;
        options.ignores_case |= word.contains("(#i)");
        let mut paths = self.matching_paths(&wanted, options, state)?;
        paths.retain(|path| {
            !excluded
                .iter()
                .any(|pattern| !pattern.is_empty() && glob::matches(pattern, path, false))
                && state.locate(path).is_none_or(|path| qualifiers.select(&path, self.system))
        });
        if paths.is_empty() && !qualifiers.may_give_nothing {
            // An earlier part of the command may make the file.
            return Ok(Some(vec![glob::without_escapes(word)]));
        }
        Ok(Some(paths.iter().map(|path| modified(path, &qualifiers.modifiers, state)).collect()))
    }
}

fn split_qualifiers(word: &str) -> (&str, Qualifiers) {
    let mut parts = glob::split_active(word, b'(');
    let listed =
        parts.pop().and_then(|last| last.strip_suffix(')')).filter(|list| !list.ends_with('\\'));
    let Some(list) = listed.filter(|list| list.len() + 2 < word.len()) else {
        return (word, Qualifiers::default());
    };
    let pattern = &word[..word.len() - list.len() - 2];
    match list.strip_prefix("#q") {
        Some(list) => (pattern, Qualifiers::parse(&glob::without_escapes(list))),
        None if parts.is_empty() || list.starts_with('#') || list.contains(['|', '~']) => {
            (word, Qualifiers::default())
        }
        None => (pattern, Qualifiers::parse(&glob::without_escapes(list))),
    }
}

impl Qualifiers {
    fn parse(mut rest: &str) -> Self {
        let (mut qualifiers, mut tests, mut is_negated) = (Self::default(), Vec::new(), false);
        while !rest.starts_with(':')
            && let Some(letter) = take_character(&mut rest)
        {
            match letter {
                // Links are followed here, so one to a file would wrongly fail `^.`.
                '.' | '*' if !is_negated => {
                    tests.push(KindTest { kind: FileKind::File, is_negated })
                }
                '/' | 'F' if !is_negated || letter == '/' => {
                    tests.push(KindTest { kind: FileKind::Folder, is_negated })
                }
                '^' => is_negated = !is_negated,
                ',' => {
                    qualifiers.choices.push(std::mem::take(&mut tests));
                    is_negated = false;
                }
                'D' => qualifiers.matches_dots = !is_negated,
                'N' => qualifiers.may_give_nothing = !is_negated,
                '[' => drop(take_while(&mut rest, |c| c != ']')),
                '+' => drop(take_while(&mut rest, |c| c.is_alphanumeric() || c == '_')),
                'o' | 'O' if !take(&mut rest, "e") => drop(take_character(&mut rest)),
                'a' | 'm' | 'c' | 'L' | 'l' | 'd' | 'Y' => {
                    take_while(&mut rest, char::is_alphabetic);
                    take_while(&mut rest, |c| c == '+' || c == '-');
                }
                'u' | 'g' | 'f'
                    if rest.starts_with(|c: char| c.is_ascii_digit() || "=+-?".contains(c)) => {}
                'e' | 'o' | 'O' | 'P' | 'u' | 'g' | 'f' => drop(take_delimited(&mut rest)),
                _ => {}
            }
        }
        qualifiers.choices.push(tests);
        qualifiers.modifiers = take_modifiers(&mut rest, true);
        qualifiers
    }

    fn select(&self, path: &Path, files: &dyn Folders) -> bool {
        if self.choices.is_empty() || self.choices.iter().any(Vec::is_empty) {
            return true;
        }
        let kind = files.kind(path);
        let passes = |test: &KindTest| (kind == test.kind) != test.is_negated;
        kind == FileKind::Unknown || self.choices.iter().any(|tests| tests.iter().all(passes))
    }
}
