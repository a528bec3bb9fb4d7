//! Recognises the files that our hooks depend on.

use std::ffi::OsStr;
use std::path::Path;

use rustc_hash::FxHashSet;

use crate::agents;
use crate::guard::{HookFile, HookFileKind};
use crate::policy::paths::slashed;
use crate::policy::{matches_glob, read_text};

pub struct HookFiles {
    pub all: Vec<HookFile>,
    /// The last part of each path.
    names: FxHashSet<&'static [u8]>,
    /// What stands before and after the wildcard, in the paths that have one.
    wildcards: Vec<(&'static str, &'static str)>,
}

impl HookFiles {
    pub fn new() -> Self {
        let all = agents::hook_files();
        let paths = || all.iter().map(|file| file.path.trim_end_matches('/'));
        let names = paths().filter_map(|path| path.rsplit('/').next()).map(str::as_bytes).collect();
        let wildcards =
            paths().filter_map(|path| Some((path.split_once('*')?.0, path.rsplit_once('*')?.1))).collect();
        Self { all, names, wildcards }
    }

    /// A test that is quick enough for every entry of a walk, and true for each hook file.
    pub fn may_include(&self, path: &Path, name: &OsStr) -> bool {
        let (path, name) = (path.as_os_str().as_encoded_bytes(), name.as_encoded_bytes());
        let fits = |(before, after): &(&str, &str)| {
            let (folder, start) = before.split_at(before.rfind('/').map_or(0, |slash| slash + 1));
            name.ends_with(after.as_bytes())
                && name.starts_with(start.as_bytes())
                && path[..path.len() - name.len()].ends_with(folder.as_bytes())
        };
        self.names.contains(name) || self.wildcards.iter().any(fits)
    }

    /// If our hooks depend on this path, how many folders above it are part of its name.
    pub fn folders_in_name(&self, path: &Path, is_folder: bool) -> Option<usize> {
        if !self.may_include(path, path.file_name()?) {
            return None;
        }
        let is_named = |file: &&HookFile| {
            let glob = format!("**/{}", file.path.trim_matches('/'));
            file.path.ends_with('/') == is_folder && matches_glob(glob.as_bytes(), &slashed(path), false)
        };
        let file = self.all.iter().find(is_named)?;
        // Agents save their own choices to shared settings, so those stay writable unless we are in them.
        let holds_ours = || path.is_file() && read_text(path).is_ok_and(|text| text.contains("readignore"));
        (file.kind == HookFileKind::Ours || holds_ours())
            .then(|| file.path.trim_matches('/').matches('/').count())
    }
}
