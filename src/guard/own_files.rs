//! The guard protects itself: policies, includes, settings, log, hook entries and the binary.

use std::env;
use std::path::{Path, PathBuf};

use super::settings_change::keeps_guard_on;
use super::{Change, Guard, HookFile, HookFileKind, Judged};
use crate::host::paths::{resolve, slashed};
use crate::host::read_text;
use crate::policy::{POLICY_FILE_NAMES, Spellings, matches_glob};
use crate::shell::glob;

const ONLY_USER: &str = "Only the user may do that.";
const KEEPS_HOOKS_ON: &str = "which keeps readignore's hooks on";
/// What `install` keeps in a project so that `uninstall` can tell our rules from the user's.
const RECORD_PREFIX: &str = ".readignore.installed";

impl Guard<'_> {
    pub(super) fn check_own_write(&self, file: &Spellings, change: Option<&Change>) -> Judged {
        for path in &self.all_names(file)? {
            if let Some(what) = self.own_file(path).or_else(|| {
                self.is_planted_binary(path).then_some("which a hook would run as readignore")
            }) {
                return Err(self.own_refusal(path, what, ONLY_USER));
            }
            if path.starts_with(&self.policy.places().cache) {
                return Err(self.own_refusal(path, "part of readignore's cache", ONLY_USER));
            }
            for hook_file in self.hook_files_at(path) {
                let old = read_text(file.resolved()).unwrap_or_default();
                if !change.is_some_and(|change| keeps_guard_on(hook_file.kind, &old, change)) {
                    return Err(self.hook_refusal(path, hook_file, change.is_some()));
                }
            }
        }
        Ok(())
    }

    /// `with_contents` is set where everything below a folder goes too.
    pub(super) fn check_own_removal(&self, target: &Spellings, with_contents: bool) -> Judged {
        for path in &target.names {
            if let Some(what) = self.own_file(path) {
                return Err(self.own_refusal(path, what, ONLY_USER));
            }
            if self.hook_files_at(path).any(|hook_file| is_in_use(hook_file, path)) {
                return Err(self.own_refusal(
                    path,
                    KEEPS_HOOKS_ON,
                    "Leave it out (`git clean` takes `-e`), or ask the user.",
                ));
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
                .chain(self.hook_files_below(target))
                .filter(is_below)
                .find(|path| path.exists())
            {
                return Err(self.own_refusal(&path, "which readignore needs", ONLY_USER));
            }
        }
        Ok(())
    }

    fn hook_refusal(&self, path: &Path, hook_file: &HookFile, is_shown: bool) -> super::Finding {
        let advice = match hook_file.kind {
            HookFileKind::Json(_) | HookFileKind::Toml(_) if !is_shown => {
                "Leave that file out, or edit it with a tool that shows the new text."
            }
            HookFileKind::Json(_) | HookFileKind::Toml(_) => {
                "Leave the hooks, and the keys that switch them off, as they are. Other edits pass."
            }
            HookFileKind::Ours => ONLY_USER,
        };
        self.own_refusal(path, KEEPS_HOOKS_ON, advice)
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
            .chain(self.policy.names_by_symlink(real)?)
            .chain(policies.chain(in_home).filter(leads_here))
            .collect())
    }

    fn own_places(&self) -> impl Iterator<Item = PathBuf> {
        let places = self.policy.places();
        places.config_folders().into_iter().chain([places.state.clone()]).chain(env::current_exe())
    }

    /// Says what a path is, if it is readignore's own.
    fn own_file(&self, path: &Path) -> Option<&'static str> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        if POLICY_FILE_NAMES.contains(&name.as_str()) {
            Some("a policy file")
        } else if self
            .policy
            .loaded_files()
            .iter()
            .any(|file| file.includes.iter().any(|include| include == path))
        {
            Some("which a policy file includes")
        } else if name.starts_with(RECORD_PREFIX)
            || self.own_places().any(|place| path.starts_with(place))
        {
            Some("one of readignore's own files")
        } else if self.policy.settings().policy_refs.iter().any(|trusted| holds_ref(path, trusted))
        {
            Some("which holds the git ref whose policy is trusted")
        } else {
            None
        }
    }

    fn is_planted_binary(&self, path: &Path) -> bool {
        let is_on_path = |folder: &Path| {
            env::split_paths(&env::var_os("PATH").unwrap_or_default())
                .any(|listed| self.policy.cwd().join(listed) == folder)
        };
        path.file_stem().is_some_and(|stem| stem == "readignore")
            && path.parent().is_some_and(is_on_path)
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
            matches_glob(pattern.as_bytes(), &text, true) && !self.is_elsewhere(path)
        })
    }

    /// Whether a path is in some scratch folder that has nothing to do with this project.
    fn is_elsewhere(&self, path: &Path) -> bool {
        let is_scratch = [env::temp_dir(), "/tmp".into(), "/private".into(), "/var".into()]
            .iter()
            .any(|folder| path.starts_with(folder));
        is_scratch
            && !path.starts_with(&self.policy.places().home)
            && !path.starts_with(self.policy.project_root())
    }

    /// The hook files in force that may lie below a folder.
    fn hook_files_below(&self, folder: &Spellings) -> Vec<PathBuf> {
        let places = self.policy.places();
        let bases: Vec<_> = self
            .policy
            .cwd()
            .ancestors()
            .chain([
                &*places.home,
                &places.xdg_config,
                &places.home.join("Documents"),
                Path::new("/etc/claude-code"),
            ])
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
                let paths = glob::expand(&pattern, base, Default::default())
                    .unwrap_or_default()
                    .into_iter()
                    .map(|path| base.join(path));
                found.extend(paths.filter(|path| is_in_use(hook_file, path)));
            }
        }
        found
    }
}

/// Settings that do not run readignore may go.
fn is_in_use(hook_file: &HookFile, path: &Path) -> bool {
    path.is_file()
        && (hook_file.kind == HookFileKind::Ours
            || read_text(path).is_ok_and(|text| text.contains("readignore")))
}

fn holds_ref(path: &Path, reference: &str) -> bool {
    path.ends_with(".git")
        || path.ends_with(".git/packed-refs")
        || path.ends_with(reference) && path.iter().any(|part| part == ".git")
}
