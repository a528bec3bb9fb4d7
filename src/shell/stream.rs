//! What a command prints, worked out only if something turns it into file names or commands.

use std::cell::OnceCell;
use std::path::Path;
use std::rc::Rc;

use super::error::{Error, LONGEST_TEXT, Result};
use super::marks::{self, CREDENTIAL, UNKNOWN};

/// Supplies the text that takes a look at the machine.
pub trait Texts {
    /// A file's text on disk. It is unknown if the file may not or cannot be read.
    fn file_text(&self, path: &Path) -> Result<Rc<str>>;

    /// The text behind a [`Stream::Deferred`].
    fn deferred_text(&self, number: usize) -> Result<Rc<str>>;
}

type Change = dyn Fn(&str) -> String;

#[derive(Clone)]
pub enum Stream {
    Known(Rc<str>),
    File(Rc<Path>),
    /// A program's output that takes work to find, by the number that [`Texts`] gave it.
    Deferred(usize),
    Joined(Rc<[Stream]>),
    Changed(Rc<Stream>, Rc<Change>),
}

impl Stream {
    pub fn known(text: impl Into<Rc<str>>) -> Self {
        Self::Known(text.into())
    }

    pub fn unknown() -> Self {
        Self::known(format!("{UNKNOWN}\n"))
    }

    /// Unknown text that is a credential.
    pub fn credential() -> Self {
        Self::known(format!("{CREDENTIAL}\n"))
    }

    pub fn concatenate(mut parts: Vec<Self>) -> Self {
        if parts.len() == 1 {
            return parts.remove(0);
        }
        let length =
            parts.iter().map(|part| part.known_text().map(str::len)).sum::<Option<usize>>();
        if length.is_some_and(|length| length <= LONGEST_TEXT) {
            return Self::known(parts.iter().filter_map(Self::known_text).collect::<String>());
        }
        Self::Joined(parts.into())
    }

    /// Whatever the change does to a credential, the result holds one too.
    pub fn map(self, change: impl Fn(&str) -> String + 'static) -> Self {
        Self::Changed(Rc::new(self), Rc::new(change))
    }

    pub fn known_text(&self) -> Option<&str> {
        if let Self::Known(text) = self { Some(text) } else { None }
    }

    /// Is answered without working the text out.
    pub fn holds_credential(&self) -> bool {
        match self {
            Self::Known(text) => marks::holds_credential(text),
            Self::File(_) | Self::Deferred(_) => false,
            Self::Joined(parts) => parts.iter().any(Self::holds_credential),
            Self::Changed(source, _) => source.holds_credential(),
        }
    }

    pub fn text(&self, texts: &dyn Texts) -> Result<Rc<str>> {
        match self {
            Self::Known(text) => Ok(text.clone()),
            Self::File(path) => texts.file_text(path),
            Self::Deferred(number) => texts.deferred_text(*number),
            Self::Joined(parts) => {
                let mut text = String::new();
                for part in parts.iter() {
                    if text.len() > LONGEST_TEXT {
                        return Err(Error::TooMany("bytes of output"));
                    }
                    text.push_str(&part.text(texts)?);
                }
                Ok(text.into())
            }
            Self::Changed(source, change) => {
                let before = source.text(texts)?;
                let mut after = change(&before);
                if marks::holds_credential(&before) && !marks::holds_credential(&after) {
                    after.push(CREDENTIAL);
                }
                Ok(after.into())
            }
        }
    }
}

/// Standard input, worked out once.
#[derive(Clone)]
pub struct Input {
    pub stream: Stream,
    text: Rc<OnceCell<Rc<str>>>,
}

impl From<Stream> for Input {
    fn from(stream: Stream) -> Self {
        Self { stream, text: Rc::default() }
    }
}

impl Input {
    /// A terminal may give anything.
    pub fn stream_of(input: Option<&Self>) -> Stream {
        input.map_or_else(Stream::unknown, |input| input.stream.clone())
    }

    pub fn text_of(input: Option<&Self>, texts: &dyn Texts) -> Result<Rc<str>> {
        let Some(input) = input else { return Ok(marks::unknown().into()) };
        if let Some(text) = input.text.get() {
            return Ok(text.clone());
        }
        let text = input.stream.text(texts)?;
        Ok(input.text.get_or_init(|| text).clone())
    }
}
