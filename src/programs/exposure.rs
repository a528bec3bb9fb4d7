//! What a command would show that only the mask can hide, for the agents that have none.

use super::access::Exposure;
use crate::secrets::{Judging, is_variable, judge_value};
use crate::shell::invocation::Destination;
use crate::shell::{ShellState, marks};

/// readignore sets it for the commands whose output it masks.
const MASKED_VARIABLE: &str = "READIGNORE_WRAPPED";

/// The state of the search for an [`Exposure`].
#[derive(Default)]
pub struct Watch {
    secret_variables: Vec<(String, String)>,
    pub found: Option<Exposure>,
}

pub fn is_secret(name: &str, value: &str) -> bool {
    judge_value(name, value, Judging::NamesAndShapes).holds_secret()
}

impl Watch {
    /// Makes each secret variable a credential, which the shell then follows.
    pub fn start(state: &mut ShellState) -> Self {
        let text = |text: std::ffi::OsString| text.to_string_lossy().into_owned();
        let variables = std::env::vars_os().map(|(name, value)| (text(name), text(value)));
        let secret_variables: Vec<_> = variables.filter(|(name, it)| is_secret(name, it)).collect();
        for (name, _) in &secret_variables {
            state.export(name, marks::CREDENTIAL);
        }
        Self { secret_variables, found: None }
    }

    pub fn has_secret_variables(&self) -> bool {
        !self.secret_variables.is_empty()
    }

    /// Whether inline code that reads variables and prints is likely to print a secret one. A
    /// script uses its secrets, and a line that names other variables is after those.
    pub fn is_point_of(&self, code: &str) -> bool {
        let words = code.split(|c: char| !c.is_alphanumeric() && c != '_');
        let is_name = |word: &&str| {
            is_variable(word) && !matches!(*word, "ENV" | "ENVIRON" | "_ENV" | "JSON")
        };
        let names: Vec<_> = words.filter(is_name).collect();
        let names_secret = self.secret_variables.iter().any(|(name, _)| names.contains(&&**name));
        !code.trim().contains('\n') && (names.is_empty() || names_secret)
    }

    /// Changes the state to that of a command under readignore's own mask.
    pub fn enter_mask(&self, state: &mut ShellState) {
        self.secret_variables.iter().for_each(|(name, value)| state.export(name, value));
        state.export(MASKED_VARIABLE, "1");
    }
}

/// Whether what a program prints would reach the model with no mask of readignore's own.
pub fn reaches_model(output: &Destination, state: &ShellState) -> bool {
    *output.end() == Destination::Model && state.value(MASKED_VARIABLE).is_none()
}
