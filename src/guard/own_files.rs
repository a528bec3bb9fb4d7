//! The guard protects itself: policies, includes, settings, log, hook entries and the binary.

use std::env;
use std::path::{Path, PathBuf};

use super::call::Change;
use super::context::Guard;
use super::hook_file::{HookFile, HookFileKind};
use super::lookups::may_exist;
use super::refusal::{Judged, OwnRole, Refusal};
use super::settings_change::keeps_guard_on;
use crate::host::glob::matches_path;
use crate::host::paths::{resolve, slashed};
use crate::host::{decode_text, files, ours};
use crate::policy::{POLICY_FILE_NAMES, Spellings};
use crate::programs::matching_paths;

const LARGEST_SETTINGS: usize = 64 << 20;
/// What `install` keeps in a project so that `uninstall` can tell our rules from the user's.
const RECORD_PREFIX: &str = ".readignore.installed";

impl Guard<'_> {
    pub(super) fn check_own_write(&self, file: &Spellings, change: Option<&Change>) -> Judged {
        for path in &self.all_names(file)? {
            if let Some(role) = self.own_role(path) {
                return Err(Refusal::own(path, role));
            }
            if self.is_planted_binary(path) {
                return Err(Refusal::own(path, OwnRole::PlantedProgram));
            }
            if path.starts_with(&self.policy.places().cache) {
                return Err(Refusal::own(path, OwnRole::Cache));
            }
            for hook_file in self.hook_files_at(path) {
                let role = match change {
                    _ if hook_file.kind == HookFileKind::Ours => OwnRole::Hook,
                    None | Some(Change::Insert(_) | Change::Append(_) | Change::AppendLines(_)) => {
                        OwnRole::UnseenSettings
                    }
                    Some(change) if keeps_guard_on(hook_file.kind, &text_of(path)?, change) => {
                        continue;
                    }
                    Some(_) => OwnRole::SwitchedSettings,
                };
                return Err(Refusal::own(path, role));
            }
        }
        Ok(())
    }

    /// `with_contents` is set where everything below a folder goes too.
    pub(super) fn check_own_removal(&self, target: &Spellings, with_contents: bool) -> Judged {
        for path in &target.names {
            if target.is_folder() && self.is_hook_folder(path) {
                return Err(Refusal::own(path, OwnRole::Hook));
            }
            match self.own_role(path) {
                Some(OwnRole::PolicyFile) => {
                    return Err(Refusal::own(path, OwnRole::RemovedPolicyFile));
                }
                Some(role) => return Err(Refusal::own(path, role)),
                None => {}
            }
            if self.hook_files_at(path).any(|hook_file| is_in_use(hook_file, path)) {
                return Err(Refusal::own(path, OwnRole::RemovedSettings));
            }
        }
        // A scratch copy of a project may go, so only what is in force here counts below a folder.
        if with_contents && target.is_folder() {
            let is_below =
                |path: &PathBuf| target.names.iter().any(|folder| path.starts_with(folder));
            let in_force = self.policy.files_above(self.policy.cwd())?;
            let policies =
                in_force.iter().flat_map(|file| file.includes.iter().chain([&file.path])).cloned();
            if let Some(path) = policies
                .chain(self.own_places())
                .chain(self.hook_files_below(target)?)
                .filter(is_below)
                .find(|path| may_exist(path))
            {
                return Err(Refusal::own(&path, self.own_role(&path).unwrap_or(OwnRole::Hook)));
            }
        }
        Ok(())
    }

    /// A policy or an agent's settings may be a link into a repository of dotfiles.
    fn all_names(&self, file: &Spellings) -> Judged<Vec<PathBuf>> {
        let (real, home) = (file.resolved(), &self.policy.places().home);
        let policies = self.policy.loaded_files();
        let policies = policies
            .iter()
            .flat_map(|policy| policy.includes.iter().chain([&policy.path]))
            .cloned();
        let has_same_ending = |hook_file: &&HookFile| {
            Path::new(hook_file.path).extension() == real.extension() && file.metadata.is_some()
        };
        let in_home = self
            .hook_files
            .iter()
            .filter(has_same_ending)
            .map(|hook_file| home.join(hook_file.path.replace('*', "")));
        let leads_here = |path: &PathBuf| path.exists() && resolve(path, home, true).path == real;
        Ok(file
            .names
            .iter()
            .cloned()
            .chain(self.inventory.names_by_symlink(real)?)
            .chain(policies.chain(in_home).filter(leads_here))
            .collect())
    }

    fn own_places(&self) -> impl Iterator<Item = PathBuf> {
        let places = self.policy.places();
        places.config_folders().into_iter().chain([places.state.clone()]).chain(env::current_exe())
    }

    /// Says what a path is, if it is readignore's own.
    fn own_role(&self, path: &Path) -> Option<OwnRole> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        if POLICY_FILE_NAMES.contains(&name.as_str()) {
            Some(OwnRole::PolicyFile)
        } else if self
            .policy
            .loaded_files()
            .iter()
            .any(|file| file.includes.iter().any(|include| include == path))
        {
            Some(OwnRole::Included)
        } else if name.starts_with(RECORD_PREFIX)
            || self.own_places().any(|place| path.starts_with(place))
        {
            Some(OwnRole::Data)
        } else if self.policy.settings().policy_refs.iter().any(|trusted| holds_ref(path, trusted))
        {
            Some(OwnRole::TrustedRef)
        } else {
            None
        }
    }

    fn is_planted_binary(&self, path: &Path) -> bool {
        ours::has_our_name(path)
            && self.program_folders().any(|on_path| path.parent() == Some(&on_path))
    }

    fn program_folders(&self) -> impl Iterator<Item = PathBuf> {
        let listed: Vec<_> = env::var_os("PATH").iter().flat_map(env::split_paths).collect();
        listed.into_iter().map(|folder| self.policy.cwd().join(folder))
    }

    /// Whether the place of a new folder could make a file in it one that the guard needs.
    pub(super) fn may_hold_own_files(&self, folder: &Path) -> bool {
        let name = folder.file_name().map_or(&[][..], |name| name.as_encoded_bytes());
        let is_on_the_way = |hook_file: &HookFile| {
            hook_file.path.split('/').any(|part| matches_path(part.as_bytes(), name, true))
        };
        let mut own = self.own_places().chain([self.policy.places().cache.clone()]);
        self.hook_files.iter().any(is_on_the_way)
            || own.any(|place| place.starts_with(folder) || folder.starts_with(place))
            || self.program_folders().any(|on_path| on_path.starts_with(folder))
    }

    /// Those that an agent started in this project or by this user would read at that path.
    fn hook_files_at<'p>(&'p self, path: &'p Path) -> impl Iterator<Item = &'p HookFile> {
        let text = slashed(path);
        self.hook_files.iter().filter(move |hook_file| {
            let below = if hook_file.path.ends_with('/') { "**" } else { "" };
            let pattern = format!(
                "{}{}{below}",
                if hook_file.path.starts_with('/') { "" } else { "**/" },
                hook_file.path
            );
            matches_path(pattern.as_bytes(), &text, true) && !self.is_in_scratch_folder(path)
        })
    }

    /// Whether all that a folder holds is ours, as with the shell wrapper's start-up files.
    fn is_hook_folder(&self, folder: &Path) -> bool {
        let inside = folder.join("any");
        self.hook_files_at(&inside).any(|hook_file| hook_file.path.ends_with('/'))
    }

    /// The hook files in force that may lie below a folder.
    fn hook_files_below(&self, folder: &Spellings) -> Judged<Vec<PathBuf>> {
        let places = self.policy.places();
        let bases: Vec<_> = self
            .policy
            .cwd()
            .ancestors()
            .chain([&*places.home, &places.xdg_config, &places.home.join("Documents")])
            .map(Path::to_owned)
            .collect();
        let mut found = Vec::new();
        for (base, hook_file) in bases
            .iter()
            .flat_map(|base| self.hook_files.iter().map(move |hook_file| (base, hook_file)))
        {
            if folder.names.iter().any(|name| base.join(hook_file.path).starts_with(name)) {
                let pattern = if hook_file.path.ends_with('/') {
                    format!("{}*", hook_file.path)
                } else {
                    hook_file.path.to_owned()
                };
                let paths = matching_paths(&pattern, base)
                    .map_err(Refusal::unjudged)?
                    .into_iter()
                    .map(|path| base.join(path));
                found.extend(paths.filter(|path| is_in_use(hook_file, path)));
            }
        }
        Ok(found)
    }
}

/// Empty for a file that is yet to be made.
fn text_of(path: &Path) -> Judged<String> {
    let bytes = files::read(path, LARGEST_SETTINGS)?;
    Ok(bytes.map_or_else(String::new, |bytes| decode_text(&bytes).into_owned()))
}

/// Settings that are known not to run readignore may go.
fn is_in_use(hook_file: &HookFile, path: &Path) -> bool {
    path.is_file()
        && (hook_file.kind == HookFileKind::Ours
            || !matches!(ours::is_named_in_file(path), Ok(false)))
}

fn holds_ref(path: &Path, reference: &str) -> bool {
    path.ends_with(".git")
        || path.ends_with(".git/packed-refs")
        || path.ends_with(reference) && path.iter().any(|part| part == ".git")
}
