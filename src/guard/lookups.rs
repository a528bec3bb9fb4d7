//! Questions about files whose doubtful answer is the one that protects.

use std::io::ErrorKind;
use std::path::Path;

use super::refusal::{Judged, Refusal};
use crate::host::files;

/// Larger files count as different.
const LARGEST_COMPARED: usize = 64 << 20;

/// False only where the system says that nothing is there, or that nothing can have this name.
pub(super) fn may_exist(path: &Path) -> bool {
    files::exists(path).unwrap_or_else(|error| {
        !matches!(error.cause.kind(), ErrorKind::InvalidFilename | ErrorKind::InvalidInput)
    })
}

pub(super) fn have_same_contents(first: &Path, second: &Path) -> Judged<bool> {
    let size = |path| {
        let file = files::metadata(path)?.filter(std::fs::Metadata::is_file);
        Ok::<_, Refusal>(file.map(|file| file.len()))
    };
    match (size(first)?, size(second)?) {
        (Some(one), Some(other)) if one == other && one <= LARGEST_COMPARED as u64 => {
            Ok(files::read(first, LARGEST_COMPARED)? == files::read(second, LARGEST_COMPARED)?)
        }
        _ => Ok(false),
    }
}
