//! A simple command: its assignments, words and redirections, and then whatever it names.

use std::rc::Rc;

use brush_parser::ast::{self, CommandPrefixOrSuffixItem as Item};

use super::Evaluator;
use super::assignments::assigned_name;
use super::world::{Outcome, World};
use crate::shell::access::{Access, Effect, SimpleCommand};
use crate::shell::arguments::{Arg, Form, is_listed};
use crate::shell::error::{Error, Result};
use crate::shell::marks::{LIFTED, UNKNOWN};
use crate::shell::rewrite::Origin;
use crate::shell::syntax::{EXTENDED_TEST, Script};
use crate::shell::{join, programs};

/// Builtins whose arguments are assignments, and so are not split or globbed.
const DECLARATIONS: &str = "export local declare typeset readonly";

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
        self.words.first().is_some_and(|name| is_listed(DECLARATIONS, &name.value))
    }
}

impl Evaluator<'_> {
    pub(super) fn simple_command(
        &mut self,
        script: &Rc<Script>,
        command: &ast::SimpleCommand,
        mut world: World,
    ) -> Result<Outcome> {
        let parts = Parts::of(command)?;
        if let Some((_, words)) =
            parts.words.split_first().filter(|(name, _)| name.value == EXTENDED_TEST)
        {
            return self.redirected(script, &parts.redirections, world, |this, world| {
                this.extended_test(script, words, world)
            });
        }
        let mut args = Vec::new();
        for word in &parts.words {
            self.expand_word(script, word, &mut world, &mut args)?;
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
        let before = world.clone();
        for (assignment, _) in &parts.assignments {
            self.assign(script, assignment, !args.is_empty(), &mut world)?;
        }
        let accesses_before = self.analysis.accesses.len();
        let keeps_redirections = args.len() == 1 && args[0].text == "exec";
        let mut input_after = None;
        let mut outcome =
            self.redirected(script, &parts.redirections, world, |this, mut world| {
                if parts.declares() {
                    this.declare(script, &args, &parts.declared, &mut world)?;
                    return Ok(Outcome::either(vec![world]));
                }
                input_after = keeps_redirections.then(|| this.input.clone());
                this.dispatch(&args, world)
            })?;
        self.input = input_after.unwrap_or_else(|| self.input.take());
        if let Some(last) = args.last() {
            self.suggest_for_sourced_files(accesses_before, &args);
            outcome.change(|after| {
                if script.uses_last_argument {
                    after.set_value("_", &last.text)
                }
            });
            outcome.change(|after| {
                parts
                    .assignments
                    .iter()
                    .for_each(|(assignment, _)| after.restore(assigned_name(assignment), &before))
            });
        }
        Ok(outcome)
    }

    /// A refusal of `source .env && CMD` offers `readignore exec` with that command.
    fn suggest_for_sourced_files(&mut self, accesses_before: usize, args: &[Arg]) {
        if let Some(Access::Path(_, Effect::Source(next @ None))) =
            self.analysis.accesses[..accesses_before].last_mut()
            && !is_listed("set cd source . echo printf env printenv", &args[0].text)
            && args.iter().all(|arg| arg.form == Form::Literal)
        {
            *next = Some(join(&args.iter().map(|arg| arg.text.clone()).collect::<Vec<_>>()));
        }
    }

    /// Runs an alias, a function, a builtin or a program.
    fn dispatch(&mut self, args: &[Arg], world: World) -> Result<Outcome> {
        let Some((name, rest)) = args.split_first() else {
            return Ok(Outcome::either(vec![world]));
        };
        let texts = |args: &[Arg]| args.iter().map(|arg| arg.text.clone()).collect::<Vec<_>>();
        if let Some((alias, text)) = self.aliases.remove_entry(&name.text) {
            let outcome = self.run_text(
                format!("{text} {}", join(&texts(rest))).into(),
                Origin::Computed,
                vec![world.clone()],
            );
            self.aliases.insert(alias, text);
            // Only an interactive shell is sure to use it.
            outcome?;
        }
        match world.functions.get(&name.text).cloned() {
            Some(function) => self.call(&name.text, &function, Some(texts(args)), world),
            None => self.builtin_or_program(args, world),
        }
    }

    pub(super) fn builtin_or_program(&mut self, args: &[Arg], world: World) -> Result<Outcome> {
        if let Some(outcome) = self.builtin(args, &world)? {
            return Ok(outcome);
        }
        programs::run(self, &world, args)?;
        Ok(Outcome::either(vec![world]))
    }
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
