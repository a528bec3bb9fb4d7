//! A subcommand that git does not have is an alias, or a program of its own.

use super::command::GitCall;
use super::repository::required;
use crate::host::GitError;
use crate::programs::git_state::RepositoryChange;
use crate::programs::spec::meaning::Meaning;
use crate::programs::spec::role::Role;
use crate::shell::error::Result;
use crate::shell::stream::Stream;
use crate::shell::{Arg, Form, join};

impl GitCall<'_, '_> {
    pub fn alias(&mut self) -> Result<()> {
        let Some((name, args)) = self.parsed.rest.split_first() else { return Ok(()) };
        let Some(alias) = self.definition(name)? else {
            self.context.print(Stream::unknown());
            self.context.repository_change =
                self.context.repository_change.max(RepositoryChange::Moved);
            return self.apply_to(args, Role::Word);
        };
        if let Some(line) = alias.strip_prefix('!') {
            let words: Vec<_> = args.iter().map(|arg| arg.text.clone()).collect();
            let line = Arg::new(format!("{line} {}", join(&words)), Form::Expanded);
            let state = match &self.repository {
                Some(repository) => self.state.in_folder(&repository.root.to_string_lossy()),
                None => self.state.clone(),
            };
            return self.context.run_in_new_shell(&line, &state, Vec::new());
        }
        // Git stops at an alias with an open quote.
        let Some(words) = shlex::split(&alias) else { return Ok(()) };
        let mut command = vec![self.call.program.clone()];
        for flag in self.parsed.flags.iter().filter(|flag| flag.meaning().is_some()) {
            command.push(Arg { text: flag.name.clone(), ..name.clone() });
            command.extend(flag.value.clone());
        }
        // The alias's words stand where its name does, so that pathspecs can follow them.
        command.extend(words.into_iter().map(|text| Arg { text, ..name.clone() }));
        command.extend_from_slice(args);
        self.context.become_command(self.state, command)
    }

    fn definition(&self, name: &Arg) -> Result<Option<String>> {
        let key = format!("alias.{}", name.text);
        let settings = self.parsed.values(Meaning::Setting);
        let given =
            settings.filter_map(|setting| setting.text.strip_prefix(&key)?.strip_prefix('='));
        if let Some(alias) = given.last() {
            return Ok(Some(alias.to_owned()));
        }
        let Some(repository) = &self.repository else { return Ok(None) };
        match repository.ask("config", &["-z", "--get", &key], &[]) {
            // The key is not set, or is no valid key.
            Err(GitError::Failed(1)) => Ok(None),
            answer => Ok(Some(required(answer)?.concat())),
        }
    }
}
