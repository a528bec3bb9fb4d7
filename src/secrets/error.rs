//! Why no mask could be built. No message holds a value.

use crate::host::files::LookupError;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file that is closed to us is closed to the agent's programs too, and is only a gap. One
    /// that we lack the memory or the descriptors to read is not.
    #[error("cannot read a file to mask its values: {0}")]
    Exhausted(LookupError),
}
