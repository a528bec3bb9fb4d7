//! A JSON text with comments, edited by key.

use std::ops::Range;

use jsonc_parser::CollectOptions;
use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use serde_json::{Value, json};

use super::json_layout::{Container, Member, Splice, Style, indent_at};
use crate::host::settings_json::DIALECT;
use crate::install::error::Malformation;
use crate::install::lines;

/// A text that always parses. In a key, a number stands for a list's element.
pub struct JsonText {
    text: String,
    value: Value,
}

impl JsonText {
    pub fn new(text: &str) -> Result<Self, Malformation> {
        let value = match parse(text)? {
            None => json!({}),
            Some(top @ ast::Value::Object(_)) => top.into(),
            Some(other) => {
                return Err(fault(text, other.start(), "settings must be a map in `{ }`".into()));
            }
        };
        Ok(Self { text: text.to_owned(), value })
    }

    pub fn value(&self) -> &Value {
        &self.value
    }

    pub fn into_text(self) -> String {
        self.text
    }

    /// The white space in the list or map at a key, if that is all it holds.
    pub fn blank(&self, key: &[String]) -> Option<String> {
        self.inspect(key, |node, style| {
            Some(container(&self.text, node, style)?.blank()?.to_owned())
        })?
    }

    /// The names in the map at a key, in order and with repeats.
    pub fn names(&self, key: &[String]) -> Vec<String> {
        let names =
            |map: &ast::Object| map.properties.iter().map(|p| p.name.as_str().to_owned()).collect();
        self.inspect(key, |node, _| node.as_object().map(names)).flatten().unwrap_or_default()
    }

    /// Appends to the list or map at a key, creating what is missing on the way.
    pub fn append(&mut self, key: &[String], members: Vec<Member>) -> Result<(), Malformation> {
        let Some(is_map) = members.first().map(|(name, _)| name.is_some()) else { return Ok(()) };
        let splices = self.inspect(key, |node, style| match container(&self.text, node, style) {
            Some(container) if node.as_object().is_some() == is_map => {
                Ok(container.append(&members))
            }
            _ => {
                let shape = if is_map { "a map in `{ }`" } else { "a list in `[ ]`" };
                Err(fault(&self.text, node.start(), format!("`{}` must be {shape}", key.join("."))))
            }
        });
        match (splices, key.split_last()) {
            (Some(splices), _) => self.apply(splices?),
            (None, Some((name, parent))) => {
                let members = members.into_iter();
                let value = match is_map {
                    true => {
                        members.map(|(name, value)| (name.unwrap_or_default(), value)).collect()
                    }
                    false => members.map(|(_, value)| value).collect(),
                };
                self.append(parent, vec![(Some(name), value)])
            }
            (None, None) => {
                lines::append(&mut self.text, "{}");
                self.append(key, members)
            }
        }
    }

    /// Replaces the value at a key, or adds it.
    pub fn set(&mut self, key: &[String], value: Value) -> Result<(), Malformation> {
        let splice = self.inspect(key, |node, style| {
            (range(node), style.render(&value, Some(indent_at(&self.text, node.start()))))
        });
        match (splice, key.split_last()) {
            (Some(splice), _) => self.apply(vec![splice]),
            (None, Some((name, parent))) => self.append(parent, vec![(Some(name), value)]),
            (None, None) => Ok(()),
        }
    }

    /// Removes members of the list or map at a key, by ascending index.
    pub fn remove(&mut self, key: &[String], indices: &[usize]) -> Result<(), Malformation> {
        let splices = self
            .inspect(key, |node, style| Some(container(&self.text, node, style)?.remove(indices)));
        self.apply(splices.flatten().unwrap_or_default())
    }

    /// Removes the value at a key, with its name.
    pub fn unset(&mut self, key: &[String]) -> Result<(), Malformation> {
        let Some((name, parent)) = key.split_last() else {
            if let Some(top) = self.inspect(key, |node, _| range(node)) {
                lines::remove(&mut self.text, top);
            }
            return self.apply(Vec::new());
        };
        let index = self.names(parent).iter().rposition(|other| other == name);
        self.remove(parent, index.as_slice())
    }

    /// Gives the member at a key another name, if it is there.
    pub fn rename(&mut self, key: &[String], new_name: &str) -> Result<(), Malformation> {
        let Some((name, parent)) = key.split_last() else { return Ok(()) };
        let splice = self.inspect(parent, |node, _| {
            let member = node.as_object()?.properties.iter().rfind(|p| p.name.as_str() == name)?;
            Some((range(&member.name), json!(new_name).to_string()))
        });
        self.apply(splice.flatten().into_iter().collect())
    }

    /// Puts white space, and nothing else, in the list or map at a key.
    pub fn set_blank(&mut self, key: &[String], blank: &str) -> Result<(), Malformation> {
        let blank: String =
            blank.chars().filter(|character| matches!(character, ' ' | '\t' | '\n')).collect();
        let splice = self.inspect(key, |node, style| {
            Some((container(&self.text, node, style)?.inside, blank.replace('\n', style.ending)))
        });
        self.apply(splice.flatten().into_iter().collect())
    }

    fn inspect<T>(&self, key: &[String], look: impl FnOnce(&ast::Value, Style) -> T) -> Option<T> {
        let top = parse(&self.text).ok()??;
        let node = key.iter().try_fold(&top, |node, name| match node {
            // Of two members with one name, agents take the last.
            ast::Value::Object(map) => {
                map.properties.iter().rfind(|p| p.name.as_str() == name).map(|p| &p.value)
            }
            ast::Value::Array(list) => list.elements.get(name.parse::<usize>().ok()?),
            _ => None,
        })?;
        let step = match top.as_object()?.properties.first() {
            Some(first) if self.text[top.start()..first.start()].contains('\n') => {
                Some(indent_at(&self.text, first.start()))
            }
            Some(_) if !self.text[range(&top)].contains('\n') => None,
            _ => Some("  "),
        };
        Some(look(node, Style { step, ending: lines::ending(&self.text) }))
    }

    fn apply(&mut self, mut splices: Vec<Splice>) -> Result<(), Malformation> {
        splices.sort_by_key(|(range, _)| range.start);
        let (mut text, mut copied) = (String::with_capacity(self.text.len()), 0);
        for (range, new) in splices {
            text.extend([&self.text[copied..range.start.max(copied)], &new]);
            copied = range.end.max(copied);
        }
        *self = Self::new(&(text + &self.text[copied..]))?;
        Ok(())
    }
}

fn parse(text: &str) -> Result<Option<ast::Value<'_>>, Malformation> {
    match jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &DIALECT) {
        Ok(parsed) => Ok(parsed.value),
        Err(error) => Err(Malformation {
            line: error.line_display(),
            cause: format!("not JSON: {}", error.kind()),
        }),
    }
}

fn fault(text: &str, offset: usize, cause: String) -> Malformation {
    Malformation { line: lines::number(text, offset), cause }
}

fn range(node: &impl Ranged) -> Range<usize> {
    node.start()..node.end()
}

fn container<'a>(text: &'a str, node: &ast::Value, style: Style<'a>) -> Option<Container<'a>> {
    let members = match node {
        ast::Value::Object(map) => map.properties.iter().map(range).collect(),
        ast::Value::Array(list) => list.elements.iter().map(range).collect(),
        _ => return None,
    };
    Some(Container { text, inside: node.start() + 1..node.end() - 1, members, style })
}
