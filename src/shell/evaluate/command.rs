//! A simple command: its assignments, words and redirections, and then whatever it names.

use std::rc::Rc;

use brush_parser::ast::{self, CommandPrefixOrSuffixItem as Item};

use super::assignments::assigned_name;
use super::evaluator::Evaluator;
use super::merging::Endings;
use super::redirection::Reader;
use crate::shell::arguments::{Arg, Form};
use crate::shell::dialect::Dialect;
use crate::shell::error::{Error, Result};
use crate::shell::invocation::Destination;
use crate::shell::marks::{LIFTED, UNKNOWN};
use crate::shell::quoting::join;
use crate::shell::rewrite::Origin;
use crate::shell::state::ShellState;
use crate::shell::summary::SimpleCommand;
use crate::shell::syntax::{EXTENDED_TEST, Script, is_lifted};

/// Builtins whose arguments are assignments, and so are not split or globbed.
const DECLARATIONS: [&str; 7] =
    ["export", "local", "declare", "typeset", "readonly", "integer", "float"];

#[derive(Default)]
struct Parts<'a> {
    assignments: Vec<(&'a ast::Assignment, &'a ast::Word)>,
    words: Vec<&'a ast::Word>,
    /// The assignments among a declaration's arguments.
    declared: Vec<&'a ast::Assignment>,
    redirections: Vec<&'a ast::IoRedirect>,
}

impl<'a> Parts<'a> {
    fn of(command: &'a ast::SimpleCommand) -> Result<Self> {
        let mut parts = Self { words: command.word_or_name.iter().collect(), ..Self::default() };
        let prefix = command.prefix.iter().flat_map(|prefix| &prefix.0).map(|item| (item, true));
        for (item, is_prefix) in prefix
            .chain(command.suffix.iter().flat_map(|suffix| &suffix.0).map(|item| (item, false)))
        {
            match item {
                Item::IoRedirect(redirection) => parts.redirections.push(redirection),
                Item::AssignmentWord(assignment, word) if is_prefix => {
                    parts.assignments.push((assignment, word))
                }
                Item::AssignmentWord(assignment, _) if parts.declares() => {
                    parts.declared.push(assignment)
                }
                Item::AssignmentWord(_, word) | Item::Word(word) => parts.words.push(word),
                Item::ProcessSubstitution(..) => return Err(Error::Syntax("a space splits `<(`")),
            }
        }
        Ok(parts)
    }

    fn declares(&self) -> bool {
        self.words.first().is_some_and(|name| DECLARATIONS.contains(&name.value.as_str()))
    }
}

impl Evaluator<'_> {
    pub(super) fn simple_command(
        &mut self,
        script: &Rc<Script>,
        command: &ast::SimpleCommand,
        mut state: ShellState,
    ) -> Result<Endings> {
        let parts = Parts::of(command)?;
        if let Some((_, words)) =
            parts.words.split_first().filter(|(name, _)| name.value == EXTENDED_TEST)
        {
            return self.redirected(
                script,
                &parts.redirections,
                Reader::Group,
                state,
                |this, state| this.extended_test(script, words, state),
            );
        }
        let mut args = Vec::new();
        let loaded_before = state.loaded_files.len();
        let is_zsh = state.dialect == Dialect::Zsh;
        state.options.skips_globs =
            is_zsh && parts.words.first().is_some_and(|name| name.value == "noglob");
        for word in &parts.words {
            let destination = if is_loaded(word, &args) {
                Destination::Environment
            } else {
                Destination::Argument
            };
            self.substituting(destination, |this| {
                this.expand_word(script, word, &mut state, &mut args)
            })?;
        }
        state.options.skips_globs = false;
        // Zsh runs `cat` for redirections alone, so `< file` prints the file.
        if is_zsh && parts.words.is_empty() && parts.assignments.is_empty() {
            args.push(Arg::new("cat", Form::Literal));
        }
        self.note_command(|| {
            let declared = parts.declared.iter().map(|assignment| typed(&assignment.to_string()));
            SimpleCommand {
                assignments: parts.assignments.iter().map(|(_, word)| typed(&word.value)).collect(),
                typed: parts
                    .words
                    .iter()
                    .map(|word| typed(&word.value))
                    .chain(declared.clone())
                    .collect(),
                expanded: args.iter().map(|arg| arg.text.clone()).chain(declared).collect(),
            }
        });
        let before = state.clone();
        for (assignment, _) in &parts.assignments {
            self.assign(script, assignment, !args.is_empty(), &mut state)?;
        }
        let keeps_redirections = args.len() == 1 && args[0].text == "exec";
        let mut input_after = None;
        let program = args.first().map(|name| name.text.as_str());
        let reader = match program {
            None => Reader::Group,
            Some(_) if !parts.redirections.is_empty() && self.system.stores_input(&args) => {
                Reader::SecretStore
            }
            Some(program) => Reader::Program(program),
        };
        let mut endings =
            self.redirected(script, &parts.redirections, reader, state, |this, mut state| {
                if parts.declares() {
                    this.declare(script, &args, &parts.declared, &mut state)?;
                    return Ok(Endings::either(vec![state]));
                }
                if keeps_redirections {
                    input_after = Some(this.input.clone());
                }
                this.dispatch(&args, state)
            })?;
        self.input = input_after.unwrap_or_else(|| self.input.take());
        if program.is_some_and(|name| !keeps_variables(name))
            && before.loaded_files.len() > loaded_before
        {
            endings.change(|after| after.loaded_files.truncate(loaded_before));
        }
        if let Some(last) = args.last() {
            endings.change(|after| {
                if script.uses_last_argument {
                    after.set_value("_", &last.text)
                }
            });
            endings.change(|after| {
                parts
                    .assignments
                    .iter()
                    .for_each(|(assignment, _)| after.restore(assigned_name(assignment), &before))
            });
        }
        Ok(endings)
    }

    /// Runs an alias, a function, a builtin or a program.
    fn dispatch(&mut self, args: &[Arg], state: ShellState) -> Result<Endings> {
        let Some((name, rest)) = args.split_first() else {
            return Ok(Endings::either(vec![state]));
        };
        let texts = |args: &[Arg]| args.iter().map(|arg| arg.text.clone()).collect::<Vec<_>>();
        if let Some((alias, text)) = self.aliases.remove_entry(&name.text) {
            let endings = self.run_text(
                format!("{text} {}", join(&texts(rest))).into(),
                Origin::Computed,
                vec![state.clone()],
            );
            self.aliases.insert(alias, text);
            // Only an interactive shell is sure to use it.
            endings?;
        }
        match state.functions.get(&name.text).cloned() {
            Some(function) => self.call(&name.text, &function, Some(texts(args)), state),
            None => self.builtin_or_program(args, state),
        }
    }

    pub(super) fn builtin_or_program(
        &mut self,
        args: &[Arg],
        state: ShellState,
    ) -> Result<Endings> {
        if let Some(endings) = self.builtin(args, &state)? {
            return Ok(endings);
        }
        let succeeds = self.run_program(args, &state)?;
        Ok(Endings::by_answer(succeeds, state))
    }
}

/// Whether a builtin makes variables of its arguments in the shell itself.
fn keeps_variables(name: &str) -> bool {
    DECLARATIONS.contains(&name) || matches!(name, "eval" | "source" | ".")
}

/// Whether a word is nothing but a substitution whose output becomes variables, given the
/// arguments before it.
fn is_loaded(word: &ast::Word, before: &[Arg]) -> bool {
    let mut names = before.iter().rev().map(|arg| arg.text.as_str());
    let taker = names.find(|text| !text.starts_with('-') && !text.contains('='));
    let takes_variables = |name: &str| {
        name == "env" || name.ends_with("/env") || keeps_variables(name) && before[0].text == name
    };
    is_lifted(word.value.trim_matches('"')) && taker.is_some_and(takes_variables)
}

/// A word without its quotes, and with its substitutions as unknown text.
fn typed(word: &str) -> String {
    let mut parts = word.split(LIFTED);
    let start = parts.next().unwrap_or_default().to_owned();
    let word = parts.fold(start, |text, part| {
        format!(
            "{}{UNKNOWN}{}",
            text.trim_end_matches("$("),
            part.split_once(')').map_or("", |(_, rest)| rest)
        )
    });
    brush_parser::unquote_str(&word)
}
