//! The ways in which variables get their values.

use std::rc::Rc;

use brush_parser::ast::{self, AssignmentName, AssignmentValue};

use super::arithmetic::sum;
use super::evaluator::Evaluator;
use super::frames::FunctionCall;
use super::merging::Endings;
use super::options::BuiltinArguments;
use crate::shell::arguments::{Arg, Form};
use crate::shell::dialect::Dialect;
use crate::shell::error::Result;
use crate::shell::invocation::Destination;
use crate::shell::state::Shape;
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
        let is_element = matches!(assignment.name, AssignmentName::ArrayElementName(..));
        let earlier = state.variables.get(name).map_or(Shape::Scalar, |variable| variable.shape);
        let shape = match (&assignment.value, earlier) {
            (AssignmentValue::Scalar(_), _) if !is_element && !assignment.append => Shape::Scalar,
            (AssignmentValue::Scalar(_), _) if !is_element => earlier,
            (_, Shape::Map) => Shape::Map,
            _ => Shape::Array,
        };
        let values = self.assigned_values(script, assignment, shape, state)?;
        let kept = if assignment.append || is_element { state.variable(name) } else { None };
        let mut variable = kept.map_or_else(Variable::default, Rc::unwrap_or_clone);
        // In zsh, `a[2]=()` removes an element.
        if let AssignmentName::ArrayElementName(_, key) = &assignment.name
            && values.is_empty()
            && (state.dialect, shape, assignment.append) == (Dialect::Zsh, Shape::Array, false)
        {
            let removed = self.subscript_of(script, key, shape, state)?;
            let left = variable.items.into_iter().filter(|(key, _)| *key != removed);
            variable.items = Variable::array(left.map(|(_, value)| value)).items;
        }
        variable.shape = shape;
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

    /// Each value with its subscript. One without goes at the end.
    fn assigned_values(
        &mut self,
        script: &Rc<Script>,
        assignment: &ast::Assignment,
        shape: Shape,
        state: &mut ShellState,
    ) -> Result<Vec<(Option<String>, Arg)>> {
        let is_zsh = state.dialect == Dialect::Zsh;
        let elements = match (&assignment.value, &assignment.name) {
            (AssignmentValue::Array(elements), _) => elements,
            (AssignmentValue::Scalar(word), name) => {
                let key = match name {
                    AssignmentName::ArrayElementName(_, key) => {
                        Some(self.subscript_of(script, key, shape, state)?)
                    }
                    _ if is_zsh && shape == Shape::Array => None,
                    _ => Some("0".to_owned()),
                };
                return Ok(vec![(key, self.expand_text(script, &word.value, state)?)]);
            }
        };
        let (mut values, mut unkeyed) = (Vec::new(), Vec::new());
        for (key, word) in elements {
            match key {
                Some(key) => {
                    let key = self.subscript_of(script, &key.value, shape, state)?;
                    values.push((Some(key), self.expand_text(script, &word.value, state)?));
                }
                None => self.expand_word(script, word, state, &mut unkeyed)?,
            }
        }
        if shape == Shape::Map {
            let pairs = unkeyed
                .chunks(2)
                .map(|pair| (Some(pair[0].text.clone()), pair[pair.len() - 1].clone()));
            values.extend(pairs);
        } else {
            values.extend(unkeyed.into_iter().map(|value| (None, value)));
        }
        Ok(values)
    }

    /// An array's subscripts are kept as counted from 0, though zsh counts from 1.
    fn subscript_of(
        &mut self,
        script: &Rc<Script>,
        key: &str,
        shape: Shape,
        state: &mut ShellState,
    ) -> Result<String> {
        let key = self.expand_text(script, key, state)?.text;
        Ok(match sum(&key, state) {
            Some(position @ 1..) if shape == Shape::Array && state.dialect == Dialect::Zsh => {
                (position - 1).to_string()
            }
            _ => key,
        })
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
        let parsed = BuiltinArguments::parse(args, &[]);
        let exports = builtin.text == "export" || parsed.has('x');
        if parsed.has('p') || parsed.operands.is_empty() && assignments.is_empty() {
            self.print_variables(state);
        }
        if parsed.has_any(&['A', 'a']) {
            let shape = if parsed.has('A') { Shape::Map } else { Shape::Array };
            let operands = parsed.operands.iter().map(|operand| operand.text.as_str());
            for name in
                operands.chain(assignments.iter().map(|assignment| assigned_name(assignment)))
            {
                let earlier = state.variables.get(name).cloned().unwrap_or_default();
                state.set(name, Variable { shape, ..Rc::unwrap_or_clone(earlier) });
            }
        }
        for assignment in assignments {
            self.assign(script, assignment, exports, state)?;
            let name = assigned_name(assignment);
            if parsed.has('n')
                && let Some(target) = state.value(name).and_then(|target| state.variable(&target))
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
        if let Some(FunctionCall { locals, .. }) = self.calls.last_mut()
            && builtin.text == "local"
        {
            locals.extend(names);
        }
        Ok(())
    }

    /// `read`: takes the next line of standard input, and fails at its end.
    pub(super) fn read_line(&mut self, args: &[Arg], state: &ShellState) -> Result<Endings> {
        let valued: &[char] = match state.dialect {
            Dialect::Zsh => &['A', 'd', 'u'],
            _ => &['a', 'd', 'n', 'N', 'p', 't', 'u', 'i'],
        };
        let parsed = BuiltinArguments::parse(args, valued);
        let input = self.input_text()?;
        let rest = input.get(state.input_offset..).unwrap_or_default();
        let delimiter =
            parsed.value('d').map_or('\n', |delimiter| delimiter.chars().next().unwrap_or('\0'));
        let line = rest.split(delimiter).next().unwrap_or_default();
        let mut state = ShellState {
            input_offset: state.input_offset + rest.len().min(line.len() + delimiter.len_utf8()),
            ..state.clone()
        };
        let text = if parsed.has('r') { line.to_owned() } else { glob::without_escapes(line) };
        let separators = state.value("IFS").unwrap_or_default();
        let is_space =
            |character: char| character.is_whitespace() && separators.contains(character);
        let listed = |values: Vec<String>| Variable { is_listed: true, ..Variable::of(values) };
        if let Some(array) = parsed.value('a').or(parsed.value('A')) {
            let words = text.split(|c| separators.contains(c)).filter(|word| !word.is_empty());
            state.set(
                array,
                Variable { shape: Shape::Array, ..listed(words.map(str::to_owned).collect()) },
            );
        }
        let names: Vec<_> = if parsed.operands.is_empty() {
            vec!["REPLY"]
        } else {
            parsed.operands.iter().map(|name| &*name.text).collect()
        };
        let mut remaining = text.trim_matches(is_space);
        for (position, name) in names.iter().enumerate() {
            let (value, after) = match remaining.split_once(|c| separators.contains(c)) {
                Some(parts) if position + 1 < names.len() => parts,
                // Unknown text may hold any number of words.
                _ if marks::has_marks(remaining) => (remaining, remaining),
                _ => (remaining, ""),
            };
            state.set(name, listed(vec![value.to_owned()]));
            remaining = after.trim_start_matches(is_space);
        }
        Ok(match rest {
            "" => Endings { succeeded: Vec::new(), failed: vec![state] },
            _ if marks::has_marks(line) || line.len() == rest.len() => Endings::either(vec![state]),
            _ => Endings::success(state),
        })
    }

    /// `mapfile`: takes all of standard input, a line an element.
    pub(super) fn read_lines(&mut self, args: &[Arg], state: &mut ShellState) -> Result<()> {
        let parsed = BuiltinArguments::parse(args, &['d', 'n', 'O', 's', 'u', 'C', 'c']);
        let lines: Vec<_> =
            self.input_text()?.split_terminator(['\n', '\0']).map(str::to_owned).collect();
        state.set(
            parsed.operands.first().map_or("MAPFILE", |name| &name.text),
            Variable { is_listed: true, ..Variable::array(lines) },
        );
        Ok(())
    }
}
