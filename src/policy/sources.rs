//! Finds the policy files that apply to a path, and remembers them for the length of one call.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use rustc_hash::FxHashMap;

use super::links::Links;
use super::scope::Scope;
use super::{Error, POLICY_FILE_NAMES, PolicyFile, Settings, trusted_ref};
use crate::host::paths::{normalize, resolve, slashed};
use crate::host::{Places, git_root};

/// Every rule in force for calls made from one folder. Open a new one to see edits.
#[derive(Debug, Clone)]
pub struct Policy {
    cwd: PathBuf,
    places: Places,
    settings: Settings,
    /// In force whatever the path: trusted files, and the project's if they name outside places.
    pub(super) everywhere: Scope,
    at_refs: Vec<Arc<PolicyFile>>,
    files: RefCell<FxHashMap<PathBuf, Vec<Arc<PolicyFile>>>>,
    scopes: RefCell<FxHashMap<PathBuf, Arc<Scope>>>,
    pub(super) links: Links,
    work: Option<Work>,
    reads_projects: bool,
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
        Self { work: Some(work), ..self }
    }

    pub fn work(&self) -> Option<&Work> {
        self.work.as_ref()
    }

    /// Only the rules that somebody wrote: a project with no policy does not get the starter.
    pub fn without_starter(self) -> Self {
        self
    }

    /// Only what the user cannot override: the system's files, and the policy at trusted refs.
    pub fn mandatory(&self) -> Result<Self, Error> {
        let mut policy = Self { reads_projects: false, ..Self::empty(&self.cwd, &self.places) };
        policy.add_config_folder(&self.places.system_config)?;
        self.at_refs.iter().for_each(|file| policy.add_file_at_ref(file.clone()));
        Ok(policy)
    }

    /// For this process's working folder and environment.
    pub fn here() -> Result<Self, Error> {
        let cwd = std::env::current_dir()
            .map_err(|error| Error::about(Path::new("."), error, "enter a folder that exists"))?;
        Self::open(&cwd, &Places::from_environment())
    }

    /// Reads the files again without running git: the settings, and what trusted refs held, are kept.
    pub fn reopened(&self) -> Result<Self, Error> {
        let mut policy =
            Self { settings: self.settings.clone(), ..Self::from_disk(&self.cwd, &self.places)? };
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
            files: RefCell::default(),
            scopes: RefCell::default(),
            links: Links::default(),
            work: None,
            reads_projects: true,
        }
    }

    fn from_disk(cwd: &Path, places: &Places) -> Result<Self, Error> {
        let mut policy = Self::empty(cwd, places);
        for folder in places.config_folders().iter().filter(|folder| is_present(folder)) {
            policy.add_config_folder(folder)?;
        }
        for folder in policy.cwd.clone().ancestors() {
            for file in policy.files_in(folder)?.into_iter().filter(|file| file.reaches_outside()) {
                policy.everywhere.add(file);
            }
        }
        Ok(policy)
    }

    fn add_config_folder(&mut self, folder: &Path) -> Result<(), Error> {
        let (rules, config) = (folder.join("policy"), folder.join("config.toml"));
        if is_present(&rules) {
            self.everywhere.add(Arc::new(PolicyFile::load_global(&rules, &self.places.home)?));
        }
        if is_present(&config) {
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

    pub fn cwd(&self) -> &Path {
        &self.cwd
    }

    pub fn places(&self) -> &Places {
        &self.places
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The outermost folder with a policy file at or above the working folder, short of the home
    /// folder; else the git root; else the working folder.
    pub fn project_root(&self) -> PathBuf {
        self.project_around(&self.cwd).unwrap_or_else(|| self.cwd.clone())
    }

    pub fn project_around(&self, folder: &Path) -> Option<PathBuf> {
        let is_project = |folder: &&Path| !self.places.home.starts_with(folder);
        let has_policy =
            |folder: &&Path| self.files_in(folder).is_ok_and(|files| !files.is_empty());
        let outermost = folder.ancestors().filter(is_project).filter(has_policy).last();
        outermost
            .map(Path::to_owned)
            .or_else(|| git_root(folder).filter(|root| is_project(&root.as_path())))
    }

    /// Every file in force inside a folder, the user's and the system's included.
    pub fn files_above(&self, folder: &Path) -> Result<Vec<Arc<PolicyFile>>, Error> {
        Ok(self.scope_in(&normalize(&self.cwd.join(folder)))?.files().cloned().collect())
    }

    /// The files that have been read so far.
    pub fn loaded_files(&self) -> Vec<Arc<PolicyFile>> {
        self.everywhere.files().chain(self.files.borrow().values().flatten()).cloned().collect()
    }

    /// `folder` is absolute and normalized.
    pub(super) fn scope_in(&self, folder: &Path) -> Result<Arc<Scope>, Error> {
        let known = |folder: &Path| self.scopes.borrow().get(folder).cloned();
        let unknown: Vec<_> =
            folder.ancestors().take_while(|folder| known(folder).is_none()).collect();
        let mut scope = folder.ancestors().nth(unknown.len()).and_then(known);
        for folder in unknown.into_iter().rev() {
            let mut inner = scope
                .map_or_else(|| self.everywhere.clone(), |outer| outer.enter(&slashed(folder)));
            let files = self.files_in(folder)?;
            if self.cwd.starts_with(folder) {
                inner.forget_global_noise();
            }
            files.into_iter().for_each(|file| inner.add(file));
            scope = Some(
                self.scopes
                    .borrow_mut()
                    .entry(folder.to_owned())
                    .or_insert(Arc::new(inner))
                    .clone(),
            );
        }
        Ok(scope.unwrap_or_default())
    }

    pub(super) fn files_in(&self, folder: &Path) -> Result<Vec<Arc<PolicyFile>>, Error> {
        if !self.reads_projects {
            return Ok(Vec::new());
        }
        if let Some(files) = self.files.borrow().get(folder) {
            return Ok(files.clone());
        }
        let paths =
            POLICY_FILE_NAMES.iter().map(|name| folder.join(name)).filter(|path| is_present(path));
        let files: Vec<_> = paths
            .map(|path| PolicyFile::load(&path, &self.places.home).map(Arc::new))
            .collect::<Result<_, _>>()?;
        self.files.borrow_mut().insert(folder.to_owned(), files.clone());
        Ok(files)
    }
}

/// A broken link counts, so that it is reported rather than passed over.
fn is_present(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}
