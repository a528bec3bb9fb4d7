//! Keeps git from recording a twin as a file's contents.
//!
//! Git does not open a file that looks as its index says. For the other cases an untracked twin or
//! placeholder is ignored, and a tracked one gets a clean filter that gives back the index's
//! contents.

use std::env;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::fd::IntoRawFd;
use std::path::{Path, PathBuf};
use std::process::Command;

use rustix::fs::MemfdFlags;

use super::git_changes::Call;
use crate::host::Places;
use crate::sandbox::linux::git_index::Index;
use crate::sandbox::linux::mount_table::MountTable;
use crate::sandbox::linux::{placeholders, repositories};

const FILTER: &str = "readignore-twin";
/// It fails for a file that the index lacks. A submodule or a hook's other repository inherits the
/// attributes, so a file that is no mount of ours passes as it is.
const CLEAN: &str = "if test -w %f; then cat; else cat >/dev/null; git cat-file blob :%f; fi";

pub fn keep_placeholders_out(call: &Call, root: &Path, command: &mut Command) -> io::Result<()> {
    let table = MountTable::own()?;
    let below = table.mounts_of(placeholders::SOURCE).filter_map(|it| it.strip_prefix(root).ok());
    let protected: Vec<_> = below.filter(|path| !path.as_os_str().is_empty()).collect();
    if protected.is_empty() || call.subcommand == "commit" && tracks_no_twin(call, root, &protected)
    {
        return Ok(());
    }
    refuse_if_filtered(call, root, &protected)?;
    let (mut ignored, mut attributes) = (String::new(), String::new());
    for path in &protected {
        let below = if root.join(path).is_dir() { "/**" } else { "" };
        let pattern = pattern_for(path);
        ignored += &format!("{pattern}\n");
        attributes += &format!("{pattern}{below} filter={FILTER}\n");
    }
    let users = call
        .paths("config", ["-z", "--path", "--get-regexp", r"^core\.(attributes|excludes)file$"]);
    let extended = |key: &str, usual_name: &str, lines: &str| {
        let chosen =
            users.iter().rev().find_map(|it| it.to_str()?.strip_prefix(key)?.strip_prefix('\n'));
        let usual = || Places::from_environment().xdg_config.join("git").join(usual_name);
        // Git, too, takes a file that it cannot read as empty.
        let theirs = fs::read(root.join(chosen.map_or_else(usual, PathBuf::from))).ok();
        let file =
            in_memory(&[&theirs.unwrap_or_default(), b"\n".as_slice(), lines.as_bytes()].concat())?;
        io::Result::Ok(format!(" '{key}={file}'"))
    };
    let (variable, mut settings) = repositories::git_settings();
    settings.push(extended("core.excludesfile", "ignore", &ignored)?);
    settings.push(extended("core.attributesfile", "attributes", &attributes)?);
    settings.push(format!(" 'filter.{FILTER}.clean={CLEAN}' 'filter.{FILTER}.smudge=cat'"));
    settings.push(format!(" 'filter.{FILTER}.required=true'"));
    command.env(variable, settings);
    Ok(())
}

/// Then a commit, which adds no new file, is spared the extra git that our settings cost.
fn tracks_no_twin(call: &Call, root: &Path, protected: &[&Path]) -> bool {
    let folder = crate::host::git_folder(root);
    let is_split = fs::read_dir(&folder)
        .into_iter()
        .flatten()
        .flatten()
        .any(|entry| entry.file_name().as_encoded_bytes().starts_with(b"sharedindex."));
    if is_split || call.moves_repository() || env::var_os("GIT_INDEX_FILE").is_some() {
        return false;
    }
    let Some(index) = fs::read(folder.join("index")).ok().and_then(|it| Index::parse(&it)) else {
        return false;
    };
    let is_tracked = |path: &Path| {
        let path = path.as_os_str().as_encoded_bytes();
        let is_at_or_below = |rest: &[u8]| rest.first().is_none_or(|&byte| byte == b'/');
        index.iter().any(|(name, _)| name.strip_prefix(path).is_some_and(is_at_or_below))
    };
    !protected.iter().any(|path| File::open(root.join(path)).is_ok() && is_tracked(path))
}

/// The repository's own filter, such as git-crypt's, would win over ours and encrypt the twin.
fn refuse_if_filtered(call: &Call, root: &Path, protected: &[&Path]) -> io::Result<()> {
    let has_attributes = |path: &&Path| {
        root.join(path)
            .ancestors()
            .skip(1)
            .take_while(|folder| folder.starts_with(root))
            .any(|folder| folder.join(".gitattributes").exists())
    };
    let is_twin = |path: &&Path| File::open(root.join(path)).is_ok();
    let twins: Vec<_> = protected.iter().copied().filter(is_twin).filter(has_attributes).collect();
    if twins.is_empty() {
        return Ok(());
    }
    let settings = ["-c", "core.checkStat=minimal", "-c", "core.trustctime=false", "-C"];
    let options = call.options.iter().cloned().chain(settings.map(OsString::from));
    let options = options.chain([root.into()]).collect();
    let at_root = Call { options, subcommand: String::new(), arguments: Vec::new() };
    let listed = |options: [&'static str; 3]| {
        options.map(Path::new).into_iter().chain(twins.iter().copied())
    };
    for twin in at_root.paths("diff-files", listed(["-z", "--name-only", "--"])) {
        let answer = at_root.line("check-attr", [Path::new("filter"), Path::new("--"), &twin]);
        if !answer.is_some_and(|answer| answer.as_encoded_bytes().ends_with(b": unspecified")) {
            return Err(io::Error::other(format!(
                "`git {}` was not run: it could record the twin of {}, which has a filter of its \
                 own. Ask the user to commit that file outside the sandbox.",
                call.subcommand,
                twin.display()
            )));
        }
    }
    Ok(())
}

/// Matches this path alone, in both kinds of file. They differ in how they escape, so each unusual
/// byte becomes a `?`.
fn pattern_for(path: &Path) -> String {
    let plain = |&byte: &u8| match byte {
        b'*' | b'[' | b'\\' | b'"' => '?',
        _ if byte.is_ascii_graphic() => char::from(byte),
        _ => '?',
    };
    ['/'].into_iter().chain(path.as_os_str().as_encoded_bytes().iter().map(plain)).collect()
}

/// A path that holds these bytes for as long as this process lives, and the git that it becomes.
pub fn in_memory(bytes: &[u8]) -> io::Result<String> {
    let mut file = File::from(rustix::fs::memfd_create("git-settings", MemfdFlags::empty())?);
    file.write_all(bytes)?;
    // Not `/proc/self`: a hook may close its descriptors before it starts another git.
    Ok(format!("/proc/{}/fd/{}", fs::read_link("/proc/self")?.display(), file.into_raw_fd()))
}
