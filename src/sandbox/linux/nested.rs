//! Carries new covers into mount namespaces that were made inside the sandbox and cut off from it.

use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use rustc_hash::FxHashSet;
use rustix::fs::{Dir, Mode, OFlags, fstat, openat};

use super::view::{self, View};
use crate::sandbox::plan::{Cover, Target};

/// Copies each target's cover to every nested namespace that shows the real file at the same path.
pub fn cover(view: &View, targets: &[&Target]) -> io::Result<()> {
    if targets.is_empty() {
        return Ok(());
    }
    for (namespace, root) in namespaces(view)? {
        for target in targets {
            let (Some(theirs), Some(ours)) =
                (view::open_below(&root, &target.path)?, view.open(&target.path)?)
            else {
                continue;
            };
            let stat = fstat(&theirs)?;
            let is_real = (stat.st_dev, stat.st_ino) == (target.metadata.dev(), target.metadata.ino());
            let needs_stand_in = target.cover == Cover::Unreadable && target.metadata.is_file();
            if is_real && (needs_stand_in || !view::is_read_only(&theirs)?) {
                // Either fails only if the file or the namespace's mount has gone meanwhile.
                let Ok(copy) = view::copy(ours, "") else { continue };
                let _ = view.visit(&namespace, || view::attach(copy, theirs))?;
            }
        }
    }
    Ok(())
}

/// Each other mount namespace that a process in the sandbox is in, with that process's root.
fn namespaces(view: &View) -> io::Result<Vec<(File, OwnedFd)>> {
    let Some(processes) = view.open(Path::new("/proc"))? else { return Ok(Vec::new()) };
    let open = |path: String, flags| openat(&processes, path, flags | OFlags::CLOEXEC, Mode::empty());
    let mut known = FxHashSet::from_iter([view.namespace().metadata()?.ino()]);
    let mut found = Vec::new();
    for entry in Dir::new(open(".".to_owned(), OFlags::DIRECTORY)?)? {
        let Ok(process) = entry?.file_name().to_string_lossy().parse::<u32>() else { continue };
        if let Ok(namespace) = open(format!("{process}/ns/mnt"), OFlags::RDONLY)
            && let Ok(root) = open(format!("{process}/root"), OFlags::PATH)
            && known.insert(fstat(&namespace)?.st_ino)
        {
            found.push((namespace.into(), root));
        }
    }
    Ok(found)
}
