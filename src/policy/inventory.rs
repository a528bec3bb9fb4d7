//! Lists the protected files that exist.

use std::fs;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::links::LinkCache;
use super::{Error, Kind, Policy, Section, Step};
use crate::host::paths::resolve;

/// How deep to look in a folder that is no project, such as the home folder.
const SHALLOW: usize = 4;

impl Policy {
    /// The existing files and folders outside the project that rules name up to their first wildcard.
    pub fn outside_roots(&self) -> Result<Vec<PathBuf>, Error> {
        let mut roots: Vec<_> = self
            .everywhere
            .files()
            .flat_map(|file| file.places())
            .map(|place| place.path)
            .collect();
        roots.sort();
        roots.dedup();
        roots.retain(|root| root.symlink_metadata().is_ok());
        Ok(roots)
    }

    /// The real path of every regular file that `section` covers, in the project and in
    /// [`Self::outside_roots`]. Dependency and cache folders are passed over.
    pub fn protected_files(&self, section: Section) -> Result<Vec<PathBuf>, Error> {
        self.files_covered(&[section], self.project_around(self.cwd()))
    }

    pub fn files_covered(
        &self,
        sections: &[Section],
        project: Option<PathBuf>,
    ) -> Result<Vec<PathBuf>, Error> {
        let mut inventory = Inventory::new(self, sections, None);
        match project {
            Some(root) => {
                let (links, work) = inventory.add_tree(&root, usize::MAX)?;
                LinkCache::of(&root, self.places()).refresh(&links, work);
            }
            None => drop(inventory.add_tree(self.cwd(), SHALLOW)?),
        }
        inventory.finish()
    }

    /// The `[read]` files that a walk of `walked` has not met: those around it, and those in the
    /// folders that it `skipped`.
    pub fn secrets_beyond(
        &self,
        walked: &Path,
        skipped: &[PathBuf],
    ) -> Result<Vec<PathBuf>, Error> {
        let mut inventory = Inventory::new(self, &Section::UNREADABLE, Some(walked));
        let around = self
            .projects_near(walked)
            .into_iter()
            .flatten()
            .filter(|root| !root.starts_with(walked));
        for root in around.chain(skipped.iter().cloned()) {
            inventory.add_tree(&root, usize::MAX)?;
        }
        inventory.finish()
    }

    fn real(&self, path: &Path) -> PathBuf {
        resolve(path, self.cwd(), true).path
    }
}

struct Inventory<'a> {
    policy: &'a Policy,
    sections: &'a [Section],
    /// A folder to pass over.
    except: Option<&'a Path>,
    files: Vec<PathBuf>,
    /// The real folders that links have led to.
    entered: FxHashSet<PathBuf>,
}

impl<'a> Inventory<'a> {
    fn new(policy: &'a Policy, sections: &'a [Section], except: Option<&'a Path>) -> Self {
        Self { policy, sections, except, files: Vec::new(), entered: FxHashSet::default() }
    }

    /// Adds what rules name outside the project.
    fn finish(mut self) -> Result<Vec<PathBuf>, Error> {
        for root in self.policy.outside_roots()? {
            if root.is_dir() {
                self.add_tree(&root, SHALLOW)?;
            } else if self.policy.rule_for(&root, false, self.sections)?.is_some() {
                self.files.push(self.policy.real(&root));
            }
        }
        self.files.sort();
        self.files.dedup();
        Ok(self.files)
    }

    /// Returns the links that it met, and the work that meeting them took.
    fn add_tree(&mut self, root: &Path, deepest: usize) -> Result<(Vec<PathBuf>, usize), Error> {
        let (mut links, mut work) = (Vec::new(), 0);
        let root_is_real = self.policy.real(root) == root;
        let mut inside_link = usize::MAX;
        self.policy.walk(root, &mut |entry| {
            work += super::links::work_of(entry.kind);
            if entry.depth <= inside_link {
                inside_link = usize::MAX;
            }
            let is_real = root_is_real && inside_link == usize::MAX;
            let is_covered = self.sections.iter().any(|&section| entry.protection.has(section));
            match entry.kind {
                Kind::File if is_covered && is_real => self.files.push(entry.path.to_owned()),
                Kind::File if is_covered => self.files.push(self.policy.real(entry.path)),
                Kind::Link => {
                    links.extend((inside_link == usize::MAX).then(|| entry.path.to_owned()));
                    if is_covered && fs::metadata(entry.path).is_ok_and(|target| target.is_file()) {
                        self.files.push(self.policy.real(entry.path));
                    } else if self.leads_to_covered_folder(entry.path, root) {
                        inside_link = inside_link.min(entry.depth);
                        return Step::Follow;
                    }
                }
                _ => {}
            }
            let is_far = entry.depth >= deepest.min(inside_link.saturating_add(SHALLOW));
            let is_excepted = entry.kind == Kind::Folder && self.except == Some(entry.path);
            if is_far || is_excepted || entry.is_noise() && !is_covered || entry.name() == ".git" {
                Step::Skip
            } else {
                Step::Enter
            }
        })?;
        Ok((links, work))
    }

    /// Whether rules cover a linked folder, or name something below it, by the link's name.
    fn leads_to_covered_folder(&mut self, link: &Path, root: &Path) -> bool {
        let is_named = || {
            let files = self.policy.files_above(link).unwrap_or_default();
            let covers =
                self.policy.rule_for(link, true, self.sections).is_ok_and(|rule| rule.is_some());
            covers || files.iter().any(|file| file.names_something_below(link))
        };
        link.is_dir() && is_named() && {
            let target = self.policy.real(link);
            !root.starts_with(&target) && self.entered.insert(target)
        }
    }
}
