//! Spares most of the work when many states differ only in variables that a command never reads,
//! as after a loop over every file that may have ended at any of them.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::evaluator::Evaluator;
use super::merging::{Endings, FEW_STATES};
use crate::shell::error::Result;
use crate::shell::state::{ShellState, Variable};

impl Evaluator<'_> {
    /// Runs in one state, and gives the result to each other state that would have fared the same.
    pub(super) fn shared(
        &mut self,
        mut states: Vec<ShellState>,
        mut run: impl FnMut(&mut Self, Vec<ShellState>) -> Result<Endings>,
    ) -> Result<Endings> {
        if states.len() <= FEW_STATES {
            return run(self, states);
        }
        self.repeated(|this| {
            let mut endings = Endings::default();
            while !states.is_empty() {
                let (model, escaped) = (states.remove(0), this.escaped.len());
                let reads: Vec<_> =
                    model.variables.values().map(|variable| variable.reads.count()).collect();
                let result = run(this, vec![model.clone()])?;
                let unread =
                    model.variables.iter().zip(reads).filter_map(|((name, variable), reads)| {
                        (variable.reads.count() == reads && !variable.is_exported)
                            .then_some((name.as_str(), variable))
                    });
                let unread: BTreeMap<_, _> = unread.collect();
                let may_share = this.escaped.len() == escaped;
                let alike: Vec<_> = states
                    .extract_if(.., |state| may_share && is_alike(state, &model, &unread))
                    .collect();
                let (succeeded, failed) = (
                    carry(&alike, &unread, &result.succeeded),
                    carry(&alike, &unread, &result.failed),
                );
                endings.add(result);
                endings.add(Endings { succeeded, failed });
                if alike.is_empty() && !states.is_empty() {
                    endings.add(run(this, std::mem::take(&mut states))?);
                }
            }
            Ok(endings)
        })
    }
}

type Unread<'a> = BTreeMap<&'a str, &'a Rc<Variable>>;

fn is_alike(state: &ShellState, model: &ShellState, unread: &Unread) -> bool {
    let mut pairs = state.variables.iter().zip(model.variables.iter());
    state.variables.len() == model.variables.len()
        && pairs.all(|((name, ours), theirs)| {
            name == theirs.0
                && (ours == theirs.1 || !ours.is_exported && unread.contains_key(name.as_str()))
        })
        && ShellState { variables: model.variables.clone(), ..state.clone() } == *model
}

/// The model's `results`, with the values of the `alike` states wherever it has kept its own.
fn carry(alike: &[ShellState], unread: &Unread, results: &[ShellState]) -> Vec<ShellState> {
    let has_kept =
        |result: &ShellState, name: &str| result.variables.get(name) == Some(unread[name]);
    let mut keepers: Vec<_> = unread
        .keys()
        .filter_map(|name| results.iter().position(|result| has_kept(result, name)))
        .collect();
    keepers.sort_unstable();
    keepers.dedup();
    let carried = keepers.into_iter().flat_map(|keeper| {
        let result = &results[keeper];
        let kept: Vec<_> = unread.keys().filter(|name| has_kept(result, name)).collect();
        alike.iter().map(move |state| {
            let mut result = result.clone();
            kept.iter().for_each(|name| result.restore(name, state));
            result
        })
    });
    carried.collect()
}
