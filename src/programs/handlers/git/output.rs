//! What git prints that may become a file name or a revision further on.

use super::command::GitCall;
use super::command::known_texts;
use crate::programs::spec::handler::GitCommand::*;
use crate::programs::spec::meaning::Meaning;
use crate::programs::spec::parse::Flag;
use crate::shell::error::Result;
use crate::shell::stream::Stream;
use crate::shell::{Arg, marks};

impl GitCall<'_, '_> {
    pub fn print_names(&mut self) {
        let output = if self.context.is_captured() { self.output() } else { None };
        self.context.print(output.unwrap_or_else(Stream::unknown));
    }

    fn output(&mut self) -> Option<Stream> {
        let (repository, parsed) = (self.repository.clone()?, self.parsed);
        let operands = known_texts(&parsed.operands);
        if parsed.has(Meaning::TopLevel) {
            return Some(Stream::known(format!("{}\n", repository.root.display())));
        }
        // `HEAD:path` names its blob as well as the blob's id would.
        if self.command == RevParse && operands.iter().any(|operand| operand.contains(':')) {
            return Some(Stream::known(operands.join("\n")));
        }
        let arguments = [self.listing_options()?, operands].concat();
        let (subcommand, is_search) = (*parsed.subcommands.first()?, self.command == Grep);
        let subcommand = if self.command == Diff { "diff" } else { subcommand };
        let separator = if parsed.has(Meaning::NullOutput) { "\0" } else { "\n" };
        Some(self.context.later(move |policy| -> Result<String> {
            let Ok(mut names) = repository.ask(subcommand, &[], &arguments) else {
                return Ok(marks::unknown() + separator);
            };
            // The search itself is narrowed, and so will not list them.
            if is_search {
                let protection =
                    |name: &String| policy.protection(&repository.cwd.join(name), false);
                names.retain(|name| !protection(name).is_ok_and(|found| found.is_unreadable()));
            }
            Ok(names.into_iter().map(|name| name + separator).collect())
        }))
    }

    /// The options with which git prints now what the command will. `None` if there are none.
    fn listing_options(&self) -> Option<Vec<String>> {
        let parsed = self.parsed;
        let given = |meaning| parsed.own_flags().filter(move |flag| flag.means(meaning));
        let mut options: Vec<_> = given(Meaning::Forwarded).map(Flag::spelled).collect();
        let is_understood = parsed.own_flags().all(|flag| flag.meaning().is_some())
            && self.args().iter().all(Arg::is_known)
            && !self.has_changed();
        let added: &[&str] = match self.command {
            RevParse | NameRevision if is_understood => &[],
            Branch if is_understood && parsed.has(Meaning::CurrentBranch) => &["--show-current"],
            LsFiles | LsTree => &["-z"],
            CheckIgnore => &[],
            Diff if parsed.has(Meaning::ChangedNames) => {
                options.extend(given(Meaning::Staged).map(Flag::spelled));
                &["--name-only", "-z", "--no-relative"]
            }
            Status if parsed.has(Meaning::Short) => {
                options.extend(given(Meaning::Short).map(Flag::spelled));
                &[]
            }
            Grep if parsed.has(Meaning::ListMatching) && !parsed.lacks_first_operand() => {
                options.extend(given(Meaning::Untracked).map(Flag::spelled));
                &["-lz", "-e"]
            }
            _ => return None,
        };
        options.extend(added.iter().map(|option| (*option).to_owned()));
        Some(options)
    }
}
