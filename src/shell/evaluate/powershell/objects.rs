//! What flows through PowerShell's variables and pipelines.

use std::rc::Rc;

use crate::shell::arguments::{Arg, Form};
use crate::shell::error::{Error, LONGEST_TEXT, MOST_WORDS, Result};
use crate::shell::marks;
use crate::shell::syntax::powershell::tree::Block;

/// An array's elements, or the values that different branches gave.
pub type Objects = Vec<Object>;

#[derive(Clone)]
pub enum Object {
    Text(String),
    /// A file or folder, by its whole path. Cmdlets open one that is piped to them.
    Item(String),
    Script(Block),
    Table(Rc<[(String, Objects)]>),
}

impl Object {
    pub fn text(&self) -> &str {
        match self {
            Self::Text(text) | Self::Item(text) => text,
            Self::Script(_) | Self::Table(_) => marks::UNKNOWN_TEXT,
        }
    }

    /// With forward slashes.
    pub fn path(&self) -> Arg {
        let form = if matches!(self, Self::Item(_)) { Form::Listed } else { Form::Expanded };
        let path = self.text().rsplit_once("FileSystem::").map_or(self.text(), |(_, path)| path);
        Arg::new(path.replace('\\', "/"), form)
    }

    pub fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Text(one), Self::Text(other)) | (Self::Item(one), Self::Item(other)) => {
                one == other
            }
            (Self::Script(one), Self::Script(other)) => Rc::ptr_eq(one, other),
            (Self::Table(one), Self::Table(other)) => Rc::ptr_eq(one, other),
            _ => false,
        }
    }
}

pub fn text(text: impl Into<String>) -> Objects {
    vec![Object::Text(text.into())]
}

pub fn unknown() -> Objects {
    text(marks::UNKNOWN)
}

/// Unknown, but still a credential or a loaded value if it was made from one.
pub fn unknown_from(source: &[Object]) -> Objects {
    let is_in_source = |mark: &char| source.iter().any(|object| object.text().contains(*mark));
    text(
        [marks::CREDENTIAL, marks::LOADED].into_iter().find(is_in_source).unwrap_or(marks::UNKNOWN),
    )
}

/// With each file as its path, which a cmdlet no longer opens by itself.
pub fn as_texts(objects: &[Object]) -> Objects {
    objects.iter().map(|object| Object::Text(object.text().to_owned())).collect()
}

/// `None` may be either.
pub fn boolean(holds: Option<bool>) -> Objects {
    holds.map_or_else(unknown, |holds| text(if holds { "True" } else { "False" }))
}

/// `None` for all but a plain boolean.
pub fn truth(objects: &[Object]) -> Option<bool> {
    match only_known(objects)? {
        "True" => Some(true),
        "False" => Some(false),
        _ => None,
    }
}

pub fn only_known(objects: &[Object]) -> Option<&str> {
    match objects {
        [only] if !marks::has_marks(only.text()) => Some(only.text()),
        _ => None,
    }
}

pub fn lines(objects: &[Object]) -> String {
    objects.iter().flat_map(|object| [object.text(), "\n"]).collect()
}

/// Each text of `starts` with each of `ends`.
pub fn joined(starts: &[Object], separator: &str, ends: &[Object]) -> Result<Objects> {
    if starts.is_empty() || ends.is_empty() {
        return Ok([starts, ends].concat());
    }
    let size = |objects: &[Object]| objects.iter().map(|object| object.text().len()).sum::<usize>();
    if starts.len() * ends.len() > MOST_WORDS
        || size(starts) * ends.len() + size(ends) * starts.len() > LONGEST_TEXT
    {
        return Err(Error::TooMany("words"));
    }
    let pairs = starts.iter().flat_map(|start| ends.iter().map(move |end| (start, end)));
    Ok(pairs
        .map(|(start, end)| Object::Text([start.text(), separator, end.text()].concat()))
        .collect())
}

pub fn is_unknown(objects: &[Object]) -> bool {
    objects.iter().any(|object| marks::has_marks(object.text()))
}
