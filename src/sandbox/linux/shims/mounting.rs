//! Mounts the shims, and keeps each real program within their reach.

use std::collections::BTreeSet;
use std::io::{self, Read};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{env, fs};

use super::script::Shim;
use super::{lasting, listed};
use crate::policy::is_bulk_folder;
use crate::sandbox::linux::overmounts::Overmounts;
use crate::sandbox::linux::run_folder::RunFolder;

/// A login shell may put these first, whatever `PATH` is now.
const SYSTEM_FOLDERS: [&str; 2] = ["/usr/local/bin", "/usr/bin"];
/// Git starts its own subcommands from here, as `pull` does `merge`. Relative to its prefix.
const GIT_CORE_FOLDERS: [&str; 2] = ["lib/git-core", "libexec/git-core"];
const MOST_NEIGHBOURS: usize = 200;

pub fn mount(
    has_stand_ins: bool,
    run_outside: &[String],
    folder: &RunFolder,
    overmounts: &Overmounts,
) -> io::Result<()> {
    let mut names = BTreeSet::from(["git"]);
    names.extend(run_outside.iter().filter_map(|pattern| listed::program_of(pattern)));
    if has_stand_ins {
        names.extend(lasting::programs());
    }
    symlink(env::current_exe()?, folder.writable_path("readignore"))?;
    let interpreter = folder.path.join("readignore");

    let folders = program_folders();
    let found = folders
        .iter()
        .enumerate()
        .flat_map(|(position, it)| names.iter().map(move |name| (position, *name, it.join(name))));
    for (position, name, program) in found.filter(|(.., it)| it.is_file() && !overmounts.hides(it))
    {
        let real = if program.is_symlink() {
            fs::canonicalize(&program)?
        } else {
            move_aside(&program, &format!("prefix-{position}"), folder, overmounts)?
        };
        let shim = Shim { name: name.into(), real: real.into(), run_outside: run_outside.into() };
        let script = format!("shim-{position}-{name}");
        folder.write(&script, shim.text(&interpreter)?.as_bytes())?;
        folder.show_at(&script, &program, &overmounts.view)?;
        if name == "git"
            && let Some(prefix) = program.ancestors().nth(2)
        {
            for copy in GIT_CORE_FOLDERS.map(|core| prefix.join(core).join(name)) {
                if !copy.is_symlink() {
                    folder.show_at(&script, &copy, &overmounts.view)?;
                }
            }
        }
    }
    Ok(())
}

/// Without dependency folders, which a mount would keep from being removed.
fn program_folders() -> BTreeSet<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_else(|| "/bin".into());
    let listed = env::split_paths(&path).chain(SYSTEM_FOLDERS.map(PathBuf::from));
    let is_lasting =
        |folder: &PathBuf| !folder.iter().any(|it| is_bulk_folder(it.as_encoded_bytes()));
    listed
        .filter(|folder| folder.is_absolute())
        .flat_map(fs::canonicalize)
        .filter(is_lasting)
        .collect()
}

/// Binds a program into an imitation of its prefix, since many find their parts by their own path.
fn move_aside(
    program: &Path,
    prefix: &str,
    folder: &RunFolder,
    overmounts: &Overmounts,
) -> io::Result<PathBuf> {
    let link_entries = |of: Option<&Path>, into: &str| {
        let entries = of.into_iter().flat_map(fs::read_dir).flatten().flatten();
        for entry in entries.take(MOST_NEIGHBOURS) {
            match symlink(entry.path(), folder.writable_path(into).join(entry.file_name())) {
                Err(error) if error.kind() != io::ErrorKind::AlreadyExists => return Err(error),
                _ => {}
            }
        }
        Ok(())
    };
    let bin = format!("{prefix}/bin");
    // The programs of one folder share it.
    if fs::create_dir(folder.writable_path(prefix)).is_ok() {
        fs::create_dir(folder.writable_path(&bin))?;
        link_entries(program.ancestors().nth(2), prefix)?;
    }
    let name = program.file_name().ok_or(io::ErrorKind::InvalidInput)?.display();
    let place = format!("{bin}/{name}");
    // A script before it may have brought a link of this name, which must not be written through.
    match fs::remove_file(folder.writable_path(&place)) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
        _ => {}
    }
    let real = folder.bind(program, &place, &overmounts.view)?;
    let mut start = [0; 2];
    if fs::File::open(program).and_then(|mut it| it.read_exact(&mut start)).is_ok()
        && start == *b"#!"
    {
        link_entries(program.parent(), &bin)?;
    }
    Ok(real)
}
