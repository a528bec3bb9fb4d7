//! Loops and function calls, and the ways of leaving them early.

use std::rc::Rc;
use std::slice;

use brush_parser::ast;

use super::evaluator::Evaluator;
use super::fixpoint::Fixpoint;
use super::frames::{Escape, FunctionCall};
use super::merging::{Endings, merge};
use crate::shell::arguments::{Arg, Form};
use crate::shell::error::Result;
use crate::shell::marks;
use crate::shell::state::{Function, ShellState, Variable};
use crate::shell::syntax::Script;

/// Until a loop has had this many turns, or a function this many calls of itself, values count in
/// their combinations. After that only a new value leads on.
const FIRST_TURNS: usize = 4;
const FIRST_CALLS: usize = 2;

impl Evaluator<'_> {
    pub(super) fn looping(
        &mut self,
        run: impl FnOnce(&mut Self) -> Result<Vec<ShellState>>,
    ) -> Result<Endings> {
        Ok(Endings::either(merge(self.repeated(run)?)?))
    }

    /// Runs part of a turn. Gives the states that go on, and adds to those that have `ended`.
    fn turn(
        &mut self,
        ended: &mut Vec<ShellState>,
        run: impl FnOnce(&mut Self) -> Result<Endings>,
    ) -> Result<Endings> {
        let escaped = self.escaped.len();
        let mut endings = run(self)?;
        for (escape, state) in self.escaped.split_off(escaped) {
            // A count above the number of loops means the outermost, which this may be. A `return`
            // outside a function fails, and the loop goes on.
            let (goes_on, ends, further) = match escape {
                Escape::Break(1) => (false, true, None),
                Escape::Break(count) => (false, true, Some(Escape::Break(count - 1))),
                Escape::Continue(1) => (true, false, None),
                Escape::Continue(count) => (true, false, Some(Escape::Continue(count - 1))),
                Escape::Return => (true, false, Some(escape)),
                Escape::Anywhere | Escape::Ended => (true, true, Some(escape)),
            };
            if goes_on {
                endings.add(Endings::either(vec![state.clone()]));
            }
            if ends {
                ended.push(state.clone());
            }
            self.escaped.extend(further.map(|escape| (escape, state)));
        }
        Ok(endings)
    }

    pub(super) fn for_loop(
        &mut self,
        script: &Rc<Script>,
        clause: &ast::ForClauseCommand,
        mut state: ShellState,
    ) -> Result<Endings> {
        let mut values = Vec::new();
        match &clause.values {
            Some(words) => words
                .iter()
                .try_for_each(|word| self.expand_word(script, word, &mut state, &mut values))?,
            None => values.extend(
                state
                    .positional
                    .iter()
                    .flat_map(|all| all.iter().skip(1))
                    .map(|text| Arg::new(text, Form::Expanded)),
            ),
        }
        if !clause.variable_name.contains(' ') {
            self.shorten_values(
                script,
                &clause.variable_name,
                &clause.body.list,
                &state,
                &mut values,
            );
        }
        if values.is_empty() {
            values.push(Arg::new(marks::unknown(), Form::Listed));
        }
        self.looping(|this| {
            let escaped = this.escaped.len();
            let last = this.turns(script, clause, &values, vec![state])?;
            let ended =
                this.escaped.extract_if(escaped.., |(escape, _)| matches!(escape, Escape::Ended));
            Ok(ended.map(|(_, state)| state).chain(last).collect())
        })
    }

    /// Halves the values, so that the states which one half leaves share the work of the other.
    fn turns(
        &mut self,
        script: &Rc<Script>,
        clause: &ast::ForClauseCommand,
        values: &[Arg],
        mut states: Vec<ShellState>,
    ) -> Result<Vec<ShellState>> {
        // Zsh's `for key value in` takes several values a turn.
        let names: Vec<_> = clause.variable_name.split(' ').collect();
        if values.len() > names.len() {
            let turns = values.len().div_ceil(names.len());
            let (first, second) = values.split_at(turns / 2 * names.len());
            let states = self.turns(script, clause, first, states)?;
            let go_on = |this: &mut Self, states| {
                Ok(Endings {
                    succeeded: this.turns(script, clause, second, states)?,
                    failed: Vec::new(),
                })
            };
            return self.shared(states, go_on)?.states();
        }
        for (position, name) in names.iter().enumerate() {
            // An unknown value may be several.
            let value = values.get(position).or(values.last().filter(|last| !last.is_known()));
            let variable = Variable {
                is_listed: value.is_some_and(|value| value.form >= Form::Globbed),
                ..Variable::of([value.map_or_else(String::new, |value| value.text.clone())])
            };
            states.iter_mut().for_each(|state| state.set(name, variable.clone()));
        }
        let mut ended = Vec::new();
        let after = self
            .turn(&mut ended, |this| this.list(script, &clause.body.list, states.clone()))?
            .states()?;
        self.escaped.extend(ended.into_iter().map(|state| (Escape::Ended, state)));
        // A list holds what a command may print, so the value that ends the loop may be missing.
        Ok(if after.is_empty() { states } else { after })
    }

    pub(super) fn while_loop(
        &mut self,
        script: &Rc<Script>,
        clause: &ast::WhileOrUntilClauseCommand,
        is_until: bool,
        states: Vec<ShellState>,
    ) -> Result<Vec<ShellState>> {
        match self.shortened_input(script, &clause.0, &clause.1.list, &states)? {
            Some(input) => {
                self.with_input(Some(input), |this| this.repeat(script, clause, is_until, states))
            }
            None => self.repeat(script, clause, is_until, states),
        }
    }

    /// Goes on while `read` or `shift` makes progress, and otherwise while anything is new.
    fn repeat(
        &mut self,
        script: &Rc<Script>,
        ast::WhileOrUntilClauseCommand(condition, body, _): &ast::WhileOrUntilClauseCommand,
        is_until: bool,
        mut states: Vec<ShellState>,
    ) -> Result<Vec<ShellState>> {
        let progress = |states: &[ShellState]| {
            let remaining = states
                .iter()
                .map(|state| state.positional.as_ref().map_or(0, |all| all.len()))
                .min();
            (states.iter().map(|state| state.input_offset).max(), std::cmp::Reverse(remaining))
        };
        let (mut ended, mut blind_turns, mut is_first) = (Vec::new(), 0, true);
        let mut fixpoint = Fixpoint::default();
        loop {
            let tested =
                self.turn(&mut ended, |this| this.list(script, condition, states.clone()))?;
            let (going, stopping) = if is_until {
                (tested.failed, tested.succeeded)
            } else {
                (tested.succeeded, tested.failed)
            };
            ended.extend(stopping);
            if going.is_empty() && !is_first {
                break;
            }
            let run_body = |this: &mut Self, states| this.list(script, &body.list, states);
            let mut after =
                self.turn(&mut ended, |this| this.branch(going, &states, run_body))?.states()?;
            if after.is_empty() {
                // As in a `for` loop, the line that ended it may not come first.
                after.extend(
                    ended
                        .last()
                        .filter(|last| progress(slice::from_ref(last)) > progress(&states))
                        .cloned(),
                );
            }
            if after.is_empty() || after == states {
                break;
            }
            let is_blind = progress(&after) <= progress(&states);
            blind_turns += usize::from(is_blind);
            let is_over = is_blind
                && blind_turns >= FIRST_TURNS
                && !fixpoint.advances(&mut after, self.system);
            (states, is_first) = (after, false);
            if is_over {
                break;
            }
        }
        ended.extend(states);
        Ok(ended)
    }

    pub(super) fn call(
        &mut self,
        name: &str,
        function: &Function,
        arguments: Option<Vec<String>>,
        state: ShellState,
    ) -> Result<Endings> {
        let mut inner = [ShellState { positional: arguments.map(Into::into), ..state.clone() }];
        let mut running = self.calls.iter_mut().filter(|call| call.name == name);
        if let Some(outermost) = running.next()
            && running.count() + 1 >= FIRST_CALLS
            && !outermost.recursion.advances(&mut inner, self.system)
        {
            return Ok(Endings::either(vec![state]));
        }
        let (ast::FunctionBody(body, redirections), script) = &*function.0;
        self.calls.push(FunctionCall {
            name: name.to_owned(),
            locals: Vec::new(),
            recursion: Fixpoint::default(),
        });
        let escaped = self.escaped.len();
        let mut endings = self.repeated(|this| {
            this.redirected_compound(script, body, redirections.as_ref(), inner.into())
        })?;
        endings
            .add(Endings::either(self.escaped.drain(escaped..).map(|(_, state)| state).collect()));
        let locals = self.calls.pop().map(|call| call.locals).unwrap_or_default();
        endings.change(|after| {
            after.positional.clone_from(&state.positional);
            locals.iter().for_each(|name| after.restore(name, &state));
        });
        Ok(endings)
    }
}
