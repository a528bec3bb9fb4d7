//! `$name`, `${name:-default}` and the other parameter operators.

use brush_parser::word::{
    Parameter, ParameterExpr as Expr, ParameterTestType, ParameterTransformOp, SpecialParameter,
};

use super::arithmetic::sum;
use super::evaluator::Evaluator;
use super::fields::Fields;
use super::operators::{changed, is_missing, replace, slice, trim};
use crate::shell::arguments::Form;
use crate::shell::error::Result;
use crate::shell::marks;
use crate::shell::quoting::quote;
use crate::shell::state::ShellState;
use crate::shell::{escapes, glob};

/// A parameter's value: several for `$@` and `${a[@]}`, and none if it is unset.
struct Value {
    items: Vec<String>,
    is_list: bool,
    is_joined: bool,
}

impl Value {
    fn one(text: impl Into<String>) -> Self {
        Self { items: vec![text.into()], is_list: false, is_joined: false }
    }

    fn map(self, change: impl Fn(&str) -> String) -> Self {
        Self { items: self.items.iter().map(|item| changed(item, &change)).collect(), ..self }
    }
}

impl Evaluator<'_> {
    pub(super) fn push_parameter(
        &mut self,
        expression: &Expr,
        is_quoted: bool,
        state: &mut ShellState,
        fields: &mut Fields,
    ) -> Result<()> {
        fields.form = fields.form.max(Form::Expanded);
        let value = match expression {
            Expr::UseDefaultValues { parameter, indirect, test_type, default_value }
            | Expr::AssignDefaultValues { parameter, indirect, test_type, default_value } => {
                let value = self.look_up(parameter, *indirect, state, fields)?;
                if is_missing(&value.items, matches!(test_type, ParameterTestType::UnsetOrNull)) {
                    let default = default_value.as_deref().unwrap_or_default();
                    if let (Expr::AssignDefaultValues { .. }, Parameter::Named(name)) =
                        (expression, parameter)
                    {
                        let text = glob::without_escapes(&self.operand(default, state)?);
                        state.set_value(name, text);
                    }
                    return self.push_operand(default, is_quoted, state, fields);
                }
                value
            }
            Expr::UseAlternativeValue { parameter, indirect, alternative_value, .. } => {
                let is_set = !self.look_up(parameter, *indirect, state, fields)?.items.is_empty();
                return self.push_operand(
                    if is_set { alternative_value.as_deref().unwrap_or("") } else { "" },
                    is_quoted,
                    state,
                    fields,
                );
            }
            other => self.operate(other, state, fields)?,
        };
        if value.is_joined && is_quoted {
            let separator: String =
                state.value("IFS").unwrap_or_default().chars().take(1).collect();
            fields.push(&value.items.join(&separator), true);
            return Ok(());
        }
        if value.items.is_empty() && !value.is_list {
            fields.push("", is_quoted);
        }
        for (position, item) in value.items.iter().enumerate() {
            if position > 0 {
                fields.end_field();
            }
            fields.push(item, is_quoted);
        }
        Ok(())
    }

    /// The word after `:-` is split like any other result.
    fn push_operand(
        &mut self,
        word: &str,
        is_quoted: bool,
        state: &mut ShellState,
        fields: &mut Fields,
    ) -> Result<()> {
        if is_quoted || word.contains(['\'', '"', '\\', '$', '~']) {
            return self.push_word(word, is_quoted, state, fields);
        }
        fields.push(word, false);
        Ok(())
    }

    /// An operator's own word, as a pattern.
    pub(super) fn operand(&mut self, word: &str, state: &mut ShellState) -> Result<String> {
        let mut fields = Fields::default();
        self.push_word(word, false, state, &mut fields)?;
        Ok(fields.into_pattern())
    }

    fn number(&mut self, expression: &str, state: &mut ShellState) -> Result<Option<i64>> {
        let text = self.operand(expression, state)?;
        Ok(sum(&glob::without_escapes(&text), state))
    }

    fn operate(
        &mut self,
        expression: &Expr,
        state: &mut ShellState,
        fields: &mut Fields,
    ) -> Result<Value> {
        Ok(match expression {
            Expr::Parameter { parameter, indirect }
            | Expr::IndicateErrorIfNullOrUnset { parameter, indirect, .. } => {
                self.look_up(parameter, *indirect, state, fields)?
            }
            Expr::ParameterLength { parameter, indirect } => {
                let value = self.look_up(parameter, *indirect, state, fields)?;
                let length = if value.is_list {
                    value.items.len()
                } else {
                    value.items.concat().chars().count()
                };
                Value::one(if value.items.iter().any(|item| marks::has_marks(item)) {
                    marks::unknown()
                } else {
                    length.to_string()
                })
            }
            Expr::RemoveSmallestPrefixPattern { parameter, indirect, pattern }
            | Expr::RemoveLargestPrefixPattern { parameter, indirect, pattern }
            | Expr::RemoveSmallestSuffixPattern { parameter, indirect, pattern }
            | Expr::RemoveLargestSuffixPattern { parameter, indirect, pattern } => {
                let pattern = self.operand(pattern.as_deref().unwrap_or_default(), state)?;
                let at_start = matches!(
                    expression,
                    Expr::RemoveSmallestPrefixPattern { .. }
                        | Expr::RemoveLargestPrefixPattern { .. }
                );
                let is_greedy = matches!(
                    expression,
                    Expr::RemoveLargestPrefixPattern { .. }
                        | Expr::RemoveLargestSuffixPattern { .. }
                );
                self.look_up(parameter, *indirect, state, fields)?.map(|text| {
                    trim(text, &pattern, at_start, is_greedy).unwrap_or(text).to_owned()
                })
            }
            Expr::ReplaceSubstring { parameter, indirect, pattern, replacement, match_kind } => {
                let pattern = self.operand(pattern, state)?;
                let replacement = glob::without_escapes(
                    &self.operand(replacement.as_deref().unwrap_or_default(), state)?,
                );
                self.look_up(parameter, *indirect, state, fields)?
                    .map(|text| replace(text, &pattern, &replacement, match_kind))
            }
            Expr::Substring { parameter, indirect, offset, length } => {
                let value = self.look_up(parameter, *indirect, state, fields)?;
                let length = length
                    .as_ref()
                    .map_or(Ok(Some(i64::MAX)), |length| self.number(&length.value, state))?;
                let Some((offset, length)) = self.number(&offset.value, state)?.zip(length) else {
                    return Ok(value);
                };
                // `$@` counts from 1.
                let offset =
                    offset - i64::from(matches!(parameter, Parameter::Special(_)) && offset > 0);
                if value.is_list {
                    Value { items: slice(&value.items, offset, length).to_vec(), ..value }
                } else {
                    value.map(|text| {
                        slice(&text.chars().collect::<Vec<_>>(), offset, length).iter().collect()
                    })
                }
            }
            Expr::UppercasePattern { parameter, indirect, .. } => {
                self.look_up(parameter, *indirect, state, fields)?.map(str::to_uppercase)
            }
            Expr::LowercasePattern { parameter, indirect, .. } => {
                self.look_up(parameter, *indirect, state, fields)?.map(str::to_lowercase)
            }
            Expr::UppercaseFirstChar { parameter, indirect, .. }
            | Expr::LowercaseFirstChar { parameter, indirect, .. } => {
                let change = if matches!(expression, Expr::UppercaseFirstChar { .. }) {
                    str::to_uppercase
                } else {
                    str::to_lowercase
                };
                self.look_up(parameter, *indirect, state, fields)?.map(|text| {
                    let (first, rest) =
                        text.split_at(text.chars().next().map_or(0, char::len_utf8));
                    change(first) + rest
                })
            }
            Expr::Transform { parameter, indirect, op } => {
                self.look_up(parameter, *indirect, state, fields)?.map(|text| match op {
                    ParameterTransformOp::ToLowerCase => text.to_lowercase(),
                    ParameterTransformOp::ToUpperCase => text.to_uppercase(),
                    ParameterTransformOp::Quoted => quote(text),
                    ParameterTransformOp::ExpandEscapeSequences => escapes::unescape(text),
                    _ => marks::unknown(),
                })
            }
            Expr::MemberKeys { variable_name, concatenate } => {
                let keys = state
                    .variable(variable_name)
                    .map(|variable| variable.items.iter().map(|(key, _)| key.clone()).collect());
                Value { items: keys.unwrap_or_default(), is_list: true, is_joined: *concatenate }
            }
            _ => Value::one(marks::unknown()),
        })
    }

    fn look_up(
        &mut self,
        parameter: &Parameter,
        is_indirect: bool,
        state: &mut ShellState,
        fields: &mut Fields,
    ) -> Result<Value> {
        let mut named = |name: &str, state: &ShellState| match state.variable(name) {
            Some(variable) => {
                fields.form =
                    fields.form.max(if variable.is_listed { Form::Listed } else { Form::Expanded });
                variable.items.clone()
            }
            None => {
                vec![("0".to_owned(), state.absent_value(name))]
            }
        };
        let values = |items: Vec<(String, String)>| items.into_iter().map(|(_, value)| value);
        let scalar = |items: Vec<String>| Value { items, is_list: false, is_joined: false };
        let value = match (parameter, state.positional.clone()) {
            (Parameter::Named(name), _) => scalar(values(named(name, state)).take(1).collect()),
            (Parameter::NamedWithAllIndices { name, concatenate }, _) => Value {
                items: values(named(name, state)).collect(),
                is_list: true,
                is_joined: *concatenate,
            },
            (Parameter::NamedWithIndex { name, index }, _) => {
                let (items, key) =
                    (named(name, state), glob::without_escapes(&self.operand(index, state)?));
                let position = items
                    .iter()
                    .position(|(known, _)| *known == key)
                    .map(|at| at as i64)
                    .or_else(|| sum(&key, state));
                let items: Vec<_> = values(items).collect();
                // An unknown subscript may pick any element.
                position.map_or_else(
                    || Value { is_list: true, ..scalar(items.clone()) },
                    |at| scalar(slice(&items, at, 1).to_vec()),
                )
            }
            (Parameter::Positional(number), Some(all)) => {
                scalar(all.get(*number as usize).cloned().into_iter().collect())
            }
            (Parameter::Special(SpecialParameter::ShellName), Some(all)) => {
                scalar(all.first().cloned().into_iter().collect())
            }
            (Parameter::Special(SpecialParameter::PositionalParameterCount), Some(all)) => {
                Value::one(all.len().saturating_sub(1).to_string())
            }
            (
                Parameter::Special(SpecialParameter::AllPositionalParameters { concatenate }),
                Some(all),
            ) => Value {
                items: all.iter().skip(1).cloned().collect(),
                is_list: true,
                is_joined: *concatenate,
            },
            _ => Value::one(marks::unknown()),
        };
        Ok(if is_indirect {
            scalar(values(named(&value.items.concat(), state)).take(1).collect())
        } else {
            value
        })
    }
}
