//! `peek`: opens a file, and outlines as much of it as its section allows.

use std::path::{Path, PathBuf};

use super::outline::{Disclosure, Outline};
use super::templates;
use crate::host::files::{self, Kind, LookupError};
use crate::inventory::Inventory;
use crate::policy::{self, Policy, Section};

const MOST_BYTES: usize = 16 << 20;

#[derive(Debug, thiserror::Error)]
pub enum PeekError {
    #[error("cannot read {}: there is no such file", .0.display())]
    Missing(PathBuf),
    #[error("{} is not a file; `readignore ls` lists the protected files", .0.display())]
    NoFile(PathBuf),
    #[error("{} is a named pipe, which is never opened", .0.display())]
    Pipe(PathBuf),
    #[error("cannot read {0}")]
    Unreadable(LookupError),
    #[error(transparent)]
    Policy(#[from] policy::Error),
}

/// Outlines a file, by a path that is absolute or relative to the policy's working folder. Plain
/// settings are shown only where some name of the file is `[use]` or `[mask]`, and none `[read]`.
pub fn peek(policy: &Policy, file: &Path) -> Result<Outline, PeekError> {
    let (inventory, spellings) = (Inventory::new(policy), policy.spellings(file, true));
    // A link's own name could pass a file off as another format, in which its values read as keys.
    let real = spellings.resolved();
    let unreadable = |error| PeekError::Unreadable(LookupError { path: file.to_owned(), ..error });
    let bytes = match files::kind(real).map_err(unreadable)? {
        Some(Kind::File) | None => files::read(real, MOST_BYTES).map_err(unreadable)?,
        Some(Kind::Pipe) => return Err(PeekError::Pipe(file.to_owned())),
        Some(_) => return Err(PeekError::NoFile(file.to_owned())),
    };
    let bytes = bytes.ok_or_else(|| PeekError::Missing(file.to_owned()))?;
    let is_under = |sections| inventory.hit(&spellings, false, sections).map(|hit| hit.is_some());
    let shows_settings = is_under(&[Section::Use, Section::Mask])? && !is_under(&[Section::Read])?;
    let shows = if shows_settings { Disclosure::Settings } else { Disclosure::Keys };
    let mut outline = Outline::disclosing(real, &bytes, shows);
    if let Some(template) = templates::of(&spellings.names[0], &inventory) {
        let name = template.path.file_name().unwrap_or_default().to_string_lossy();
        outline.compare(&name, &template.document);
    }
    Ok(outline)
}
