//! Why no mask could be built. No message holds a value.

use std::io;
use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Policy(#[from] crate::policy::Error),
    #[error("cannot read {} to mask its values: {cause}", path.display())]
    Read { path: PathBuf, cause: io::Error },
}
