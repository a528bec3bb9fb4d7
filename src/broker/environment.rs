//! Stand-ins for inherited variables.

use super::substitution::Substitution;
use super::value::Value;
use crate::secrets::Judging;

pub(super) fn substitute(variables: &[(String, String)]) -> Substitution {
    let judged =
        |(name, text): &(String, String)| Value::judged(name, text, Judging::NamesAndShapes);
    Substitution::new(None, &variables.iter().map(judged).collect::<Vec<_>>(), |_| None)
}

/// The variables that hold a secret, each with the value that programs get.
pub fn stand_ins_for(variables: &[(String, String)]) -> Vec<(String, String)> {
    let shown = variables.iter().zip(substitute(variables).shown);
    let changed = shown.filter(|((_, real), shown)| real != shown);
    changed.map(|((name, _), shown)| (name.clone(), shown)).collect()
}
