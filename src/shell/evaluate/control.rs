//! Lists, pipelines and conditionals.

use std::rc::Rc;

use brush_parser::ast::{self, AndOr, Command, CompoundCommand, CompoundList, CompoundListItem};

use super::world::{Function, Outcome, World, merge};
use super::{Evaluator, Input};
use crate::shell::arguments::is_listed;
use crate::shell::error::{Error, Result};
use crate::shell::stream::Stream;
use crate::shell::syntax::Script;
use crate::shell::{glob, marks};

impl Evaluator<'_> {
    pub(super) fn sequence<'i>(
        &mut self,
        script: &Rc<Script>,
        items: impl IntoIterator<Item = &'i CompoundListItem>,
        worlds: Vec<World>,
    ) -> Result<Outcome> {
        let mut outcome = Outcome::either(worlds.clone());
        let mut last_reached = worlds;
        for CompoundListItem(list, separator) in items {
            let worlds = outcome.worlds()?;
            if !worlds.is_empty() {
                last_reached.clone_from(&worlds);
            }
            outcome = self.branch(worlds, &last_reached, |this, worlds| match separator {
                ast::SeparatorOperator::Sequence => this.and_or(script, list, worlds),
                ast::SeparatorOperator::Async => {
                    this.subshell(worlds, |this, worlds| this.and_or(script, list, worlds))
                }
            })?;
        }
        Ok(outcome)
    }

    pub(super) fn list(
        &mut self,
        script: &Rc<Script>,
        list: &CompoundList,
        worlds: Vec<World>,
    ) -> Result<Outcome> {
        self.sequence(script, &list.0, worlds)
    }

    /// A branch that no world takes is still looked at, from where the command `stood`, but not
    /// with the very values that rule it out.
    pub(super) fn branch(
        &mut self,
        taking: Vec<World>,
        stood: &[World],
        run: impl FnOnce(&mut Self, Vec<World>) -> Result<Outcome>,
    ) -> Result<Outcome> {
        if !taking.is_empty() {
            return run(self, merge(taking)?);
        }
        let (escaped, accesses) = (self.escaped.len(), self.analysis.accesses.len());
        let vague = merge(stood.iter().map(World::vague))?;
        self.repeated(|this| this.capture(|this| run(this, vague)))?;
        self.forget_writes_of_present_files(accesses);
        self.escaped.truncate(escaped);
        Ok(Outcome::default())
    }

    pub(super) fn subshell(
        &mut self,
        worlds: Vec<World>,
        run: impl FnOnce(&mut Self, Vec<World>) -> Result<Outcome>,
    ) -> Result<Outcome> {
        let escaped = self.escaped.len();
        run(self, worlds.clone())?;
        self.escaped.truncate(escaped);
        Ok(Outcome::either(worlds))
    }

    fn and_or(
        &mut self,
        script: &Rc<Script>,
        list: &ast::AndOrList,
        worlds: Vec<World>,
    ) -> Result<Outcome> {
        let mut outcome = self.pipeline(script, &list.first, worlds.clone())?;
        for next in &list.additional {
            let (taking, others, pipeline) = match next {
                AndOr::And(pipeline) => {
                    (std::mem::take(&mut outcome.succeeded), &outcome.failed, pipeline)
                }
                AndOr::Or(pipeline) => {
                    (std::mem::take(&mut outcome.failed), &outcome.succeeded, pipeline)
                }
            };
            let stood = if others.is_empty() { &worlds } else { others };
            let after =
                self.branch(taking, stood, |this, worlds| this.pipeline(script, pipeline, worlds))?;
            outcome.add(after);
            outcome =
                Outcome { succeeded: merge(outcome.succeeded)?, failed: merge(outcome.failed)? };
        }
        Ok(outcome)
    }

    fn pipeline(
        &mut self,
        script: &Rc<Script>,
        pipeline: &ast::Pipeline,
        worlds: Vec<World>,
    ) -> Result<Outcome> {
        let outcome =
            self.shared(worlds, |this, worlds| this.stages(script, &pipeline.seq, worlds))?;
        Ok(if pipeline.bang {
            Outcome { succeeded: outcome.failed, failed: outcome.succeeded }
        } else {
            outcome
        })
    }

    fn stages(
        &mut self,
        script: &Rc<Script>,
        stages: &[Command],
        worlds: Vec<World>,
    ) -> Result<Outcome> {
        Ok(match stages {
            [] => Outcome::either(worlds),
            [only] => self.command(script, only, worlds)?,
            [first, middle @ .., last] => {
                let stage = |this: &mut Self, command, worlds| {
                    this.subshell(worlds, |this, worlds| this.command(script, command, worlds))
                };
                let start = |this: &mut Self| stage(this, first, worlds.clone());
                let (_, mut piped) = if stages[1..].iter().any(is_search) {
                    self.consumed(start)?
                } else {
                    self.capture(start)?
                };
                let fresh: Vec<_> =
                    worlds.iter().map(|world| World { input_offset: 0, ..world.clone() }).collect();
                for (count, command) in middle.iter().enumerate() {
                    // Deferred text nests one level a stage.
                    if count % 64 == 63 {
                        piped = Stream::Known(piped.text(self.policy)?);
                    }
                    (_, piped) = self.with_input(Some(piped.into()), |this| {
                        this.capture(|this| stage(this, command, fresh.clone()))
                    })?;
                }
                self.with_input(Some(Input::from(piped)), |this| stage(this, last, fresh))?;
                Outcome::either(worlds)
            }
        })
    }

    fn command(
        &mut self,
        script: &Rc<Script>,
        command: &Command,
        mut worlds: Vec<World>,
    ) -> Result<Outcome> {
        match command {
            Command::Simple(simple) => {
                self.in_each(worlds, |this, world| this.simple_command(script, simple, world))
            }
            Command::Compound(compound, redirections) => {
                self.redirected_compound(script, compound, redirections.as_ref(), worlds)
            }
            Command::Function(definition) => {
                let name = &definition.fname.value;
                let function = Function(Rc::new((definition.body.clone(), script.clone())));
                for world in &mut worlds {
                    Rc::make_mut(&mut world.functions).insert(name.clone(), function.clone());
                }
                // The agent's shell may live on, and a later command may call it.
                let later = World { positional: None, ..worlds[0].clone() };
                self.branch(Vec::new(), &[later], |this, mut worlds| {
                    this.call(name, &function, None, worlds.remove(0))
                })?;
                Ok(Outcome::either(worlds))
            }
            // The tokenizer has turned `[[ ]]` into a simple command.
            Command::ExtendedTest(..) => Err(Error::Syntax("a `[[` is out of place")),
        }
    }

    fn in_each(
        &mut self,
        worlds: Vec<World>,
        mut run: impl FnMut(&mut Self, World) -> Result<Outcome>,
    ) -> Result<Outcome> {
        let before = self.is_repeated;
        self.is_repeated |= worlds.len() > 1;
        let mut outcome = Outcome::default();
        for world in worlds {
            outcome.add(self.nested(|this| run(this, world))?);
        }
        self.is_repeated = before;
        Ok(outcome)
    }

    pub(super) fn redirected_compound(
        &mut self,
        script: &Rc<Script>,
        compound: &CompoundCommand,
        redirections: Option<&ast::RedirectList>,
        worlds: Vec<World>,
    ) -> Result<Outcome> {
        let Some(ast::RedirectList(redirections)) = redirections else {
            return self.nested(|this| this.compound(script, compound, worlds));
        };
        let redirections: Vec<_> = redirections.iter().collect();
        self.in_each(worlds, |this, world| {
            this.redirected(script, &redirections, world, |this, world| {
                this.compound(script, compound, vec![world])
            })
        })
    }

    fn compound(
        &mut self,
        script: &Rc<Script>,
        compound: &CompoundCommand,
        worlds: Vec<World>,
    ) -> Result<Outcome> {
        match compound {
            CompoundCommand::BraceGroup(group) => self.list(script, &group.list, worlds),
            CompoundCommand::Subshell(group) => {
                self.subshell(worlds, |this, worlds| this.list(script, &group.list, worlds))
            }
            CompoundCommand::Coprocess(process) => {
                self.subshell(worlds, |this, worlds| this.command(script, &process.body, worlds))
            }
            CompoundCommand::IfClause(clause) => self.conditional(script, clause, worlds),
            CompoundCommand::CaseClause(clause) => {
                self.in_each(worlds, |this, world| this.case(script, clause, world))
            }
            CompoundCommand::ForClause(clause) => {
                self.in_each(worlds, |this, world| this.for_loop(script, clause, world))
            }
            CompoundCommand::WhileClause(clause) => {
                self.looping(|this| this.while_loop(script, clause, false, worlds))
            }
            CompoundCommand::UntilClause(clause) => {
                self.looping(|this| this.while_loop(script, clause, true, worlds))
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
        worlds: Vec<World>,
    ) -> Result<Outcome> {
        let others =
            clause.elses.iter().flatten().map(|other| (other.condition.as_ref(), &other.body));
        let (mut outcome, mut remaining) = (Outcome::default(), worlds.clone());
        for (condition, body) in [(Some(&clause.condition), &clause.then)].into_iter().chain(others)
        {
            let tested = match condition {
                Some(condition) => self.branch(remaining, &worlds, |this, worlds| {
                    this.list(script, condition, worlds)
                })?,
                None => Outcome { succeeded: remaining, failed: Vec::new() },
            };
            outcome.add(self.branch(tested.succeeded, &worlds, |this, worlds| {
                this.list(script, body, worlds)
            })?);
            remaining = tested.failed;
        }
        outcome.succeeded.extend(remaining);
        Ok(outcome)
    }

    /// Where the subject is known, only a branch that it may match takes its variables along.
    fn case(
        &mut self,
        script: &Rc<Script>,
        clause: &ast::CaseClauseCommand,
        mut world: World,
    ) -> Result<Outcome> {
        let subject = self.expand_text(script, &clause.value.value, &mut world)?.text;
        let (mut outcome, mut is_open, mut falling) = (Outcome::default(), true, Vec::new());
        for item in &clause.cases {
            let mut taking = std::mem::take(&mut falling);
            for pattern in &item.patterns {
                let pattern = self.expand_pattern(script, &pattern.value, &mut world)?;
                let is_known = !marks::has_marks(&subject)
                    && !marks::has_marks(&pattern)
                    && subject.len() < 4096;
                if is_open && (!is_known || glob::matches(&pattern, &subject, false)) {
                    taking.push(world.clone());
                    is_open =
                        !is_known || !matches!(item.post_action, ast::CaseItemPostAction::ExitCase);
                }
            }
            let body = item.cmd.iter().flat_map(|list| &list.0);
            let after = self.branch(taking, std::slice::from_ref(&world), |this, worlds| {
                this.sequence(script, body, worlds)
            })?;
            if matches!(
                item.post_action,
                ast::CaseItemPostAction::UnconditionallyExecuteNextCaseItem
            ) {
                falling = after.clone().worlds()?;
            }
            outcome.add(after);
        }
        outcome.succeeded.extend(is_open.then_some(world));
        Ok(outcome)
    }
}

/// `cat build.log | grep error` is a search, which `[hide]` never refuses.
fn is_search(command: &Command) -> bool {
    let Command::Simple(ast::SimpleCommand { word_or_name: Some(name), .. }) = command else {
        return false;
    };
    is_listed("grep egrep rg wc", &name.value)
}
