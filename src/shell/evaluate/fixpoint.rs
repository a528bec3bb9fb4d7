//! Ends a loop or a recursion whose own end cannot be told, once it can bring nothing new.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::merging::{FEW_STATES, Facts};
use super::widening::Widening;
use crate::shell::state::ShellState;
use crate::shell::system::{FileKind, Files};

/// After this many turns values that still grow are widened.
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
    widening: Widening,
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

    fn bound(&mut self, state: &mut ShellState, is_exact: bool, files: &dyn Files) {
        let before = state.clone();
        let mut bounded = |name: &str, value: &String| {
            if is_exact {
                self.widening.keep(value);
            }
            self.widening.widened(name, value, &before, files)
        };
        for name in before.variables.keys() {
            let mut variable = Rc::unwrap_or_clone(before.variable(name).unwrap_or_default());
            variable.items.iter_mut().for_each(|(_, value)| *value = bounded(name, value));
            state.set(name, variable);
        }
        state.positional = before
            .positional
            .as_ref()
            .map(|all| all.iter().map(|value| bounded("@", value)).collect());
        state.cwd.take_if(|cwd| !is_exact && files.kind(cwd) != FileKind::Folder);
    }
}
