//! Walks regions of the file system and plans an overmount for what it finds. It changes nothing.

use std::fs::{self, Metadata};
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};
use std::thread;

use rustc_hash::FxHashSet;

use super::backlog::Backlog;
use super::error::Result;
use super::plan::{Plan, Restriction, Role, Target};
use super::regions::{self, NEARBY, Region, UNLIMITED};
use super::rules::{LIBRARY_BUNDLE, Need, Rules};
use crate::audit::consent::grants_folder;
use crate::host::files::Kind;
use crate::host::paths::resolve;
use crate::policy::{Entry, Policy, Section, Step, is_bulk_folder};

/// No secret of the user's is here. A link in a protected folder, such as a Python environment
/// named `.env`, must not take the system's interpreter with it.
const SYSTEM_FOLDERS: [&str; 6] = ["/proc", "/sys", "/dev", "/usr/bin", "/usr/lib", "/usr/share"];

/// Up to this many folders, starting threads costs more than it saves.
const FOLDERS_FOR_ONE_THREAD: usize = 100;
const MOST_THREADS: usize = 6;
/// A walk recurses, and a path can hold 2,000 levels.
const STACK_BYTES: usize = 8 << 20;

/// Told of each folder just before it is listed, so that nothing can arrive there unnoticed.
pub type OnFolder<'a> = &'a (dyn Fn(&Path) -> Result<()> + Sync);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Finding {
    Unprotected,
    Protected,
    /// A folder that needs no walk.
    Closed,
}

pub struct Survey<'a> {
    policy: &'a Policy,
    rules: &'a Rules,
    on_folder: OnFolder<'a>,
    pub plan: Plan,
    /// Links to folders that are still to be walked, and the folders that links have led to.
    pending: Vec<Region>,
    followed: FxHashSet<(PathBuf, bool)>,
    announced: FxHashSet<PathBuf>,
    /// The root of the walk in progress, and its real path.
    walked: Option<(PathBuf, PathBuf)>,
}

impl<'a> Survey<'a> {
    pub fn new(policy: &'a Policy, rules: &'a Rules, on_folder: OnFolder<'a>) -> Self {
        let (plan, pending, followed, announced, walked) = Default::default();
        Self { policy, rules, on_folder, plan, pending, followed, announced, walked }
    }

    /// Surveys the project and all that its rules lead to, and returns those regions.
    pub fn everything(&mut self) -> Result<Vec<Region>> {
        let root = &self.rules.root;
        let mut regions = vec![Region { path: root.to_owned(), depth: UNLIMITED }];
        self.approach(&regions[0])?;
        // The walk has loaded the nested policy files, which may name more.
        regions.extend(regions::outside(self.policy, self.rules));
        regions[1..].iter().try_for_each(|region| self.approach(region))?;
        for path in regions::sources(self.policy, self.rules)
            .into_iter()
            .chain(std::env::current_exe())
            .chain([grants_folder(self.policy.places())])
        {
            self.own_file(&path, root)?;
        }
        Ok(regions)
    }

    /// Surveys a region, after announcing the folders above it in which it may yet appear.
    pub fn approach(&mut self, region: &Region) -> Result<()> {
        self.announce_folders_above(&region.path)?;
        self.region(region)
    }

    pub fn region(&mut self, region: &Region) -> Result<()> {
        let Ok(metadata) = fs::symlink_metadata(&region.path) else { return Ok(()) };
        self.note_if_bundle(&region.path);
        let depth = match self.path(&region.path, &metadata, None, true)? {
            Finding::Unprotected => region.depth,
            Finding::Protected => UNLIMITED,
            Finding::Closed => 0,
        };
        if metadata.is_dir() && depth > 0 {
            let (mut entered, mut left_over) = (0, Vec::new());
            self.tree(&Region { path: region.path.clone(), depth }, true, &mut |folder| {
                entered += 1;
                let is_left = depth == UNLIMITED && entered > FOLDERS_FOR_ONE_THREAD;
                if is_left {
                    left_over.push(folder.to_owned());
                }
                is_left
            })?;
            self.share_out(left_over)?;
        }
        while let Some(link) = self.pending.pop() {
            self.tree(&link, false, &mut |_| false)?;
        }
        Ok(())
    }

    fn own_file(&mut self, path: &Path, root: &Path) -> Result<()> {
        self.announce_folders_above(path)?;
        let Ok(metadata) = fs::symlink_metadata(path) else { return Ok(()) };
        let is_below = |folder: &&Path| {
            !root.starts_with(folder) && !self.policy.places().home.starts_with(folder)
        };
        // A policy file moves with the files that it protects.
        let is_movable = super::rules::is_policy_file(path) && path.starts_with(root);
        let pinned_folders =
            if is_movable { 0 } else { path.ancestors().skip(1).take_while(is_below).count() };
        self.add(
            path,
            &metadata,
            &Need { restriction: Some(Restriction::ReadOnly), pinned_folders, ..Need::default() },
        )
    }

    fn announce_folders_above(&mut self, path: &Path) -> Result<()> {
        let is_new = |folder: &&Path| self.announced.insert(folder.to_path_buf());
        let folders: Vec<_> = path.ancestors().skip(1).take_while(is_new).collect();
        folders.into_iter().rev().try_for_each(self.on_folder)
    }

    /// Walks these folders on several threads.
    fn share_out(&mut self, folders: Vec<PathBuf>) -> Result<()> {
        if folders.is_empty() {
            return Ok(());
        }
        let (backlog, rules, on_folder) = (&Backlog::new(folders), self.rules, self.on_folder);
        let work = |survey: &mut Survey| {
            backlog.work(|path| {
                survey.tree(&Region { path, depth: UNLIMITED }, true, &mut |inner| {
                    backlog.accepts(inner)
                })
            })
        };
        let help = |policy: Policy| {
            let mut survey = Survey::new(&policy, rules, on_folder);
            (work(&mut survey), survey.plan, survey.pending, policy.loaded_files())
        };
        let threads = thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
        thread::scope(|scope| {
            let start = |policy| {
                thread::Builder::new()
                    .stack_size(STACK_BYTES)
                    .spawn_scoped(scope, move || help(policy))
                    .ok()
            };
            let helpers: Vec<_> = (1..threads).filter_map(|_| start(self.policy.clone())).collect();
            let mut outcome = work(self);
            for helper in helpers {
                let (walked, plan, links, files) =
                    helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
                self.plan.append(plan);
                self.pending.extend(links);
                // Our own policy must remember the files that the helper met.
                let remembered =
                    files.iter().try_for_each(|file| self.policy.files_above(&file.base).map(drop));
                outcome = outcome.and(walked).and(remembered.map_err(Into::into));
            }
            outcome
        })
    }

    /// `hands_over` may take an unprotected folder out of the walk, to be walked later.
    fn tree(
        &mut self,
        region: &Region,
        follows_links: bool,
        hands_over: &mut dyn FnMut(&Path) -> bool,
    ) -> Result<()> {
        (self.on_folder)(&region.path)?;
        self.walked =
            Some((region.path.clone(), resolve(&region.path, self.policy.cwd(), true).path));
        let (policy, mut outcome) = (self.policy, Ok(()));
        let walked = policy.walk(&region.path, &mut |entry| {
            self.entry(entry, region.depth, follows_links, hands_over).unwrap_or_else(|error| {
                outcome = Err(error);
                Step::Stop
            })
        });
        self.walked = None;
        outcome.and(walked.map_err(Into::into))
    }

    fn entry(
        &mut self,
        entry: &Entry,
        deepest: usize,
        follows_links: bool,
        hands_over: &mut dyn FnMut(&Path) -> bool,
    ) -> Result<Step> {
        let is_named = entry.protection.is_unreadable() || entry.protection.has(Section::Edit);
        let is_candidate = is_named || self.rules.may_be_ours(entry.path, entry.name());
        let may_lead_on = entry.kind == Kind::Link && follows_links && entry.depth < deepest;
        if entry.name() == "ca-certificates.crt" {
            self.note_if_bundle(entry.path);
        }
        let mut finding = Finding::Unprotected;
        if (is_candidate || may_lead_on && self.is_outside_generated(entry.path))
            && let Ok(metadata) = fs::symlink_metadata(entry.path)
        {
            finding = self.path(entry.path, &metadata, Some(entry), may_lead_on)?;
        }
        let is_far = || entry.depth >= deepest || deepest != UNLIMITED && entry.is_noise();
        if entry.kind != Kind::Folder
            || finding == Finding::Closed
            || finding == Finding::Unprotected
                && (is_far() || holds_no_secret(entry.path) || hands_over(entry.path))
        {
            return Ok(Step::Skip);
        }
        (self.on_folder)(entry.path)?;
        Ok(Step::Enter)
    }

    fn note_if_bundle(&mut self, path: &Path) {
        if path.ends_with(LIBRARY_BUNDLE) {
            self.plan.library_bundles.push(self.in_real_folder(path));
        }
    }

    /// Plans for one path.
    fn path(
        &mut self,
        path: &Path,
        metadata: &Metadata,
        entry: Option<&Entry>,
        follows_links: bool,
    ) -> Result<Finding> {
        let is_folder = metadata.is_dir() || metadata.is_symlink() && path.is_dir();
        let need = self.rules.need(self.policy, path, is_folder, |section| match entry {
            // The walk has the folder's rules at hand, which the policy would have to look up.
            Some(entry) if is_folder == (entry.kind == Kind::Folder) => Ok(entry.rule(section)),
            _ => Ok(self.policy.rule_for(path, is_folder, &[section])?),
        })?;
        if need.is_exception || need.restriction.is_some() && metadata.file_type().is_socket() {
            self.plan.exceptions.push(self.in_real_folder(path));
        }
        if metadata.is_dir()
            && (need.restriction, need.role) == (Some(Restriction::Unreadable), Role::Plain)
            && let Some(links) = self.rules.close(path, metadata, self.policy.cwd())
        {
            self.add(path, metadata, &Need { role: Role::Closed, ..need })?;
            for (link, metadata) in links {
                self.path(&link, &metadata, None, false)?;
            }
            return Ok(Finding::Closed);
        }
        self.add(path, metadata, &need)?;
        let is_bulk = || is_bulk_folder(path.file_name().unwrap_or_default().as_encoded_bytes());
        if is_folder && metadata.is_symlink() {
            if need.restriction.is_some() {
                self.follow(path, UNLIMITED);
            } else if follows_links && !is_bulk() && self.is_outside_generated(path) {
                self.follow(path, NEARBY);
            }
        }
        Ok(if need.restriction.is_some() { Finding::Protected } else { Finding::Unprotected })
    }

    fn add(&mut self, name: &Path, metadata: &Metadata, need: &Need) -> Result<()> {
        let Some(restriction) = need.restriction else { return Ok(()) };
        if metadata.file_type().is_socket() {
            return Ok(());
        }
        for folder in name.ancestors().skip(1).take(need.pinned_folders) {
            self.plan.pinned.push(self.in_real_folder(folder));
        }

        let target = |path, metadata| Target {
            path,
            name: name.to_owned(),
            metadata,
            restriction,
            role: need.role,
        };
        let path = self.in_real_folder(name);
        self.plan.targets.push(target(path, metadata.clone()));
        if !metadata.is_symlink() {
            return Ok(());
        }
        let real = resolve(name, self.policy.cwd(), true).path;
        if self.is_worth_reaching(name, &real) {
            self.announce_folders_above(&real)?;
            self.plan.links.push((real.clone(), name.to_owned()));
            self.plan
                .targets
                .extend(fs::symlink_metadata(&real).ok().map(|metadata| target(real, metadata)));
        }
        Ok(())
    }

    fn follow(&mut self, link: &Path, depth: usize) {
        let real = resolve(link, self.policy.cwd(), true).path;
        if self.is_worth_reaching(link, &real) && self.followed.insert((real, depth == UNLIMITED)) {
            self.pending.push(Region { path: link.to_owned(), depth });
        }
    }

    fn is_worth_reaching(&self, link: &Path, real: &Path) -> bool {
        let is_interpreter =
            link.parent().is_some_and(|bin| bin.with_file_name("pyvenv.cfg").exists());
        let is_users = real.starts_with(&self.rules.root) || real.starts_with("/dev/shm");
        let is_system = !is_users && SYSTEM_FOLDERS.iter().any(|folder| real.starts_with(folder));
        !is_interpreter
            && !is_system
            && !link.starts_with(real)
            && !self.rules.root.starts_with(real)
    }

    fn is_outside_generated(&self, path: &Path) -> bool {
        self.rules.generated_folder_above(path, &self.policy.places().home).is_none()
    }

    /// The same entry, by a path with no link in its folders.
    fn in_real_folder(&self, path: &Path) -> PathBuf {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
            return path.to_owned();
        };
        // A walk follows no link below its root.
        match self
            .walked
            .as_ref()
            .and_then(|(root, real)| Some((real, folder.strip_prefix(root).ok()?)))
        {
            Some((real, below)) => real.join(below).join(name),
            None => resolve(folder, self.policy.cwd(), true).path.join(name),
        }
    }
}

fn holds_no_secret(folder: &Path) -> bool {
    let bytes = folder.as_os_str().as_encoded_bytes();
    bytes.ends_with(b"/.git/objects")
        || SYSTEM_FOLDERS.iter().any(|system| bytes == system.as_bytes())
}
