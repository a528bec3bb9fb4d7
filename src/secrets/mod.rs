//! What is a secret, and the mask that replaces secrets in output. Values live in memory only.
//!
//! [`formats`] reads a file into keys and values, `pick` picks the secret ones by their `names`
//! and `looks`, and `matcher` finds each of their `spellings` in text.

mod collect;
pub mod edit;
mod error;
mod files;
pub mod formats;
mod issuers;
mod judge;
mod labels;
mod looks;
mod mask;
mod masker;
mod matcher;
mod names;
mod needle;
mod outline;
mod pick;
mod source;
mod spellings;
mod stream;
mod words;

pub use collect::Collector;
pub use error::Error;
pub use files::as_text;
pub use issuers::{Issued, KeyMode, issuer_of, issuer_of_variable};
pub use judge::{FileSecret, JudgedFile, Secrecy, judge_value};
pub use mask::{Mask, Masked};
pub use masker::{Masker, Occurrence, OutputKind};
pub use outline::{Key, Outline};
pub use pick::Judging;
pub use source::{MARKER_PREFIX, Origin, Source};
pub use stream::Stream;
pub use words::words;
