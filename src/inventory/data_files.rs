//! Keeps a protected data set from making every call read it for secrets.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

/// So many data files of each masked folder are read, which is all that a folder of secrets holds.
pub const DATA_FILES_READ: usize = 200;

const DATA_ENDINGS: [&str; 44] = [
    "arrow", "avi", "avro", "bin", "bmp", "csv", "dcm", "doc", "docx", "eml", "flac", "gif", "gz",
    "h5", "heic", "htm", "html", "jpeg", "jpg", "jsonl", "log", "m4a", "mov", "mp3", "mp4",
    "ndjson", "npy", "npz", "ogg", "parquet", "pdf", "pkl", "png", "pt", "svg", "tar", "tif",
    "tiff", "tsv", "wav", "webp", "xls", "xlsx", "zip",
];

/// How many data files a pass has met below each masked folder. It lists the shallowest first.
#[derive(Default)]
pub struct DataFiles {
    counts: FxHashMap<PathBuf, usize>,
}

impl DataFiles {
    /// The count of the topmost masked folder that the pass has listed at or above this one.
    pub fn count_for(&mut self, folder: &Path) -> &mut usize {
        let top = folder.ancestors().find(|top| self.counts.contains_key(*top)).unwrap_or(folder);
        self.counts.entry(top.to_owned()).or_default()
    }
}

/// Counts a file if it is data, and says whether it is past the quota.
pub fn is_surplus(file: &Path, count: &mut usize) -> bool {
    let is_data = |ending: &OsStr| DATA_ENDINGS.iter().any(|it| ending.eq_ignore_ascii_case(it));
    if !file.extension().is_some_and(is_data) {
        return false;
    }
    *count += 1;
    *count > DATA_FILES_READ
}
