//! `ssh` refuses an included file that belongs to neither root nor the user, and an ordinary user's
//! namespace shows root's files as `nobody`'s. So each gets an overmount with a copy of the user's.

use std::collections::BTreeSet;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::overmounts::Overmounts;
use super::run_folder::RunFolder;
use crate::host::glob::matches_path;

const SYSTEM_FOLDER: &str = "/etc/ssh";
const MOST_FILES: usize = 100;

pub fn show_as_own(home: &Path, folder: &RunFolder, overmounts: &Overmounts) -> io::Result<()> {
    let user = rustix::process::geteuid().as_raw();
    let (system, personal) = (Path::new(SYSTEM_FOLDER), &home.join(".ssh"));
    let mut pending =
        vec![(system.join("ssh_config"), system), (personal.join("config"), personal)];
    let mut seen = BTreeSet::new();
    while let Some((file, base)) = pending.pop()
        && seen.len() < MOST_FILES
    {
        // What we cannot read, `ssh` cannot either.
        let Ok(file) = fs::canonicalize(file) else { continue };
        let Some(metadata) = fs::metadata(&file).ok().filter(fs::Metadata::is_file) else {
            continue;
        };
        if !seen.insert(file.clone()) || overmounts.hides(&file) {
            continue;
        }
        let Ok(text) = fs::read_to_string(&file) else { continue };
        pending.extend(included_by(&text, base).into_iter().map(|file| (file, base)));
        if ![0, user].contains(&metadata.uid()) {
            let name = format!("ssh_config.{}", seen.len());
            folder.write(&name, text.as_bytes())?;
            folder.show_at(&name, &file, &overmounts.view)?;
        }
    }
    Ok(())
}

fn included_by(config: &str, base: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for mut words in config.lines().map(str::split_whitespace) {
        if !words.next().is_some_and(|keyword| keyword.eq_ignore_ascii_case("include")) {
            continue;
        }
        for pattern in words.map(|word| base.join(word.trim_matches('"'))) {
            let (Some(folder), Some(glob)) = (pattern.parent(), pattern.file_name()) else {
                continue;
            };
            let is_named = |entry: &fs::DirEntry| {
                matches_path(glob.as_encoded_bytes(), entry.file_name().as_encoded_bytes(), false)
            };
            let entries = fs::read_dir(folder).into_iter().flatten().flatten();
            files.extend(entries.filter(is_named).map(|entry| entry.path()));
        }
    }
    files
}
