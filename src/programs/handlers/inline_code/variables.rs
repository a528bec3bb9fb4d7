//! The strings that variables hold: by assignment, in a loop, or as a function's parameters.

use rustc_hash::FxHashMap;

use super::calls::Frame;
use super::tokens::HOLE;
use super::tokens::Token::{self, Mark, Name};
use crate::shell::arguments::Arg;
use crate::shell::marks;

/// No script lists more paths than this by hand. Data is often longer, and is no list of paths.
const MOST_VALUES: usize = 256;
/// Stands for the values past that limit, so that opening them is refused.
pub const TOO_MANY: &str = "\u{2}";
/// Stands for a name that is not known. Only a rule for every such name matches it.
const ANY_NAME: &str = "_";

#[derive(Default)]
pub struct Bindings<'a> {
    now: FxHashMap<&'a str, Vec<String>>,
    ever: FxHashMap<&'a str, Vec<String>>,
    parameters: FxHashMap<&'a str, Vec<&'a str>>,
    /// The variable that is being given values, and how many brackets were open there.
    receiving: Option<(&'a str, usize)>,
    /// What has been handed on in this statement.
    handed: Vec<String>,
}

impl<'a> Bindings<'a> {
    pub fn with_arguments(arguments: &[Arg]) -> Self {
        let mut variables = Self::default();
        variables.set("argv", arguments.iter().map(|argument| argument.text.clone()).collect());
        variables
    }

    fn set(&mut self, name: &'a str, values: Vec<String>) {
        let ever = self.ever.entry(name).or_default();
        extend_within_limit(ever, values.iter().cloned());
        match values.is_empty() {
            true => drop(self.now.remove(name)),
            false => drop(self.now.insert(name, values)),
        }
    }

    /// Follows assignments, loops and definitions. True if the token is a name that they bind.
    pub fn bind(
        &mut self,
        token: &Token<'a>,
        before: &[Token<'a>],
        after: &[Token<'a>],
        depth: usize,
        in_call: bool,
    ) -> bool {
        let ends_statement = matches!(token, Mark('\n' | ';' | ':' | '{') | Name("if"))
            || *token == Mark(']') && self.receiving.is_some_and(|(_, start)| depth == start);
        if ends_statement
            && self.receiving.is_none_or(|(_, start)| depth <= start)
            && !matches!(before, [.., Mark('=')])
        {
            let handed = std::mem::take(&mut self.handed);
            self.receiving.take().into_iter().for_each(|(name, _)| self.set(name, handed.clone()));
        }
        let Name(name) = *token else { return false };
        match (before, after) {
            ([.., Name("def" | "function")], [Mark('('), rest @ ..]) => {
                let list = rest
                    .split(|token| *token == Mark(')'))
                    .next()
                    .unwrap_or_default()
                    .split(|token| *token == Mark(','));
                let names: Vec<_> =
                    list.filter_map(|parameter| {
                        if let [Name(name), ..] = parameter { Some(*name) } else { None }
                    })
                    .collect();
                names.iter().for_each(|name| drop(self.now.remove(name)));
                self.parameters.insert(name, names);
            }
            (_, [Mark('='), Mark('>'), ..])
            | ([.., Mark('(')], [Mark(')'), Mark('='), Mark('>'), ..]) => {
                self.set(name, self.handed.clone())
            }
            (_, [Mark('='), Mark('='), ..]) => return false,
            (_, [Mark('='), ..]) if in_call => {}
            (_, [Mark('='), ..])
            | ([.., Name("for" | "const" | "let")], [Name("in" | "of"), ..]) => {
                self.handed.clear();
                self.receiving = Some((name, depth));
            }
            _ => return false,
        }
        true
    }

    /// Passes a value on to whatever receives it. True if that is a function defined in the code.
    pub fn hand_on(&mut self, text: &str, frame: Frame, after: &[Token]) -> bool {
        let mut values = self.now(text).unwrap_or_default();
        let lists_folder = matches!(after, [Mark('.'), Name("iterdir" | "glob" | "rglob"), ..]);
        for value in &mut values {
            *value = if lists_folder {
                format!("{value}/{ANY_NAME}")
            } else {
                value.replace('*', if frame.function.contains("glob") { ANY_NAME } else { "*" })
            };
        }
        if let Some(parameters) = self.parameters.get(frame.function) {
            if let Some(&parameter) = parameters.get(frame.argument) {
                self.set(parameter, values);
                self.now.remove(parameter);
            }
            return true;
        }
        extend_within_limit(
            &mut self.handed,
            values.into_iter().filter(|value| value.len() < 4096),
        );
        false
    }

    /// What a string may be here, if each of its variables has a value.
    pub fn now(&self, text: &str) -> Option<Vec<String>> {
        fill(text, |name, _| self.now.get(name).cloned())
    }

    /// What a string may be at any time. One that starts with an unknown part could be anywhere.
    pub fn ever(&self, text: &str) -> Vec<String> {
        let known = |name: &str| self.ever.get(name).filter(|values| !values.is_empty()).cloned();
        fill(text, |name, is_start| {
            known(name).or_else(|| (!is_start).then(|| vec![ANY_NAME.to_owned()]))
        })
        .unwrap_or_default()
    }

    /// A string with each variable's latest value.
    pub fn last(&self, text: &str) -> String {
        let latest = |name: &str| {
            self.now
                .get(name)
                .and_then(|values| values.last())
                .cloned()
                .unwrap_or_else(marks::unknown)
        };
        fill(text, |name, _| Some(vec![latest(name)])).unwrap_or_default().concat()
    }
}

fn fill(text: &str, values_of: impl Fn(&str, bool) -> Option<Vec<String>>) -> Option<Vec<String>> {
    text.split(HOLE).enumerate().try_fold(vec![String::new()], |starts, (position, part)| {
        let values = if position % 2 == 0 {
            vec![part.to_owned()]
        } else {
            values_of(part, position == 1 && text.starts_with(HOLE))?
        };
        let joined = starts
            .iter()
            .flat_map(|start| values.iter().map(move |value| format!("{start}{value}")));
        let mut filled = Vec::new();
        extend_within_limit(&mut filled, joined.filter(|text| text.len() < 1 << 16));
        Some(filled)
    })
}

fn extend_within_limit(values: &mut Vec<String>, more: impl Iterator<Item = String>) {
    values.extend(more.take((MOST_VALUES + 1).saturating_sub(values.len())));
    if let Some(first_too_many) = values.get_mut(MOST_VALUES) {
        TOO_MANY.clone_into(first_too_many);
    }
}
