//! Matches a cmdlet's arguments to its parameters.

use super::objects::{Object, Objects, truth};
use crate::shell::rewrite::Span;

/// Parameters that take no value. A shortened name is looked for here first.
const SWITCHES: [&str; 13] = [
    "recurse",
    "force",
    "file",
    "directory",
    "append",
    "raw",
    "whatif",
    "nonewline",
    "simplematch",
    "wait",
    "passthru",
    "not",
    "quiet",
];

/// Parameters that take a value, and the name that each is known by here.
const VALUED: [(&str, &str); 17] = [
    ("path", "path"),
    ("literalpath", "path"),
    ("lp", "path"),
    ("pspath", "path"),
    ("filepath", "path"),
    ("destination", "destination"),
    ("destinationpath", "destination"),
    ("newname", "destination"),
    ("value", "value"),
    ("target", "value"),
    ("type", "itemtype"),
    ("args", "argumentlist"),
    ("ea", "erroraction"),
    ("ev", "errorvariable"),
    ("ov", "outvariable"),
    ("pv", "outvariable"),
    ("pipelinevariable", "outvariable"),
];

/// Those that have one name only.
const OTHER_VALUED: [&str; 37] = [
    "pattern",
    "filter",
    "include",
    "exclude",
    "name",
    "itemtype",
    "childpath",
    "argumentlist",
    "inputobject",
    "outfile",
    "infile",
    "expandproperty",
    "property",
    "encoding",
    "totalcount",
    "tail",
    "head",
    "first",
    "last",
    "skip",
    "readcount",
    "context",
    "delimiter",
    "depth",
    "attributes",
    "erroraction",
    "errorvariable",
    "outvariable",
    "variable",
    "warningaction",
    "width",
    "workingdirectory",
    "redirectstandardinput",
    "redirectstandardoutput",
    "body",
    "headers",
    "pathtype",
];

/// An argument with its value worked out.
pub enum Given {
    /// As typed, with the value after its colon.
    Parameter(String, Option<Objects>),
    Value {
        objects: Objects,
        is_bare: bool,
    },
}

#[derive(Default)]
pub struct Bound {
    named: Vec<(&'static str, Objects)>,
    positional: Vec<Objects>,
    /// The command's last word, if more can be added after it.
    pub end: Option<Span>,
}

impl Bound {
    /// A parameter that is not known is taken for a switch, so that what follows may be a path.
    pub fn new(arguments: Vec<Given>, switches: &[&'static str]) -> Self {
        let (mut bound, mut arguments) = (Self::default(), arguments.into_iter().peekable());
        while let Some(argument) = arguments.next() {
            let (typed, value) = match argument {
                Given::Parameter(typed, value) => (typed.to_lowercase(), value),
                Given::Value { objects, .. } => {
                    bound.add_positional(objects);
                    continue;
                }
            };
            let switch = switches.iter().chain(&SWITCHES).find(|name| name.starts_with(&typed));
            let mut valued = VALUED.into_iter().chain(OTHER_VALUED.map(|name| (name, name)));
            let exact = valued.clone().find(|(name, _)| *name == typed && !switches.contains(name));
            match (exact, switch) {
                (None, Some(switch)) => {
                    if value.is_none_or(|value| truth(&value) != Some(false)) {
                        bound.named.push((switch, Vec::new()));
                    }
                }
                _ => match exact.or_else(|| {
                    valued.find(|(name, _)| typed.len() > 1 && name.starts_with(&typed))
                }) {
                    Some((_, name)) => {
                        let next = || match arguments
                            .next_if(|next| matches!(next, Given::Value { .. }))?
                        {
                            Given::Value { objects, .. } => Some(objects),
                            Given::Parameter(..) => None,
                        };
                        bound.named.extend(value.or_else(next).map(|value| (name, value)));
                    }
                    None => bound.positional.extend(value),
                },
            }
        }
        bound
    }

    /// Cmd's switches look like `/s`.
    fn add_positional(&mut self, objects: Objects) {
        match &objects[..] {
            [Object::Text(text)] if text.eq_ignore_ascii_case("/s") => {
                self.named.push(("recurse", Vec::new()))
            }
            [Object::Text(text)] if text.len() == 2 && text.starts_with('/') => {}
            _ => self.positional.push(objects),
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.named.iter().any(|(known, _)| *known == name)
    }

    pub fn named(&self, name: &str) -> Objects {
        let values = self.named.iter().filter(|(known, _)| *known == name);
        values.flat_map(|(_, value)| value.clone()).collect()
    }

    /// The parameter's value, or else the next argument that has no name.
    pub fn take(&mut self, name: &str) -> Objects {
        if self.has(name) || self.positional.is_empty() {
            self.named(name)
        } else {
            self.positional.remove(0)
        }
    }

    /// The parameter's value, or else the last argument that has no name.
    pub fn take_last(&mut self, name: &str) -> Objects {
        if self.has(name) { self.named(name) } else { self.positional.pop().unwrap_or_default() }
    }

    /// The parameter's value, and all the arguments that are left.
    pub fn take_all(&mut self, name: &str) -> Objects {
        [self.named(name), std::mem::take(&mut self.positional).concat()].concat()
    }

    /// What [`Self::take`] would give.
    pub fn peek(&self, name: &str) -> Objects {
        match self.positional.first() {
            Some(first) if !self.has(name) => first.clone(),
            _ => self.named(name),
        }
    }

    pub fn positional_count(&self) -> usize {
        self.positional.len()
    }
}
