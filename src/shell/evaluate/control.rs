//! Lists, groups and conditionals.

use std::rc::Rc;

use brush_parser::ast::{self, AndOr, Command, CompoundCommand, CompoundList, CompoundListItem};

use super::evaluator::Evaluator;
use super::merging::{Endings, merge};
use super::redirection::Reader;
use crate::shell::error::{Error, Result};
use crate::shell::state::{Function, ShellState};
use crate::shell::syntax::Script;
use crate::shell::{glob, marks};

impl Evaluator<'_> {
    pub(super) fn sequence<'i>(
        &mut self,
        script: &Rc<Script>,
        items: impl IntoIterator<Item = &'i CompoundListItem>,
        states: Vec<ShellState>,
    ) -> Result<Endings> {
        let mut endings = Endings::either(states.clone());
        let mut last_reached = states;
        for CompoundListItem(list, separator) in items {
            let states = endings.states()?;
            if !states.is_empty() {
                last_reached.clone_from(&states);
            }
            endings = self.branch(states, &last_reached, |this, states| match separator {
                ast::SeparatorOperator::Sequence => this.and_or(script, list, states),
                ast::SeparatorOperator::Async => {
                    this.subshell(states, |this, states| this.and_or(script, list, states))
                }
            })?;
        }
        Ok(endings)
    }

    pub(super) fn list(
        &mut self,
        script: &Rc<Script>,
        list: &CompoundList,
        states: Vec<ShellState>,
    ) -> Result<Endings> {
        self.sequence(script, &list.0, states)
    }

    /// A branch that no state takes is still looked at, from where the command `stood`, but not
    /// with the very values that rule it out.
    pub(super) fn branch(
        &mut self,
        taking: Vec<ShellState>,
        stood: &[ShellState],
        run: impl FnOnce(&mut Self, Vec<ShellState>) -> Result<Endings>,
    ) -> Result<Endings> {
        if !taking.is_empty() {
            return run(self, merge(taking)?);
        }
        let escaped = self.escaped.len();
        let vague = merge(stood.iter().map(ShellState::vague))?;
        let destination = self.output.destination.clone();
        let was_ruled_out = self.system.set_ruled_out(true);
        let result = self.repeated(|this| this.capture(destination, |this| run(this, vague)));
        self.system.set_ruled_out(was_ruled_out);
        result?;
        self.escaped.truncate(escaped);
        Ok(Endings::default())
    }

    pub(super) fn subshell(
        &mut self,
        states: Vec<ShellState>,
        run: impl FnOnce(&mut Self, Vec<ShellState>) -> Result<Endings>,
    ) -> Result<Endings> {
        let escaped = self.escaped.len();
        run(self, states.clone())?;
        self.escaped.truncate(escaped);
        Ok(Endings::either(states))
    }

    fn and_or(
        &mut self,
        script: &Rc<Script>,
        list: &ast::AndOrList,
        states: Vec<ShellState>,
    ) -> Result<Endings> {
        let mut endings = self.pipeline(script, &list.first, states.clone())?;
        for next in &list.additional {
            let (taking, others, pipeline) = match next {
                AndOr::And(pipeline) => {
                    (std::mem::take(&mut endings.succeeded), &endings.failed, pipeline)
                }
                AndOr::Or(pipeline) => {
                    (std::mem::take(&mut endings.failed), &endings.succeeded, pipeline)
                }
            };
            let stood = if others.is_empty() { &states } else { others };
            let after =
                self.branch(taking, stood, |this, states| this.pipeline(script, pipeline, states))?;
            endings.add(after);
            endings =
                Endings { succeeded: merge(endings.succeeded)?, failed: merge(endings.failed)? };
        }
        Ok(endings)
    }

    pub(super) fn command(
        &mut self,
        script: &Rc<Script>,
        command: &Command,
        mut states: Vec<ShellState>,
    ) -> Result<Endings> {
        match command {
            Command::Simple(simple) => {
                self.in_each(states, |this, state| this.simple_command(script, simple, state))
            }
            Command::Compound(compound, redirections) => {
                self.redirected_compound(script, compound, redirections.as_ref(), states)
            }
            Command::Function(definition) => {
                let name = &definition.fname.value;
                let function = Function(Rc::new((definition.body.clone(), script.clone())));
                for state in &mut states {
                    Rc::make_mut(&mut state.functions).insert(name.clone(), function.clone());
                }
                // The agent's shell may live on, and a later command may call it.
                let later = ShellState { positional: None, ..states[0].clone() };
                self.branch(Vec::new(), &[later], |this, mut states| {
                    this.call(name, &function, None, states.remove(0))
                })?;
                Ok(Endings::either(states))
            }
            // The tokenizer has turned `[[ ]]` into a simple command.
            Command::ExtendedTest(..) => Err(Error::Syntax("a `[[` is out of place")),
        }
    }

    fn in_each(
        &mut self,
        states: Vec<ShellState>,
        mut run: impl FnMut(&mut Self, ShellState) -> Result<Endings>,
    ) -> Result<Endings> {
        let before = self.is_repeated;
        self.is_repeated |= states.len() > 1;
        let mut endings = Endings::default();
        for state in states {
            endings.add(self.nested(|this| run(this, state))?);
        }
        self.is_repeated = before;
        Ok(endings)
    }

    pub(super) fn redirected_compound(
        &mut self,
        script: &Rc<Script>,
        compound: &CompoundCommand,
        redirections: Option<&ast::RedirectList>,
        states: Vec<ShellState>,
    ) -> Result<Endings> {
        let Some(ast::RedirectList(redirections)) = redirections else {
            return self.nested(|this| this.compound(script, compound, states));
        };
        let redirections: Vec<_> = redirections.iter().collect();
        let reader = if exports_lines(compound) { Reader::Exports } else { Reader::Group };
        self.in_each(states, |this, state| {
            this.redirected(script, &redirections, reader, state, |this, state| {
                this.compound(script, compound, vec![state])
            })
        })
    }

    fn compound(
        &mut self,
        script: &Rc<Script>,
        compound: &CompoundCommand,
        states: Vec<ShellState>,
    ) -> Result<Endings> {
        match compound {
            CompoundCommand::BraceGroup(group) => self.list(script, &group.list, states),
            CompoundCommand::Subshell(group) => {
                self.subshell(states, |this, states| this.list(script, &group.list, states))
            }
            CompoundCommand::Coprocess(process) => {
                self.subshell(states, |this, states| this.command(script, &process.body, states))
            }
            CompoundCommand::IfClause(clause) => self.conditional(script, clause, states),
            CompoundCommand::CaseClause(clause) => {
                self.in_each(states, |this, state| this.case(script, clause, state))
            }
            CompoundCommand::ForClause(clause) => {
                self.in_each(states, |this, state| this.for_loop(script, clause, state))
            }
            CompoundCommand::WhileClause(clause) => {
                self.looping(|this| this.while_loop(script, clause, false, states))
            }
            CompoundCommand::UntilClause(clause) => {
                self.looping(|this| this.while_loop(script, clause, true, states))
            }
            // The tokenizer has lifted real arithmetic out.
            CompoundCommand::Arithmetic(_) | CompoundCommand::ArithmeticForClause(_) => {
                Err(Error::Syntax("a `((` is out of place"))
            }
        }
    }

    fn conditional(
        &mut self,
        script: &Rc<Script>,
        clause: &ast::IfClauseCommand,
        states: Vec<ShellState>,
    ) -> Result<Endings> {
        let others =
            clause.elses.iter().flatten().map(|other| (other.condition.as_ref(), &other.body));
        let (mut endings, mut remaining) = (Endings::default(), states.clone());
        for (condition, body) in [(Some(&clause.condition), &clause.then)].into_iter().chain(others)
        {
            let tested = match condition {
                Some(condition) => self.branch(remaining, &states, |this, states| {
                    this.list(script, condition, states)
                })?,
                None => Endings { succeeded: remaining, failed: Vec::new() },
            };
            endings.add(self.branch(tested.succeeded, &states, |this, states| {
                this.list(script, body, states)
            })?);
            remaining = tested.failed;
        }
        endings.succeeded.extend(remaining);
        Ok(endings)
    }

    /// Where the subject is known, only a branch that it may match takes its variables along.
    fn case(
        &mut self,
        script: &Rc<Script>,
        clause: &ast::CaseClauseCommand,
        mut state: ShellState,
    ) -> Result<Endings> {
        let subject = self.expand_text(script, &clause.value.value, &mut state)?.text;
        let (mut endings, mut is_open, mut falling) = (Endings::default(), true, Vec::new());
        for item in &clause.cases {
            let mut taking = std::mem::take(&mut falling);
            for pattern in &item.patterns {
                let pattern = self.expand_pattern(script, &pattern.value, &mut state)?;
                let is_known = !marks::has_marks(&subject)
                    && !marks::has_marks(&pattern)
                    && subject.len() < 4096;
                if is_open && (!is_known || glob::matches(&pattern, &subject, false)) {
                    taking.push(state.clone());
                    is_open =
                        !is_known || !matches!(item.post_action, ast::CaseItemPostAction::ExitCase);
                }
            }
            let body = item.cmd.iter().flat_map(|list| &list.0);
            let after = self.branch(taking, std::slice::from_ref(&state), |this, states| {
                this.sequence(script, body, states)
            })?;
            if matches!(
                item.post_action,
                ast::CaseItemPostAction::UnconditionallyExecuteNextCaseItem
            ) {
                falling = after.clone().states()?;
            }
            endings.add(after);
        }
        if is_open {
            endings.succeeded.push(state);
        }
        Ok(endings)
    }
}

/// Whether it has the form `while read ...; do ... export ...; done`.
fn exports_lines(compound: &CompoundCommand) -> bool {
    let CompoundCommand::WhileClause(ast::WhileOrUntilClauseCommand(condition, body, _)) = compound
    else {
        return false;
    };
    let has_word = |text: String, wanted: &str| text.split_whitespace().any(|word| word == wanted);
    has_word(condition.to_string(), "read") && has_word(body.to_string(), "export")
}
