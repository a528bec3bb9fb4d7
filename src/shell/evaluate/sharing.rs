//! Spares most of the work when many states differ only in variables that a command never reads,
//! as after a loop over every file that may have ended at any of them.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::Evaluator;
use super::world::{FEW_WORLDS, Outcome, Variable, World};
use crate::shell::error::Result;

impl Evaluator<'_> {
    /// Runs in one state, and gives the result to each other state that would have fared the same.
    pub(super) fn shared(
        &mut self,
        mut worlds: Vec<World>,
        mut run: impl FnMut(&mut Self, Vec<World>) -> Result<Outcome>,
    ) -> Result<Outcome> {
        if worlds.len() <= FEW_WORLDS {
            return run(self, worlds);
        }
        self.repeated(|this| {
            let mut outcome = Outcome::default();
            while !worlds.is_empty() {
                let (model, escaped) = (worlds.remove(0), this.escaped.len());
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
                let alike: Vec<_> = worlds
                    .extract_if(.., |world| may_share && is_alike(world, &model, &unread))
                    .collect();
                let (succeeded, failed) = (
                    carry(&alike, &unread, &result.succeeded),
                    carry(&alike, &unread, &result.failed),
                );
                outcome.add(result);
                outcome.add(Outcome { succeeded, failed });
                if alike.is_empty() && !worlds.is_empty() {
                    outcome.add(run(this, std::mem::take(&mut worlds))?);
                }
            }
            Ok(outcome)
        })
    }
}

type Unread<'a> = BTreeMap<&'a str, &'a Rc<Variable>>;

fn is_alike(world: &World, model: &World, unread: &Unread) -> bool {
    let mut pairs = world.variables.iter().zip(model.variables.iter());
    world.variables.len() == model.variables.len()
        && pairs.all(|((name, ours), theirs)| {
            name == theirs.0
                && (ours == theirs.1 || !ours.is_exported && unread.contains_key(name.as_str()))
        })
        && World { variables: model.variables.clone(), ..world.clone() } == *model
}

/// The model's `results`, with the values of the `alike` states wherever it has kept its own.
fn carry(alike: &[World], unread: &Unread, results: &[World]) -> Vec<World> {
    let has_kept = |result: &World, name: &str| result.variables.get(name) == Some(unread[name]);
    let mut keepers: Vec<_> = unread
        .keys()
        .filter_map(|name| results.iter().position(|result| has_kept(result, name)))
        .collect();
    keepers.sort_unstable();
    keepers.dedup();
    let carried = keepers.into_iter().flat_map(|keeper| {
        let result = &results[keeper];
        let kept: Vec<_> = unread.keys().filter(|name| has_kept(result, name)).collect();
        alike.iter().map(move |world| {
            let mut result = result.clone();
            kept.iter().for_each(|name| result.restore(name, world));
            result
        })
    });
    carried.collect()
}
