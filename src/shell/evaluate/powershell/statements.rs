//! Blocks, assignments, conditionals and loops.

use super::objects::{self, Object, Objects};
use super::session::{Session, Use};
use crate::shell::error::Result;
use crate::shell::syntax::powershell::tree::{Expression, Statement};

impl Session<'_, '_> {
    pub fn block(&mut self, statements: &[Statement], output: Use) -> Result<Objects> {
        let mut printed = Vec::new();
        for statement in statements {
            printed.extend(self.statement(statement, output)?);
            if self.has_left {
                break;
            }
        }
        Ok(printed)
    }

    pub fn statement(&mut self, statement: &Statement, output: Use) -> Result<Objects> {
        self.nested(|this| match statement {
            Statement::Pipeline(stages) => this.pipeline(stages, output),
            Statement::Assignment { target, value, appends } => {
                let value = this.statement(value, Use::Kept)?;
                this.assign(target, value, *appends).map(|()| Vec::new())
            }
            Statement::If(clauses) => {
                let (mut printed, mut is_certain) = (Vec::new(), true);
                for (condition, body) in clauses {
                    let holds = match condition {
                        Some(condition) => objects::truth(&this.block(condition, Use::Kept)?),
                        None => Some(true),
                    };
                    is_certain &= holds.is_some();
                    if is_certain && holds == Some(true) {
                        return this.block(body, output);
                    }
                    if holds != Some(false) {
                        printed.extend(this.perhaps(|this| this.block(body, output))?);
                    }
                    if holds == Some(true) {
                        break;
                    }
                }
                Ok(printed)
            }
            Statement::Foreach { variable, source, body, sets_environment } => {
                let mut printed = Vec::new();
                let lines = if *sets_environment { Use::Loaded } else { Use::Kept };
                for object in or_unknown(this.block(source, lines)?) {
                    this.set(variable, vec![object])?;
                    printed.extend(this.turn(body, output)?);
                }
                Ok(printed)
            }
            Statement::Perhaps { subject: None, body } => {
                this.perhaps(|this| this.block(body, output))
            }
            Statement::Perhaps { subject: Some(subject), body } => {
                let subject = this.block(subject, Use::Kept)?;
                this.with_current(subject, |this| {
                    this.perhaps(|this| this.switch_cases(body, output))
                })
            }
            // The second turn sees what the first has set.
            Statement::Loop(body) => {
                Ok([this.turn(body, output)?, this.turn(body, output)?].concat())
            }
            Statement::Count => Ok(objects::unknown()),
            Statement::Function { name, body } => {
                this.functions.insert(name.clone(), body.clone());
                Ok(Vec::new())
            }
            // A call has bound them.
            Statement::Parameters(_) => Ok(Vec::new()),
        })
    }

    /// Each case is a value followed by a script block.
    fn switch_cases(&mut self, cases: &[Statement], output: Use) -> Result<Objects> {
        let mut printed = Vec::new();
        for object in self.block(cases, output)? {
            if let Object::Script(body) = object {
                printed.extend(self.perhaps(|this| this.block(&body, output))?);
            }
        }
        Ok(printed)
    }

    pub fn assign(&mut self, target: &Expression, value: Objects, appends: bool) -> Result<()> {
        match target {
            Expression::Variable(name) if appends => {
                // The variable may be a string or an array.
                let earlier = self.variable(name);
                let longer = if earlier.len() == 1 {
                    objects::joined(&earlier, "", &value)?
                } else {
                    Vec::new()
                };
                self.set(name, [earlier, value, longer].concat())
            }
            Expression::Variable(name) => self.set(name, value),
            Expression::List(targets) => {
                targets.iter().try_for_each(|target| self.assign(target, value.clone(), appends))
            }
            Expression::Accessed(whole, _) if matches!(**whole, Expression::Variable(_)) => {
                self.assign(whole, value, true)
            }
            other => self.value(other).map(drop),
        }
    }
}

/// A list may be longer by the time the command runs, so a loop's body is always looked at.
pub fn or_unknown(objects: Objects) -> Objects {
    if objects.is_empty() { objects::unknown() } else { objects }
}
