//! Recognises the files that our hooks depend on.

use std::ffi::OsStr;
use std::path::Path;

use rustc_hash::FxHashSet;

use crate::agents;
use crate::guard::{HookFile, HookFileKind};
use crate::host::paths::slashed;
use crate::host::{glob::matches_path, ours};

pub struct HookFiles {
    pub all: Vec<HookFile>,
    /// The last part of each path.
    names: FxHashSet<&'static [u8]>,
    wildcards: Vec<Wildcard>,
}

/// A path such as `.claude/settings*.json`.
struct Wildcard {
    folder: &'static str,
    start: &'static str,
    end: &'static str,
}

impl Wildcard {
    fn of(path: &'static str) -> Option<Self> {
        let (before, end) = (path.split_once('*')?.0, path.rsplit_once('*')?.1);
        let (folder, start) = before.split_at(before.rfind('/').map_or(0, |slash| slash + 1));
        Some(Self { folder, start, end })
    }

    fn may_match(&self, folder: &[u8], name: &[u8]) -> bool {
        // Most names differ in the first byte tried, long before a call to `memcmp` would pay.
        let ends_with =
            |text: &[u8], end: &str| text.iter().rev().zip(end.bytes().rev()).all(|(a, b)| *a == b);
        ends_with(name, self.end)
            && name.iter().zip(self.start.bytes()).all(|(a, b)| *a == b)
            && ends_with(folder, self.folder)
    }
}

impl HookFiles {
    pub fn new() -> Self {
        let all = agents::hook_files();
        let paths = || all.iter().map(|file| file.path.trim_end_matches('/'));
        let names = paths().filter_map(|path| path.rsplit('/').next()).map(str::as_bytes).collect();
        let wildcards = paths().filter_map(Wildcard::of).collect();
        Self { all, names, wildcards }
    }

    /// A test that is quick enough for every entry of a walk, and true for each hook file.
    pub fn may_include(&self, path: &Path, name: &OsStr) -> bool {
        let (path, name) = (path.as_os_str().as_encoded_bytes(), name.as_encoded_bytes());
        let folder = &path[..path.len() - name.len()];
        self.names.contains(name)
            || self.wildcards.iter().any(|wildcard| wildcard.may_match(folder, name))
    }

    /// The hook file at this path, if our hooks depend on it.
    pub fn find(&self, path: &Path, is_folder: bool) -> Option<&HookFile> {
        if !self.may_include(path, path.file_name()?) {
            return None;
        }
        let is_named = |file: &&HookFile| {
            let glob = format!("**/{}", file.path.trim_matches('/'));
            file.path.ends_with('/') == is_folder
                && matches_path(glob.as_bytes(), &slashed(path), false)
        };
        let file = self.all.iter().find(is_named)?;
        // Agents save their choices to shared settings, which stay writable unless we are in them.
        let holds_ours = || ours::is_named_in_file(path).unwrap_or(true);
        (file.kind == HookFileKind::Ours || holds_ours()).then_some(file)
    }
}
