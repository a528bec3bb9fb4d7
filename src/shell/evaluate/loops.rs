//! Loops and function calls, and the ways of leaving them early.

use std::rc::Rc;
use std::slice;

use brush_parser::ast;

use super::Evaluator;
use super::fixpoint::Fixpoint;
use super::world::{Function, Outcome, Variable, World, merge};
use crate::shell::arguments::{Arg, Form};
use crate::shell::error::Result;
use crate::shell::marks;
use crate::shell::syntax::Script;

/// Until a loop has had this many turns, or a function this many calls of itself, values count in
/// their combinations. After that only a new value leads on.
const FIRST_TURNS: usize = 4;
const FIRST_CALLS: usize = 2;

/// How a state left the commands at hand.
#[derive(Clone, Copy)]
pub enum Escape {
    /// Out of this many loops.
    Break(usize),
    Continue(usize),
    Return,
    /// By a count that cannot be known.
    Anywhere,
    /// Out of the `for` loop at hand, which has yet to take it.
    Ended,
}

impl Escape {
    pub fn of(builtin: &str, count: &str) -> Self {
        match (builtin, if count.is_empty() { Ok(1) } else { count.parse() }) {
            ("return", _) => Self::Return,
            ("break", Ok(count @ 1..)) => Self::Break(count),
            (_, Ok(count @ 1..)) => Self::Continue(count),
            _ => Self::Anywhere,
        }
    }
}

/// A function that is being run.
pub struct Call {
    name: String,
    pub locals: Vec<String>,
    /// Used in the outermost call of a function that calls itself.
    recursion: Fixpoint,
}

impl Evaluator<'_> {
    pub(super) fn looping(
        &mut self,
        run: impl FnOnce(&mut Self) -> Result<Vec<World>>,
    ) -> Result<Outcome> {
        Ok(Outcome::either(merge(self.repeated(run)?)?))
    }

    /// Runs part of a loop's turn. Returns the states that go on, and adds to those that have `ended`.
    fn turn(
        &mut self,
        ended: &mut Vec<World>,
        run: impl FnOnce(&mut Self) -> Result<Outcome>,
    ) -> Result<Outcome> {
        let escaped = self.escaped.len();
        let mut outcome = run(self)?;
        for (escape, world) in self.escaped.split_off(escaped) {
            // A count above the number of loops means the outermost, which this may be. A `return`
            // outside a function fails, and the loop goes on.
            let (goes_on, ends, further) = match escape {
                Escape::Break(count) => {
                    (false, true, (count > 1).then(|| Escape::Break(count - 1)))
                }
                Escape::Continue(count) => {
                    (true, false, (count > 1).then(|| Escape::Continue(count - 1)))
                }
                Escape::Return => (true, false, Some(escape)),
                Escape::Anywhere | Escape::Ended => (true, true, Some(escape)),
            };
            outcome.add(Outcome::either(goes_on.then(|| world.clone()).into_iter().collect()));
            ended.extend(ends.then(|| world.clone()));
            self.escaped.extend(further.map(|escape| (escape, world)));
        }
        Ok(outcome)
    }

    pub(super) fn for_loop(
        &mut self,
        script: &Rc<Script>,
        clause: &ast::ForClauseCommand,
        mut world: World,
    ) -> Result<Outcome> {
        let mut values = Vec::new();
        match &clause.values {
            Some(words) => words
                .iter()
                .try_for_each(|word| self.expand_word(script, word, &mut world, &mut values))?,
            None => values.extend(
                world
                    .positional
                    .iter()
                    .flat_map(|all| all.iter().skip(1))
                    .map(|text| Arg::new(text, Form::Expanded)),
            ),
        }
        if values.is_empty() {
            values.push(Arg::new(marks::unknown(), Form::Listed));
        }
        self.looping(|this| {
            let escaped = this.escaped.len();
            let last = this.turns(script, clause, &values, vec![world])?;
            let ended =
                this.escaped.extract_if(escaped.., |(escape, _)| matches!(escape, Escape::Ended));
            Ok(ended.map(|(_, world)| world).chain(last).collect())
        })
    }

    /// Halves the values, so that the states which one half leaves share the work of the other.
    fn turns(
        &mut self,
        script: &Rc<Script>,
        clause: &ast::ForClauseCommand,
        values: &[Arg],
        mut worlds: Vec<World>,
    ) -> Result<Vec<World>> {
        let [value] = values else {
            let (first, second) = values.split_at(values.len() / 2);
            let worlds = self.turns(script, clause, first, worlds)?;
            let go_on = |this: &mut Self, worlds| {
                Ok(Outcome {
                    succeeded: this.turns(script, clause, second, worlds)?,
                    failed: Vec::new(),
                })
            };
            return self.shared(worlds, go_on)?.worlds();
        };
        let variable = Variable {
            is_listed: value.form >= Form::Globbed,
            ..Variable::of([value.text.clone()])
        };
        worlds.iter_mut().for_each(|world| world.set(&clause.variable_name, variable.clone()));
        let mut ended = Vec::new();
        let after = self
            .turn(&mut ended, |this| this.list(script, &clause.body.list, worlds.clone()))?
            .worlds()?;
        self.escaped.extend(ended.into_iter().map(|world| (Escape::Ended, world)));
        // A list from a command holds what it may print, so the value that ends the loop may be missing.
        Ok(if after.is_empty() { worlds } else { after })
    }

    /// Goes on while `read` or `shift` makes progress, and otherwise while anything is new.
    pub(super) fn while_loop(
        &mut self,
        script: &Rc<Script>,
        ast::WhileOrUntilClauseCommand(condition, body, _): &ast::WhileOrUntilClauseCommand,
        is_until: bool,
        mut worlds: Vec<World>,
    ) -> Result<Vec<World>> {
        let progress = |worlds: &[World]| {
            let remaining = worlds
                .iter()
                .map(|world| world.positional.as_ref().map_or(0, |all| all.len()))
                .min();
            (worlds.iter().map(|world| world.input_offset).max(), std::cmp::Reverse(remaining))
        };
        let (mut ended, mut blind_turns, mut is_first) = (Vec::new(), 0, true);
        let mut fixpoint = Fixpoint::default();
        loop {
            let tested =
                self.turn(&mut ended, |this| this.list(script, condition, worlds.clone()))?;
            let (going, stopping) = if is_until {
                (tested.failed, tested.succeeded)
            } else {
                (tested.succeeded, tested.failed)
            };
            ended.extend(stopping);
            if going.is_empty() && !is_first {
                break;
            }
            let run_body = |this: &mut Self, worlds| this.list(script, &body.list, worlds);
            let mut after =
                self.turn(&mut ended, |this| this.branch(going, &worlds, run_body))?.worlds()?;
            if after.is_empty() {
                // As in a `for` loop, the line that ended it may not come first.
                after.extend(
                    ended
                        .last()
                        .filter(|last| progress(slice::from_ref(last)) > progress(&worlds))
                        .cloned(),
                );
            }
            if after.is_empty() || after == worlds {
                break;
            }
            let is_blind = progress(&after) <= progress(&worlds);
            blind_turns += usize::from(is_blind);
            let is_over = is_blind && blind_turns >= FIRST_TURNS && !fixpoint.advances(&mut after);
            (worlds, is_first) = (after, false);
            if is_over {
                break;
            }
        }
        ended.extend(worlds);
        Ok(ended)
    }

    pub(super) fn call(
        &mut self,
        name: &str,
        function: &Function,
        arguments: Option<Vec<String>>,
        world: World,
    ) -> Result<Outcome> {
        let mut inner = [World { positional: arguments.map(Into::into), ..world.clone() }];
        let mut running = self.calls.iter_mut().filter(|call| call.name == name);
        if let Some(outermost) = running.next()
            && running.count() + 1 >= FIRST_CALLS
            && !outermost.recursion.advances(&mut inner)
        {
            return Ok(Outcome::either(vec![world]));
        }
        let (ast::FunctionBody(body, redirections), script) = &*function.0;
        self.calls.push(Call {
            name: name.to_owned(),
            locals: Vec::new(),
            recursion: Fixpoint::default(),
        });
        let escaped = self.escaped.len();
        let mut outcome = self.repeated(|this| {
            this.redirected_compound(script, body, redirections.as_ref(), inner.into())
        })?;
        outcome
            .add(Outcome::either(self.escaped.drain(escaped..).map(|(_, world)| world).collect()));
        let locals = self.calls.pop().map(|call| call.locals).unwrap_or_default();
        outcome.change(|after| {
            after.positional.clone_from(&world.positional);
            locals.iter().for_each(|name| after.restore(name, &world));
        });
        Ok(outcome)
    }
}
