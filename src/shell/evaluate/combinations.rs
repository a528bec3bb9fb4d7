//! Brings back the combinations of values that merging dropped, where a word puts them together.

use std::collections::BTreeSet;
use std::path::Path;
use std::rc::Rc;

use brush_parser::ast::Pipeline;

use crate::shell::error::{Error, Result};
use crate::shell::state::{ShellState, Variable};
use crate::shell::syntax::Script;

const MOST_COMBINATIONS: usize = 20_000;

/// One thing in which states differ.
enum Choice<'a> {
    Folder(Option<Rc<Path>>),
    Variable(&'a str, Rc<Variable>),
}

/// Adds states until each word of the pipeline has been given every mix of its variables' values
/// and of working folders.
pub fn complete(script: &Script, pipeline: &Pipeline, states: &mut Vec<ShellState>) -> Result<()> {
    let Some(model) = states.iter().find(|state| state.lacks_combinations).cloned() else {
        return Ok(());
    };
    let text = text_of(script, pipeline, &model);
    let groups: BTreeSet<_> = text
        .split_whitespace()
        .filter(|word| !is_accumulation(word))
        .map(names_in)
        .filter(|names| !names.is_empty())
        .collect();
    let folders = distinct(states.iter().map(|state| state.cwd.clone()), |cwd| cwd.clone());
    let known = states.len();
    for names in groups.iter().filter(|names| names.len() > 1 || folders.len() > 1) {
        let mut dimensions = vec![folders.iter().cloned().map(Choice::Folder).collect::<Vec<_>>()];
        for name in names {
            let values =
                states[..known].iter().filter_map(|state| state.variables.get(*name).cloned());
            let values = distinct(values, |variable| variable.items.clone());
            dimensions
                .push(values.into_iter().map(|value| Choice::Variable(name, value)).collect());
        }
        if dimensions.iter().filter(|choices| choices.len() > 1).count() > 1 {
            dimensions.retain(|choices| !choices.is_empty());
            states.extend(product(&model, &dimensions)?);
        }
    }
    Ok(())
}

/// With its substitutions, and the functions that it may call.
fn text_of(script: &Script, pipeline: &Pipeline, state: &ShellState) -> String {
    let own = pipeline.to_string();
    let mut parts = vec![script.substitutions_in(&own).join(" ")];
    let called = state.functions.iter().filter(|(name, _)| own.contains(name.as_str()));
    parts.extend(called.map(|(_, function)| function.0.0.to_string()));
    parts.push(own);
    parts.join(" ")
}

/// As in `log=$log$line`, whose combinations would grow with each turn of a loop.
fn is_accumulation(word: &str) -> bool {
    word.split_once('=')
        .is_some_and(|(name, value)| name.ends_with('+') || names_in(value).contains(name))
}

fn names_in(word: &str) -> BTreeSet<&str> {
    let names = word.split('$').skip(1).filter_map(|rest| {
        rest.trim_start_matches('{').split(|c: char| !c.is_alphanumeric() && c != '_').next()
    });
    names.filter(|name| !name.is_empty()).collect()
}

fn distinct<T, K: Ord>(values: impl Iterator<Item = T>, key: impl Fn(&T) -> K) -> Vec<T> {
    let mut seen = BTreeSet::new();
    values.filter(|value| seen.insert(key(value))).collect()
}

fn product(model: &ShellState, dimensions: &[Vec<Choice>]) -> Result<Vec<ShellState>> {
    let mut states = vec![model.clone()];
    for choices in dimensions {
        if states.len() * choices.len() > MOST_COMBINATIONS {
            return Err(Error::TooMany("combinations of values"));
        }
        states = states
            .iter()
            .flat_map(|state| choices.iter().map(|choice| choice.applied_to(state)))
            .collect();
    }
    Ok(states)
}

impl Choice<'_> {
    fn applied_to(&self, state: &ShellState) -> ShellState {
        let mut state = state.clone();
        match self {
            Self::Folder(cwd) => state.cwd.clone_from(cwd),
            Self::Variable(name, value) => {
                Rc::make_mut(&mut state.variables).insert((*name).to_owned(), value.clone());
            }
        }
        state
    }
}
