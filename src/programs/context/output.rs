//! What the program at hand prints, and where that goes.

use super::Context;
use crate::policy::Policy;
use crate::programs::access::Exposure;
use crate::programs::exposure::{Watch, reaches_model};
use crate::programs::loading::is_load;
use crate::shell::error::Result;
use crate::shell::invocation::{Destination, Step};
use crate::shell::state::ShellState;
use crate::shell::stream::Stream;

/// `cat build.log | grep error` is a search, which `[hide]` never refuses.
const SEARCH_PROGRAMS: [&str; 4] = ["grep", "egrep", "rg", "wc"];

impl<'a> Context<'a> {
    /// Whether the output may become file names or commands.
    pub fn is_captured(&self) -> bool {
        !matches!(self.output, Destination::Model | Destination::Nowhere)
    }

    /// Whether the output goes to a file, a variable or a search, and not to the model as it is.
    pub fn is_consumed(&self) -> bool {
        *self.output.end() != Destination::Model
            || self.output.stages().flatten().any(|program| SEARCH_PROGRAMS.contains(&program))
    }

    /// Whether the output goes to a program that keeps it as a secret, and nowhere else.
    pub fn is_stored(&self) -> bool {
        *self.output.end() == Destination::SecretStore && is_load(&self.output)
    }

    /// Whether the output would reach the model as it is.
    pub fn is_exposed(&self, state: &ShellState) -> bool {
        self.watch.is_some() && reaches_model(&self.output, state)
    }

    pub fn expose(&mut self, exposure: Exposure) {
        if let Some(watch) = &mut self.watch {
            watch.found.get_or_insert(exposure);
        }
    }

    /// Whether any text in the command may stand for a credential.
    pub fn has_credentials(&self) -> bool {
        self.credential.is_some() || self.watch.as_ref().is_some_and(Watch::has_secret_variables)
    }

    pub fn print(&mut self, stream: Stream) {
        self.steps.push(Step::Print(stream));
    }

    pub fn print_line(&mut self, line: &str) {
        self.print(Stream::known(format!("{line}\n")));
    }

    /// Prints text that is worked out only if something uses it.
    pub fn print_later(&mut self, produce: impl Fn(&Policy) -> Result<String> + 'a) {
        let stream = self.later(produce);
        self.print(stream);
    }

    pub fn later(&mut self, produce: impl Fn(&Policy) -> Result<String> + 'a) -> Stream {
        self.deferred.push(Box::new(produce));
        Stream::Deferred(self.deferred.len() - 1)
    }

    /// The program at hand prints its variables.
    pub fn print_environment(&mut self, state: &ShellState) {
        self.reveal_environment(state);
        if state.holds_credential(true) {
            self.print(Stream::credential());
        }
    }
}
