//! One secret value, and the two ways of deciding what is one.

use crate::policy::Section;

/// The shortest value that can be masked.
pub const LEAST_BYTES: usize = 4;

/// How a keyed value is judged.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Judging {
    /// It is a secret unless it is plainly a setting: `[read]` and `[use]` files.
    #[default]
    DoubtIsSecret,
    /// Its name or its shape must say so: `[mask]` files, unlisted files and the environment.
    NamesAndShapes,
}

impl From<Section> for Judging {
    fn from(section: Section) -> Self {
        if section.is_unreadable() { Self::DoubtIsSecret } else { Self::NamesAndShapes }
    }
}

/// Where an occurrence of a value counts. The likelier a chance meeting, the stricter.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// After a name such as `password`, or in a URL's place for one.
    Labelled,
    /// Not as part of a longer word.
    Word,
    Anywhere,
    /// Anywhere, and so does any piece of this many bytes.
    Pieces(usize),
}

/// It has no `Debug`, so that it cannot be logged.
pub struct Secret {
    pub value: Vec<u8>,
    pub reach: Reach,
    /// The node of the document that holds it.
    pub node: Option<usize>,
    /// Whether its name or its shape says so, and not only its looks or doubt.
    pub is_certain: bool,
}
