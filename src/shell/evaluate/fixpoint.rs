//! Ends a loop or a recursion whose own end cannot be told, once it can bring nothing new.

use std::path::PathBuf;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::merging::{FEW_STATES, Facts};
use crate::host::paths::normalize;
use crate::shell::marks;
use crate::shell::state::ShellState;
use crate::shell::system::{FileKind, Files};

/// After this many turns a value may go on growing only while it names a file.
const EXACT_TURNS: usize = 8;
/// `$1` to `$9`, whose order counts.
const NUMBERED_ARGUMENTS: usize = 10;

#[derive(Default)]
pub struct Fixpoint {
    turns: usize,
    facts: Facts,
    /// The first arguments and their number. A number above the first one's counts as that.
    arguments: FxHashSet<(Vec<String>, usize)>,
    most_arguments: Option<usize>,
    words: FxHashSet<String>,
    files: FxHashSet<PathBuf>,
}

impl Fixpoint {
    /// Says whether the states before a turn hold anything that no earlier turn has had.
    pub fn advances(&mut self, states: &mut [ShellState], files: &dyn Files) -> bool {
        let is_exact = self.turns < EXACT_TURNS && states.len() <= FEW_STATES;
        self.turns += 1;
        let mut is_new = false;
        for state in states {
            self.bound(state, is_exact, files);
            let arguments = state.positional.as_deref().unwrap_or_default();
            let count = arguments.len().min(*self.most_arguments.get_or_insert(arguments.len()));
            let first = arguments.iter().take(NUMBERED_ARGUMENTS).cloned().collect();
            is_new |= self.arguments.insert((first, count)) | self.facts.add(state);
        }
        is_new
    }

    /// Unless `is_exact`, makes unknown each word that is new and names no new file. There are only
    /// so many of the others, so the turns must end.
    fn bound(&mut self, state: &mut ShellState, is_exact: bool, files: &dyn Files) {
        let before = state.clone();
        let mut keeps = |text: &str| {
            let mut names_a_new_file = || {
                let file = before.locate(text).filter(|path| {
                    !matches!(files.kind(path), FileKind::Missing | FileKind::Unknown)
                });
                file.is_some_and(|file| self.files.insert(normalize(&file)))
            };
            let is_kept = is_exact || self.words.contains(text) || names_a_new_file();
            if is_kept {
                self.words.insert(text.to_owned());
                self.words.extend(text.split([' ', '\n']).map(str::to_owned));
            }
            is_kept
        };
        let mut bounded = |text: &String| {
            if keeps(text) {
                return text.clone();
            }
            let pieces = text.split_inclusive([' ', '\n']).map(|piece| {
                let word = piece.trim_end_matches([' ', '\n']);
                if keeps(word) { piece.to_owned() } else { marks::unknown() + &piece[word.len()..] }
            });
            pieces.collect()
        };
        for name in before.variables.keys() {
            let mut variable = Rc::unwrap_or_clone(before.variable(name).unwrap_or_default());
            variable.items.iter_mut().for_each(|(_, value)| *value = bounded(value));
            state.set(name, variable);
        }
        state.positional = before.positional.as_ref().map(|all| all.iter().map(bounded).collect());
        state.cwd.take_if(|cwd| !is_exact && files.kind(cwd) != FileKind::Folder);
    }
}
