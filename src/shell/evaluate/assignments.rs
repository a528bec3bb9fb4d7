//! The ways in which variables get their values.

use std::rc::Rc;

use brush_parser::ast::{self, AssignmentName, AssignmentValue};

use super::evaluator::Evaluator;
use super::frames::FunctionCall;
use super::merging::Endings;
use crate::shell::arguments::{Arg, Form, Grammar};
use crate::shell::error::Result;
use crate::shell::invocation::Destination;
use crate::shell::state::{ShellState, Variable};
use crate::shell::syntax::Script;
use crate::shell::{glob, marks};

pub(super) fn assigned_name(assignment: &ast::Assignment) -> &str {
    let (AssignmentName::VariableName(name) | AssignmentName::ArrayElementName(name, _)) =
        &assignment.name;
    name
}

impl Evaluator<'_> {
    pub(super) fn assign(
        &mut self,
        script: &Rc<Script>,
        assignment: &ast::Assignment,
        exports: bool,
        state: &mut ShellState,
    ) -> Result<()> {
        self.substituting(Destination::Variable, |this| {
            this.expand_and_assign(script, assignment, exports, state)
        })
    }

    fn expand_and_assign(
        &mut self,
        script: &Rc<Script>,
        assignment: &ast::Assignment,
        exports: bool,
        state: &mut ShellState,
    ) -> Result<()> {
        let name = assigned_name(assignment);
        let mut values = Vec::new();
        match (&assignment.value, &assignment.name) {
            (AssignmentValue::Scalar(word), name) => {
                let key = match name {
                    AssignmentName::VariableName(_) => "0".to_owned(),
                    AssignmentName::ArrayElementName(_, key) => {
                        self.expand_text(script, key, state)?.text
                    }
                };
                values.push((Some(key), self.expand_text(script, &word.value, state)?));
            }
            (AssignmentValue::Array(elements), _) => {
                for (key, word) in elements {
                    let mut args = Vec::new();
                    match key {
                        Some(key) => values.push((
                            Some(self.expand_text(script, &key.value, state)?.text),
                            self.expand_text(script, &word.value, state)?,
                        )),
                        None => self.expand_word(script, word, state, &mut args)?,
                    }
                    values.extend(args.into_iter().map(|arg| (None, arg)));
                }
            }
        }
        let keeps_items =
            assignment.append || matches!(assignment.name, AssignmentName::ArrayElementName(..));
        let mut variable = keeps_items
            .then(|| state.variable(name))
            .flatten()
            .map(Rc::unwrap_or_clone)
            .unwrap_or_default();
        for (key, arg) in values {
            variable.is_listed |= arg.form >= Form::Globbed;
            let known = key
                .as_ref()
                .filter(|key| !marks::has_marks(key))
                .and_then(|key| variable.items.iter().position(|(known, _)| known == key));
            match known {
                Some(at) if assignment.append => variable.items[at].1.push_str(&arg.text),
                Some(at) => variable.items[at].1 = arg.text,
                None => variable
                    .items
                    .push((key.unwrap_or_else(|| variable.items.len().to_string()), arg.text)),
            }
        }
        if name == "BASH_ENV" {
            self.load_file(&Arg::new(variable.first().unwrap_or_default(), Form::Expanded), state);
        }
        state.set(name, Variable { is_exported: exports, ..variable });
        Ok(())
    }

    /// `export`, `local`, `declare` and their kin.
    pub(super) fn declare(
        &mut self,
        script: &Rc<Script>,
        args: &[Arg],
        assignments: &[&ast::Assignment],
        state: &mut ShellState,
    ) -> Result<()> {
        let Some((builtin, args)) = args.split_first() else { return Ok(()) };
        let parsed = Grammar::default().parse(args);
        let exports = builtin.text == "export" || parsed.has("-x");
        if parsed.has("-p") || parsed.operands.is_empty() && assignments.is_empty() {
            self.print_variables(state);
        }
        for assignment in assignments {
            self.assign(script, assignment, exports, state)?;
            let name = assigned_name(assignment);
            if let Some(target) = state
                .value(name)
                .filter(|_| parsed.has("-n"))
                .and_then(|target| state.variable(&target))
            {
                state.set(name, Rc::unwrap_or_clone(target));
            }
        }
        let mut names: Vec<_> =
            assignments.iter().map(|assignment| assigned_name(assignment).to_owned()).collect();
        for operand in parsed.operands {
            let (name, value) = operand
                .text
                .split_once('=')
                .map_or((&*operand.text, None), |(name, value)| (name, Some(value)));
            if let Some(variable) = value
                .map(|value| Variable::of([value.to_owned()]))
                .or_else(|| state.variable(name).map(Rc::unwrap_or_clone))
            {
                state.set(name, Variable { is_exported: exports, ..variable });
            }
            names.push(name.to_owned());
        }
        if let Some(FunctionCall { locals, .. }) =
            self.calls.last_mut().filter(|_| builtin.text == "local")
        {
            locals.extend(names);
        }
        Ok(())
    }

    /// `read`: takes the next line of standard input, and fails at its end.
    pub(super) fn read_line(&mut self, args: &[Arg], state: &ShellState) -> Result<Endings> {
        let parsed = Grammar::valued(&["-a -d -n -N -p -t -u -i"]).parse(args);
        let input = self.input_text()?;
        let rest = input.get(state.input_offset..).unwrap_or_default();
        let delimiter = parsed
            .value("-d")
            .map_or('\n', |delimiter| delimiter.text.chars().next().unwrap_or('\0'));
        let line = rest.split(delimiter).next().unwrap_or_default();
        let mut state = ShellState {
            input_offset: state.input_offset + rest.len().min(line.len() + delimiter.len_utf8()),
            ..state.clone()
        };
        let text = if parsed.has("-r") { line.to_owned() } else { glob::without_escapes(line) };
        let separators = state.value("IFS").unwrap_or_default();
        let is_blank =
            |character: char| character.is_whitespace() && separators.contains(character);
        let listed = |values: Vec<String>| Variable { is_listed: true, ..Variable::of(values) };
        if let Some(array) = parsed.value("-a") {
            state.set(
                &array.text,
                listed(
                    text.split(|c| separators.contains(c))
                        .filter(|word| !word.is_empty())
                        .map(str::to_owned)
                        .collect(),
                ),
            );
        }
        let names: Vec<_> = if parsed.operands.is_empty() {
            vec!["REPLY"]
        } else {
            parsed.operands.iter().map(|name| &*name.text).collect()
        };
        let mut remaining = text.trim_matches(is_blank);
        for (position, name) in names.iter().enumerate() {
            let cut = remaining
                .split_once(|c| separators.contains(c))
                .filter(|_| position + 1 < names.len());
            let (value, after) = cut
                .unwrap_or((remaining, if marks::has_marks(remaining) { remaining } else { "" }));
            state.set(name, listed(vec![value.to_owned()]));
            remaining = after.trim_start_matches(is_blank);
        }
        Ok(match rest {
            "" => Endings { succeeded: Vec::new(), failed: vec![state] },
            _ if marks::has_marks(line) || line.len() == rest.len() => Endings::either(vec![state]),
            _ => Endings::success(state),
        })
    }

    /// `mapfile`: takes all of standard input, a line an element.
    pub(super) fn read_lines(&mut self, args: &[Arg], state: &mut ShellState) -> Result<()> {
        let parsed = Grammar::valued(&["-d -n -O -s -u -C -c"]).parse(args);
        let lines: Vec<_> =
            self.input_text()?.split_terminator(['\n', '\0']).map(str::to_owned).collect();
        state.set(
            parsed.operands.first().map_or("MAPFILE", |name| &name.text),
            Variable { is_listed: true, ..Variable::of(lines) },
        );
        Ok(())
    }
}
