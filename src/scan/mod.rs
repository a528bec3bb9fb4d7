//! Finds secrets in the files where agents keep what they have seen.

mod in_use;
mod records;
mod report;
mod scrub;
mod search;

use std::path::PathBuf;

pub use in_use::Activity;
pub use records::{Record, Records};
pub use report::{Leak, Report, Sighting, Skipped};
pub use scrub::{Scrubbed, scrub};

use crate::policy::Policy;
use crate::secrets::{self, Mask};

/// The user's own values: of this project, of each that a transcript names, and of the environment.
pub fn mask_for<'a>(policy: &'a Policy, records: &Records) -> Result<Mask<'a>, secrets::Error> {
    let folders: Vec<PathBuf> = records.working_folders();
    Mask::for_call(policy, &folders)
}

/// Searches every record. `on_progress` is told of each stretch of bytes that has been read.
pub fn search(records: &Records, mask: &Mask, on_progress: &(dyn Fn(u64) + Sync)) -> Report {
    Report::new(records, search::all(&records.files, mask.masker(), on_progress))
}
