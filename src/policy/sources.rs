//! Finds the policy files that apply to a path, and remembers them for the length of one call.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use rustc_hash::FxHashMap;

use super::defaults::starter_at;
use super::error::Error;
use super::file::{Place, PolicyFile};
use super::file_names::POLICY_FILE_NAMES;
use super::loader::{Context, Loaded};
use super::rule::Protection;
use super::scope::Scope;
use super::settings::Settings;
use super::trusted_ref;
use crate::host::files::{self, Kind, Listed};
use crate::host::paths::{normalize, resolve, slashed};
use crate::host::{Places, git_root, main_checkout};

/// Every rule in force for calls made from one folder. Open a new one to see edits.
#[derive(Debug, Clone)]
pub struct Policy {
    cwd: PathBuf,
    places: Places,
    settings: Settings,
    /// In force whatever the path: trusted files, and the project's if they name outside places.
    everywhere: Scope,
    at_refs: Vec<Arc<PolicyFile>>,
    written: RefCell<FxHashMap<PathBuf, Written>>,
    /// What `.git` is in each folder.
    repositories: RefCell<FxHashMap<PathBuf, Option<Kind>>>,
    starters: RefCell<FxHashMap<PathBuf, Arc<PolicyFile>>>,
    scopes: RefCell<FxHashMap<PathBuf, Arc<Scope>>>,
    opened_at: SystemTime,
    work: Option<Work>,
    project_rules: ProjectRules,
}

/// Which rules projects bring.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum ProjectRules {
    WrittenOrStarter,
    Written,
    None,
}

/// The policy files in one folder. If one is broken, its valid lines are kept.
#[derive(Debug, Clone, Default)]
struct Written {
    files: Vec<Arc<PolicyFile>>,
    error: Option<Error>,
}

impl Written {
    fn is_present(&self) -> bool {
        !self.files.is_empty() || self.error.is_some()
    }

    fn add(&mut self, Loaded { file, error }: Loaded) {
        self.files.push(Arc::new(file));
        self.error = self.error.take().or(error);
    }
}

/// What a folder's listing shows of the rules that may begin there.
#[derive(Debug, Clone, Copy)]
pub struct Marks {
    pub has_policy: bool,
    pub is_repository: bool,
}

impl Marks {
    pub fn of(entries: &[Listed]) -> Self {
        let has = |name: &str| entries.iter().any(|entry| entry.name.eq_ignore_ascii_case(name));
        Self { has_policy: POLICY_FILE_NAMES.into_iter().any(has), is_repository: has(".git") }
    }
}

/// Where and when an agent began.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Work {
    /// The folder that the agent was started in, which a shell may since have left.
    pub folder: PathBuf,
    /// If it is unknown, no key file counts as a test's own.
    pub started: Option<SystemTime>,
}

impl Policy {
    /// Loads the system's and the user's files, and those at and above `cwd`. Others load when a
    /// path below them is judged.
    pub fn open(cwd: &Path, places: &Places) -> Result<Self, Error> {
        let mut policy = Self::from_disk(cwd, places)?;
        for reference in policy.settings.policy_refs.clone() {
            policy.add_policy_ref(&reference)?;
        }
        Ok(policy)
    }

    /// Says whose calls these are.
    pub fn during(mut self, work: Work) -> Self {
        self.scopes.get_mut().clear();
        Self { work: Some(Work { folder: normalize(&work.folder), ..work }), ..self }
    }

    pub fn work(&self) -> Option<&Work> {
        self.work.as_ref()
    }

    /// Only the rules that somebody wrote: a project with no policy does not get the starter.
    pub fn without_starter(mut self) -> Self {
        self.scopes.get_mut().clear();
        Self { project_rules: ProjectRules::Written, ..self }
    }

    /// Only what the user cannot override: the system's files, and the policy at trusted refs.
    pub fn mandatory(&self) -> Result<Self, Error> {
        let mut policy =
            Self { project_rules: ProjectRules::None, ..Self::empty(&self.cwd, &self.places) };
        policy.add_config_folder(&self.places.system_config)?;
        self.at_refs.iter().for_each(|file| policy.add_file_at_ref(file.clone()));
        Ok(policy)
    }

    /// Whether no path can have a rule.
    pub fn is_blank(&self) -> bool {
        self.project_rules == ProjectRules::None && self.everywhere.files().next().is_none()
    }

    /// For this process's working folder and environment.
    pub fn here() -> Result<Self, Error> {
        let cwd = std::env::current_dir()
            .map_err(|error| Error::about(Path::new("."), error, "enter a folder that exists"))?;
        Self::open(&cwd, &Places::from_environment())
    }

    /// Reads the files again. The settings, and what trusted refs held, are kept.
    pub fn reopened(&self) -> Result<Self, Error> {
        let mut policy = Self {
            settings: self.settings.clone(),
            work: self.work.clone(),
            project_rules: self.project_rules,
            ..Self::from_disk(&self.cwd, &self.places)?
        };
        self.at_refs.iter().for_each(|file| policy.add_file_at_ref(file.clone()));
        Ok(policy)
    }

    fn empty(cwd: &Path, places: &Places) -> Self {
        Self {
            cwd: normalize(cwd),
            places: places.clone(),
            settings: Settings::default(),
            everywhere: Scope::default(),
            at_refs: Vec::new(),
            written: RefCell::default(),
            repositories: RefCell::default(),
            starters: RefCell::default(),
            scopes: RefCell::default(),
            opened_at: SystemTime::now(),
            work: None,
            project_rules: ProjectRules::WrittenOrStarter,
        }
    }

    fn from_disk(cwd: &Path, places: &Places) -> Result<Self, Error> {
        let mut policy = Self::empty(cwd, places);
        for folder in places.config_folders() {
            if is_present(&folder)? {
                policy.add_config_folder(&folder)?;
            }
        }
        for folder in policy.cwd.clone().ancestors() {
            let Written { files, error } = policy.written_in(folder);
            if let Some(error) = error {
                return Err(error);
            }
            for file in files.into_iter().filter(|file| file.reaches_outside()) {
                policy.everywhere.add(file);
            }
        }
        Ok(policy)
    }

    fn add_config_folder(&mut self, folder: &Path) -> Result<(), Error> {
        let (rules, config) = (folder.join("policy"), folder.join("config.toml"));
        if is_present(&rules)? {
            self.everywhere.add(Arc::new(PolicyFile::load_global(&rules, &self.places.home)?));
        }
        if is_present(&config)? {
            // A project's agent settings can point XDG_CONFIG_HOME into the checkout.
            let real = |path: &Path| resolve(path, &self.cwd, true).path;
            let checkout = git_root(&self.cwd).unwrap_or_else(|| self.cwd.clone());
            let is_planted = !self.places.home.starts_with(&checkout)
                && *folder != self.places.system_config
                && *folder != Places::under_home(&self.places.home).user_config
                && real(folder).starts_with(real(&checkout));
            self.settings.add_file(&config, !is_planted)?;
        }
        Ok(())
    }

    /// Also enforces the policy as it stood at a git ref.
    pub fn add_policy_ref(&mut self, reference: &str) -> Result<(), Error> {
        let cwd = resolve(&self.cwd, &self.cwd, true).path;
        for file in trusted_ref::files_at(reference, &cwd, &self.places.home)? {
            self.add_file_at_ref(Arc::new(file));
        }
        Ok(())
    }

    fn add_file_at_ref(&mut self, file: Arc<PolicyFile>) {
        self.everywhere.add(file.clone());
        self.at_refs.push(file);
        self.scopes.get_mut().clear();
    }

    /// Every file was read after this.
    pub fn opened_at(&self) -> SystemTime {
        self.opened_at
    }

    pub fn cwd(&self) -> &Path {
        &self.cwd
    }

    pub fn places(&self) -> &Places {
        &self.places
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The folder that the agent was started in, or else the working folder.
    pub fn agent_folder(&self) -> &Path {
        self.work.as_ref().map_or(&self.cwd, |work| &work.folder)
    }

    /// The project around the working folder, or else that folder.
    pub fn project_root(&self) -> PathBuf {
        self.project_around(&self.cwd).unwrap_or_else(|| self.cwd.clone())
    }

    /// The outermost folder with a policy file at or above this one; else the repository; else the
    /// agent's folder, if that holds it. Never the home folder or one above it.
    pub fn project_around(&self, folder: &Path) -> Option<PathBuf> {
        let has_policy = |folder: &&Path| self.written_in(folder).is_present();
        let is_agents = |folder: &&Path| *folder == self.agent_folder();
        let root = (self.possible_projects(folder).filter(has_policy).last())
            .or_else(|| self.repository_around(folder))
            .or_else(|| self.possible_projects(folder).find(is_agents));
        root.map(Path::to_owned)
    }

    /// The root of the nearest git work tree, unless that is the home folder or one above it.
    pub fn repository_around<'p>(&self, folder: &'p Path) -> Option<&'p Path> {
        self.possible_projects(folder).find(|folder| self.is_repository(folder))
    }

    fn possible_projects<'p>(&self, folder: &'p Path) -> impl Iterator<Item = &'p Path> {
        folder.ancestors().take_while(|folder| self.may_be_project(folder))
    }

    fn may_be_project(&self, folder: &Path) -> bool {
        !self.places.home.starts_with(folder) && folder.parent().is_some()
    }

    fn is_repository(&self, folder: &Path) -> bool {
        self.dot_git(folder).is_some()
    }

    fn dot_git(&self, folder: &Path) -> Option<Kind> {
        if let Some(&known) = self.repositories.borrow().get(folder) {
            return known;
        }
        // The look for policy files in the same folder reports a failure.
        let metadata = files::link_metadata(&folder.join(".git")).ok().flatten();
        let kind = metadata.map(|metadata| metadata.file_type().into());
        self.repositories.borrow_mut().insert(folder.to_owned(), kind);
        kind
    }

    /// The project that the work tree at `root` was added to, if it was.
    pub fn main_checkout(&self, root: &Path) -> Option<PathBuf> {
        if !self.may_be_project(root) || self.dot_git(root) != Some(Kind::File) {
            return None;
        }
        main_checkout(root).filter(|main| self.may_be_project(main))
    }

    /// Every file in force inside a folder, the user's and the system's included.
    pub fn files_above(&self, folder: &Path) -> Result<Vec<Arc<PolicyFile>>, Error> {
        let scope = self.scope_in(&normalize(&self.cwd.join(folder)));
        Ok(scope.sound()?.files().cloned().collect())
    }

    /// The files that have been read so far, and the starters that have stood in for one.
    pub fn loaded_files(&self) -> Vec<Arc<PolicyFile>> {
        let (written, starters) = (self.written.borrow(), self.starters.borrow());
        let in_projects = written.values().flat_map(|written| &written.files);
        self.everywhere.files().chain(in_projects).chain(starters.values()).cloned().collect()
    }

    /// The places outside the project that rules name, in order. They need not exist.
    pub fn outside_places(&self) -> Vec<Place> {
        let mut places: Vec<_> = self.everywhere.files().flat_map(|file| file.places()).collect();
        // Every call asks, and bytes compare ten times as fast as paths.
        places.sort_unstable_by(|a, b| {
            (a.path.as_os_str(), a.depth).cmp(&(b.path.as_os_str(), b.depth))
        });
        places.dedup_by(|a, b| (a.path.as_os_str(), a.depth) == (b.path.as_os_str(), b.depth));
        places
    }

    /// What the rules that name such places say of a path. It costs no look-up.
    pub fn protection_outside(&self, path: &Path, is_folder: bool) -> Protection {
        self.everywhere.protection_from_top(path, is_folder)
    }

    /// The rules in force inside an absolute, normalized folder.
    pub fn scope_in(&self, folder: &Path) -> Arc<Scope> {
        let known = |folder: &Path| self.scopes.borrow().get(folder).cloned();
        let unknown: Vec<_> = folder.ancestors().take_while(|it| known(it).is_none()).collect();
        let mut scope = folder.ancestors().nth(unknown.len()).and_then(known);
        for folder in unknown.into_iter().rev() {
            let mut inner = match scope {
                Some(outer) => outer.enter(&slashed(folder)),
                None => self.everywhere.clone(),
            };
            self.add_rules_of(folder, None, &mut inner);
            let inner = Arc::new(inner);
            self.scopes.borrow_mut().insert(folder.to_owned(), inner.clone());
            scope = Some(inner);
        }
        scope.unwrap_or_else(|| Arc::new(self.everywhere.clone()))
    }

    /// As [`Self::scope_in`], for a folder that has been listed, in the one whose scope is `outer`.
    pub fn scope_below(&self, outer: &Scope, folder: &Path, marks: Marks) -> Scope {
        let mut inner = outer.enter(&slashed(folder));
        self.add_rules_of(folder, Some(marks), &mut inner);
        inner
    }

    fn add_rules_of(&self, folder: &Path, marks: Option<Marks>, scope: &mut Scope) {
        if self.cwd.starts_with(folder) {
            scope.forget_global_noise();
        }
        let is_agents = folder.as_os_str() == self.agent_folder().as_os_str();
        let is_plain = marks.is_some_and(|marks| !marks.has_policy && !marks.is_repository);
        if is_plain && !is_agents || self.project_rules == ProjectRules::None {
            return;
        }
        let Written { files, error } = self.written_in(folder);
        let may_be_project = self.may_be_project(folder);
        if !files.is_empty() || error.is_some() {
            scope.add_written(files, error, may_be_project);
        } else if may_be_project
            && self.project_rules == ProjectRules::WrittenOrStarter
            && scope.lacks_project_policy()
            && (self.is_repository(folder) || is_agents && !scope.has_starter())
        {
            let mut starters = self.starters.borrow_mut();
            let starter = starters.entry(folder.to_owned()).or_insert_with(|| {
                crate::trace!("{} has no policy, so the starter applies", folder.display());
                Arc::new(starter_at(folder, &self.places.home, self.is_repository(folder)))
            });
            scope.add_starter(starter.clone());
        }
    }

    fn written_in(&self, folder: &Path) -> Written {
        if self.project_rules == ProjectRules::None {
            return Written::default();
        }
        if let Some(written) = self.written.borrow().get(folder) {
            return written.clone();
        }
        let mut written = self.load_folder(folder, folder);
        // A policy that is not committed is missing from the repository's other work trees.
        if !written.is_present()
            && let Some(main) = self.main_checkout(folder)
        {
            written = self.load_folder(&main, folder);
        }
        self.written.borrow_mut().insert(folder.to_owned(), written.clone());
        written
    }

    /// Reads the policy files in `folder`, with patterns that are relative to `base`.
    fn load_folder(&self, folder: &Path, base: &Path) -> Written {
        let mut written = Written::default();
        for path in POLICY_FILE_NAMES.map(|name| folder.join(name)) {
            match is_present(&path) {
                Ok(false) => {}
                Ok(true) => {
                    crate::trace!("reading {}", path.display());
                    let context = Context { base, ..Context::on_disk(&path, &self.places.home) };
                    written.add(context.load_valid_lines());
                }
                Err(error) => written.error = Some(error),
            }
        }
        written
    }
}

/// A broken link counts, so that it is reported rather than passed over. In a folder that is closed
/// to this user, no program of theirs can reach anything either.
fn is_present(path: &Path) -> Result<bool, Error> {
    match files::exists(path) {
        Ok(is_present) => Ok(is_present),
        Err(error) if error.is_denied() => Ok(false),
        Err(error) => {
            let cause = format_args!("cannot be looked up: {}", error.cause);
            Err(Error::about(path, cause, "work in another folder"))
        }
    }
}
