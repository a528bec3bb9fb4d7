//! Keeps the set of possible states small.

use std::hash::BuildHasher;
use std::rc::Rc;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::shell::error::{Error, Result};
use crate::shell::state::{ShellState, Variable};

/// Above this, states that add no new folder, word or input position are dropped.
pub const FEW_STATES: usize = 8;
/// A loop over every file may end at each of them.
const MOST_STATES: usize = 100_000;

/// The folders, functions, input positions and words that some states hold between them.
#[derive(Default)]
pub struct Facts {
    hashes: FxHashSet<u64>,
    /// States share most values, and one may be long. Holding a value keeps its address taken.
    variables: FxHashMap<usize, Rc<Variable>>,
}

impl Facts {
    /// Says whether the state has one that is new.
    pub fn add(&mut self, state: &ShellState) -> bool {
        let variables = state.variables.iter().filter(|(_, variable)| {
            self.variables.insert(Rc::as_ptr(variable).addr(), Rc::clone(variable)).is_none()
        });
        let values = variables.flat_map(|(name, variable)| {
            variable.items.iter().map(move |(_, value)| (name.as_str(), value))
        });
        let arguments =
            state.positional.iter().flat_map(|all| all.iter()).map(|value| ("@", value));
        let words = values.chain(arguments).flat_map(|(name, value)| {
            value.split([' ', '\n']).map(move |word| (name, word.as_bytes(), 0))
        });
        let cwd = state.cwd.as_ref().map_or(&[][..], |cwd| cwd.as_os_str().as_encoded_bytes());
        let functions = state
            .functions
            .iter()
            .map(|(name, function)| (name.as_str(), &[][..], Rc::as_ptr(&function.0).addr()));
        let facts =
            words.chain(functions).chain([("/", cwd, 0), ("<", &[][..], state.input_offset)]);
        facts.filter(|fact| self.hashes.insert(FxBuildHasher.hash_one(fact))).count() > 0
    }
}

/// Drops repeats. Independent branches multiply, so past a few, only enough states are kept to
/// hold every folder and every word of every variable.
pub fn merge(states: impl IntoIterator<Item = ShellState>) -> Result<Vec<ShellState>> {
    let mut distinct: Vec<ShellState> = Vec::new();
    for state in states {
        if distinct.len() > FEW_STATES || !distinct.contains(&state) {
            distinct.push(state);
        }
    }
    if distinct.len() <= FEW_STATES {
        return Ok(distinct);
    }
    distinct.sort_by_cached_key(|state| std::cmp::Reverse(size(state)));
    let mut facts = Facts::default();
    let (mut kept, mut has_dropped) = (Vec::<ShellState>::new(), false);
    for state in distinct {
        if facts.add(&state) {
            kept.push(state);
        } else {
            has_dropped = true;
        }
    }
    kept.iter_mut().for_each(|state| state.lacks_combinations |= has_dropped);
    if kept.len() > MOST_STATES { Err(Error::TooMany("branches")) } else { Ok(kept) }
}

/// The states after a command, by its exit status. Most commands may end either way.
#[derive(Clone, Default)]
pub struct Endings {
    pub succeeded: Vec<ShellState>,
    pub failed: Vec<ShellState>,
}

impl Endings {
    pub fn either(states: Vec<ShellState>) -> Self {
        Self { succeeded: states.clone(), failed: states }
    }

    pub fn success(state: ShellState) -> Self {
        Self { succeeded: vec![state], failed: Vec::new() }
    }

    /// `None` is either way.
    pub fn by_answer(answer: Option<bool>, state: ShellState) -> Self {
        match answer {
            Some(true) => Self::success(state),
            Some(false) => Self { succeeded: Vec::new(), failed: vec![state] },
            None => Self::either(vec![state]),
        }
    }

    pub fn add(&mut self, other: Self) {
        self.succeeded.extend(other.succeeded);
        self.failed.extend(other.failed);
    }

    pub fn states(self) -> Result<Vec<ShellState>> {
        merge(self.succeeded.into_iter().chain(self.failed))
    }

    pub fn change(&mut self, change: impl FnMut(&mut ShellState)) {
        self.succeeded.iter_mut().chain(&mut self.failed).for_each(change);
    }
}

fn size(state: &ShellState) -> usize {
    let values =
        state.variables.values().flat_map(|variable| &variable.items).map(|(_, value)| value);
    values
        .chain(state.positional.iter().flat_map(|all| all.iter()))
        .map(|value| value.len() + 1)
        .sum()
}
