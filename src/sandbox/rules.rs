//! What one path needs: the policy's verdict, with the sandbox's additions and exceptions.

use std::ffi::OsStr;
use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

use super::error::Result;
use super::hook_files::HookFiles;
use super::large_folders::{self, Links};
use super::plan::{Restriction, Role};
use super::request::Request;
use crate::agents;
use crate::guard::HookFileKind;
use crate::host::paths::slashed;
use crate::host::read_text;
use crate::policy::{
    FOREIGN_IGNORE_FILES, Generated, IgnoreList, POLICY_FILE_NAMES, Policy, PolicyFile, Rule,
    Section, is_bulk_folder,
};

/// Public certificates that packages ship, without which pip, requests and gRPC cannot connect.
pub const CERTIFICATE_BUNDLES: [&str; 2] = ["cacert.pem", "roots.pem"];

/// Where Stripe's libraries keep the only roots that they trust.
pub const LIBRARY_BUNDLE: &str = "data/ca-certificates.crt";

/// What a path needs.
#[derive(Debug, Default)]
pub struct Need {
    pub restriction: Option<Restriction>,
    /// How many of the folders above it must keep their names.
    pub pinned_folders: usize,
    pub role: Role,
    /// A `[read]` rule matches it, yet it stays readable.
    pub is_exception: bool,
}

/// The part of the sandbox's rules that is fixed at the start.
pub struct Rules {
    pub root: PathBuf,
    /// `--allow-read`, relative to the project and again to anywhere.
    pub allowed: Vec<PolicyFile>,
    /// `--untrusted`, for each folder from the working folder up to the project's root.
    pub distrusted: Vec<PolicyFile>,
    /// The launched agent's own.
    pub logins: Vec<PathBuf>,
    pub hook_files: HookFiles,
    /// Whether the command has started.
    pub is_live: bool,
    /// Keys in test folders that are no test's own. One that is saved by rename looks new.
    held_keys: Mutex<FxHashSet<PathBuf>>,
    /// The folders that were closed at the start, by device and inode.
    closed: Mutex<FxHashSet<(u64, u64)>>,
    /// Whether git ignores each output folder asked about.
    generated: Mutex<FxHashMap<PathBuf, bool>>,
}

impl Rules {
    pub fn new(policy: &Policy, request: &Request) -> Result<Self> {
        let (root, home) = (policy.project_root(), &policy.places().home);
        let read_section = |lines: &[String], source: &str, base: &Path| {
            PolicyFile::parse(
                &format!("[read]\n{}", lines.join("\n")),
                Path::new(source),
                base,
                home,
            )
        };
        let patterns = [request.allow_read.as_slice(), &policy.settings().allow_read].concat();
        let bases = if patterns.is_empty() { vec![] } else { vec![&root, Path::new("/")] };

        let checkout_paths: Vec<_> = checkout_paths().map(|path| format!("/{path}")).collect();
        let checkout = policy.cwd().ancestors().take_while(|folder| folder.starts_with(&root));
        let distrusted = checkout.filter(|folder| request.untrusted && folder != home);

        let logins = request.agent().into_iter().flat_map(|agent| agent.launch.logins);
        Ok(Self {
            allowed: bases
                .into_iter()
                .map(|base| Ok(read_section(&patterns, "--allow-read", base)?))
                .collect::<Result<_>>()?,
            distrusted: distrusted
                .map(|base| Ok(read_section(&checkout_paths, "--untrusted", base)?))
                .collect::<Result<_>>()?,
            logins: logins.map(|login| home.join(login)).collect(),
            hook_files: HookFiles::new(),
            is_live: false,
            held_keys: Mutex::default(),
            closed: Mutex::default(),
            generated: Mutex::default(),
            root,
        })
    }

    /// A quick test that is true for each path that needs an overmount although no rule names it.
    pub fn may_be_ours(&self, path: &Path, name: &OsStr) -> bool {
        POLICY_FILE_NAMES.iter().any(|policy| name == *policy)
            || self.hook_files.may_include(path, name)
            || !self.distrusted.is_empty() && self.is_near_checkout_path(path)
    }

    fn is_near_checkout_path(&self, path: &Path) -> bool {
        let path = slashed(path);
        self.distrusted.iter().any(|file| {
            let below = path.get(file.base.as_os_str().len() + 1..).unwrap_or_default();
            checkout_paths().any(|named| below.starts_with(named.as_bytes()))
        })
    }

    /// `rule_in` gives the rule of a section that matches the path.
    pub fn need(
        &self,
        policy: &Policy,
        path: &Path,
        is_folder: bool,
        rule_in: impl Fn(Section) -> Result<Option<Rule>>,
    ) -> Result<Need> {
        let generated = self.generated_folder_above(path, &policy.places().home);
        let mut need = Need::default();
        if self
            .distrusted
            .iter()
            .any(|file| file.matching(path, is_folder, Section::Read).is_some())
        {
            return Ok(Need {
                restriction: Some(Restriction::Unreadable),
                role: Role::Distrusted,
                ..need
            });
        }

        for (section, restriction) in [
            (Section::Read, Restriction::Unreadable),
            (Section::Use, Restriction::Twin),
            (Section::Edit, Restriction::ReadOnly),
        ] {
            let Some(rule) = rule_in(section)? else { continue };
            if section.is_unreadable() && self.is_test_key(policy, path, &rule) {
                continue;
            }
            // A package's own `migrations/` is not what the rule's author meant. A copied secret
            // is still a secret, but a branch named `x.key` is none.
            if let Some(folder) = generated
                && !names_a_place(&rule)
                && !policy.protection(folder, true)?.has(section)
            {
                let is_public = folder.ends_with(".git")
                    || CERTIFICATE_BUNDLES.iter().any(|name| path.ends_with(name));
                if section == Section::Edit || is_folder || is_public {
                    continue;
                }
                need.role = Role::Disposable;
            }
            if self.logins.iter().any(|login| login == path) {
                return Ok(Need { is_exception: true, ..need });
            }
            need.is_exception = section.is_unreadable() && self.stays_readable(path, is_folder);
            need.restriction =
                Some(if need.is_exception { Restriction::ReadOnly } else { restriction });
            need.pinned_folders = folders_named_by(&rule, path);
            if section == Section::Use
                && need.role == Role::Plain
                && (rule_in(Section::Edit)?.is_some()
                    || self.hook_files.find(path, is_folder).is_some())
            {
                need.role = Role::Fixed;
            }
            return Ok(need);
        }
        if generated.is_none() && is_policy_file(path) {
            need.restriction = Some(Restriction::ReadOnly);
        } else if generated.is_none()
            && let Some(file) = self.hook_files.find(path, is_folder)
        {
            need.restriction = Some(Restriction::ReadOnly);
            need.pinned_folders = file.path.trim_matches('/').matches('/').count();
            if file.kind != HookFileKind::Ours && self.distrusted.is_empty() {
                need.role = Role::Settings(file.kind);
            }
        }
        Ok(need)
    }

    /// Closes a `[read]` folder as a whole if it is large, and returns the links in it. During the
    /// run that would not reach a process that is already in the folder.
    pub fn close(&self, folder: &Path, metadata: &Metadata, cwd: &Path) -> Option<Links> {
        let closed = || self.closed.lock().unwrap_or_else(PoisonError::into_inner);
        let identity = (metadata.dev(), metadata.ino());
        if cwd.starts_with(folder) || self.is_live && !closed().contains(&identity) {
            return None;
        }
        let must_stay = |path: &Path, is_folder| {
            self.stays_readable(path, is_folder) || self.logins.iter().any(|login| login == path)
        };
        let links = large_folders::links_if_large(folder, must_stay)?;
        closed().insert(identity);
        Some(links)
    }

    fn is_test_key(&self, policy: &Policy, path: &Path, rule: &Rule) -> bool {
        if !policy.is_place_for_test_key(path, rule) {
            return false;
        }
        let mut held = self.held_keys.lock().unwrap_or_else(PoisonError::into_inner);
        let is_own = self.is_live && !held.contains(path) && policy.is_test_key(path, rule);
        if !is_own {
            held.insert(path.to_owned());
        }
        is_own
    }

    fn stays_readable(&self, path: &Path, is_folder: bool) -> bool {
        let is_allowed =
            |file: &PolicyFile| file.matching(path, is_folder, Section::Read).is_some();
        is_ignore_file(path) || self.allowed.iter().any(is_allowed)
    }

    /// The outermost dependency or build folder above a path, within the project or the home
    /// folder.
    pub fn generated_folder_above<'a>(&self, path: &'a Path, home: &Path) -> Option<&'a Path> {
        let is_inside =
            |folder: &&Path| !self.root.starts_with(folder) && !home.starts_with(folder);
        path.ancestors()
            .skip(1)
            .take_while(is_inside)
            .filter(|folder| self.is_generated(folder))
            .last()
    }

    fn is_generated(&self, folder: &Path) -> bool {
        let name = folder.file_name().unwrap_or_default();
        is_bulk_folder(name.as_encoded_bytes())
            || Generated::of(name.as_encoded_bytes()) == Some(Generated::Output)
                && *self
                    .generated
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .entry(folder.to_owned())
                    .or_insert_with(|| is_git_ignored(folder))
    }
}

fn checkout_paths() -> impl Iterator<Item = &'static str> {
    agents::ALL.iter().flat_map(|agent| agent.launch.checkout_paths).copied()
}

/// Hooks that run inside must be able to read these.
fn is_ignore_file(path: &Path) -> bool {
    let is_named =
        |name: &OsStr| POLICY_FILE_NAMES.iter().chain(FOREIGN_IGNORE_FILES).any(|it| name == *it);
    path.file_name().is_some_and(is_named)
}

pub fn is_policy_file(path: &Path) -> bool {
    POLICY_FILE_NAMES.iter().any(|name| path.ends_with(name))
}

/// Whether a rule spells out where its files are, as opposed to matching a name at any depth.
pub fn names_a_place(rule: &Rule) -> bool {
    rule.anchored && !rule.glob.starts_with("**/")
}

fn folders_named_by(rule: &Rule, path: &Path) -> usize {
    if names_a_place(rule) {
        path.strip_prefix(&rule.base)
            .map_or(0, |below| below.components().count().saturating_sub(1))
    } else {
        rule.glob.trim_start_matches("**/").matches('/').count()
    }
}

/// Outside a repository nothing says otherwise, so the name alone decides.
fn is_git_ignored(folder: &Path) -> bool {
    let Some(repository) = crate::host::git_root(folder) else { return true };
    let mut above = folder.ancestors().skip(1).take_while(|above| above.starts_with(&repository));
    let verdict = above.find_map(|above| {
        let list = above.join(".gitignore");
        let text = fs::metadata(&list)
            .is_ok_and(|list| list.is_file())
            .then(|| read_text(&list).ok())??;
        IgnoreList::new(text.lines(), false)
            .last_match(&slashed(folder.strip_prefix(above).ok()?), true)
    });
    verdict == Some(true)
}
