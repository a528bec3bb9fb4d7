//! What is a secret, and the mask that replaces secrets in output. Values live in memory only.
//!
//! [`formats`] reads a file into keys and values, and `pick` picks the secret ones by their
//! `names` and `looks`. In output, `matcher` finds each of their `spellings`, and `shapes` finds
//! the secrets that nobody listed, with the table of `issuers`.

mod alphabet;
mod collect;
mod context;
pub mod edit;
mod error;
mod files;
mod finder;
pub mod formats;
mod gap;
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
mod peeking;
mod pick;
mod plain_text;
mod secret;
mod shapes;
mod source;
mod span;
mod spellings;
mod stream;
mod templates;
mod vocabulary;
mod words;

pub use collect::Collector;
pub use error::Error;
pub use files::{as_text, is_shell_history, is_template};
pub use gap::{Gap, GapCause};
pub use issuers::{Issued, Issuer, KeyMode, all_issuers, issuer_of, issuer_of_variable};
pub use judge::{FileSecret, JudgedFile, Secrecy, judge_value};
pub use mask::{Mask, Masked};
pub use masker::{Masker, Occurrence, OutputKind};
pub use names::{is_secret_name, is_setting_name, is_variable};
pub use outline::{Disclosure, Holds, Key, Missing, Outline};
pub use peeking::{PeekError, peek};
pub use secret::{Judging, LEAST_BYTES};
pub use source::{MARKER_PREFIX, Origin, Source};
pub use stream::Stream;
pub use words::words;
