//! The parts of the file system in which protected files can be. They need not exist yet.

use std::path::{Path, PathBuf};

use super::rules::{Rules, names_a_place};
use crate::agents;
use crate::policy::{Policy, Rule, Section};

pub const UNLIMITED: usize = usize::MAX;
/// How deep to look outside the project for a rule such as `*.pem`, which names no place.
pub const NEARBY: usize = 3;

/// A path, and how many levels below it to look.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Region {
    pub path: PathBuf,
    pub depth: usize,
}

impl Region {
    /// The smallest region that holds everything that a glob can match.
    fn of_glob(base: &Path, glob: &str) -> Self {
        let parts = glob.split('/').filter(|part| !part.is_empty());
        let literal: PathBuf =
            parts.clone().take_while(|part| !part.contains(['*', '?', '[', '\\'])).collect();
        let depth = if glob.contains("**") {
            UNLIMITED
        } else {
            parts.count() - literal.components().count()
        };
        Self { path: base.join(literal).components().collect(), depth }
    }

    /// The part of this region at and below a path.
    #[cfg(target_os = "linux")]
    pub fn part_at(&self, path: &Path) -> Option<Self> {
        let levels = path.strip_prefix(&self.path).ok()?.components().count();
        let depth =
            if self.depth == UNLIMITED { UNLIMITED } else { self.depth.saturating_sub(levels) };
        Some(Self { path: path.to_owned(), depth })
    }
}

/// Where the rules in force and the agents' hook files lead outside the project.
pub fn outside(policy: &Policy, rules: &Rules) -> Vec<Region> {
    let (home, config) = (&policy.places().home, &policy.places().xdg_config);
    let files = policy.loaded_files();
    let mut regions: Vec<_> = files
        .iter()
        .flat_map(|file| file.rules())
        .filter_map(|rule| of_rule(&rule, home, &rules.root))
        .collect();
    for file in &rules.hook_files.all {
        let bases = match file.path {
            path if path.starts_with('/') => vec![PathBuf::from("/")],
            path if path.starts_with('.') => vec![home.clone()],
            _ => {
                let below_config = agents::CONFIG_FOLDERS.map(|folder| config.join(folder));
                below_config.into_iter().chain([config.clone(), home.clone()]).collect()
            }
        };
        // A wildcard in the first part would list the whole folder, most of which is no agent's.
        let is_narrow = |region: &Region| region.path != *config && region.path != *home;
        regions.extend(bases.iter().map(|base| Region::of_glob(base, file.path)).filter(is_narrow));
    }
    regions.retain(|region| !region.path.starts_with(&rules.root));
    regions.sort();
    regions.dedup();
    regions
}

fn of_rule(rule: &Rule, home: &Path, root: &Path) -> Option<Region> {
    match rule.section {
        _ if rule.negated => None,
        Section::Read | Section::Use | Section::Edit if names_a_place(rule) => {
            Some(Region::of_glob(&rule.base, &rule.glob))
        }
        Section::Read | Section::Use if home.starts_with(&rule.base) => {
            Some(Region { path: home.to_owned(), depth: NEARBY })
        }
        Section::Read | Section::Use if root.starts_with(&rule.base) => {
            Some(Region { path: rule.base.to_path_buf(), depth: NEARBY })
        }
        _ => None,
    }
}

/// The policy files read so far, their includes, and the folders of the settings.
pub fn sources(policy: &Policy, rules: &Rules) -> Vec<PathBuf> {
    let mut paths = policy.places().config_folders();
    for file in policy.loaded_files() {
        if rules.generated_folder_above(&file.path, &policy.places().home).is_none() {
            paths.extend(
                file.includes.iter().chain([&file.path]).filter(|path| path.is_absolute()).cloned(),
            );
        }
    }
    paths.sort();
    paths.dedup();
    paths
}
