//! The questions that the inventory answers.

use std::path::{Path, PathBuf};

use super::listing::{Listing, Protected};
use crate::host::files::{self, Kind};
use crate::host::main_checkout;
use crate::host::paths::{normalize, resolve};
use crate::policy::Unjudged;
use crate::policy::{
    Error, Hit, Operation, POLICY_FILE_NAMES, Policy, Section, Spellings, Step, Verdict,
};

/// The protected files that exist, as one call sees them.
pub struct Inventory<'a> {
    policy: &'a Policy,
}

impl<'a> Inventory<'a> {
    /// Reads nothing yet.
    pub fn new(policy: &'a Policy) -> Self {
        Self { policy }
    }

    /// The files whose values are masked, within a call's budget: those of the working folder's
    /// project, the agent's own, each `named` path's, a work tree's main checkout, and the places
    /// that policies name outside them.
    pub fn for_call(&self, named: &[PathBuf]) -> Listing {
        let mut listing = Listing::default();
        let own = self.policy.work().map(|work| &work.folder);
        let around = named.iter().chain(own).filter_map(|path| {
            self.policy.project_around(&normalize(&self.policy.cwd().join(path)))
        });
        let mut roots: Vec<_> = around.chain([self.policy.project_root()]).collect();
        roots.extend(roots.clone().iter().filter_map(|root| main_checkout(root)));
        roots.sort();
        roots.dedup();
        for root in roots {
            let found =
                self.policy.files_covered(&Section::MASKED, self.policy.project_around(&root));
            match found {
                Ok(files) => listing.protected.extend(files.into_iter().map(|path| {
                    let mut protection = self.policy.protection(&path, false).unwrap_or_default();
                    if protection.masked_as().is_none() {
                        // It was reached through a link.
                        protection.add(Section::Read);
                    }
                    Protected { path, target: None, kind: Kind::File, protection }
                })),
                Err(error) => listing.unjudged.push(Unjudged::broken(&root, error)),
            }
        }
        listing.protected.sort_by(|a, b| a.path.cmp(&b.path));
        listing.protected.dedup();
        listing
    }

    /// As [`Self::for_call`] with no budget: every folder is checked, however long that takes.
    pub fn complete(&self, on_folder: &mut dyn FnMut(&Path)) -> Listing {
        on_folder(self.policy.cwd());
        self.for_call(&[])
    }

    /// Everything protected below a folder, in package folders too. Every folder is checked, and
    /// `on_folder` is told of it just before. Links are listed and not entered.
    pub fn below(&self, folder: &Path, on_folder: &mut dyn FnMut(&Path)) -> Listing {
        let mut listing = Listing::default();
        on_folder(folder);
        let walked = self.policy.walk(folder, &mut |entry| {
            if entry.kind == Kind::Folder {
                on_folder(entry.path);
            } else if POLICY_FILE_NAMES.iter().any(|name| entry.name() == *name) {
                listing.policy_files.push(entry.path.to_owned());
            }
            if entry.protection.sections().any(|section| section != Section::Hide) {
                let (path, protection) = (entry.path.to_owned(), entry.protection);
                let (mut kind, mut target) = (entry.kind, None);
                if kind == Kind::Link {
                    kind = files::kind(&path).ok().flatten().unwrap_or(Kind::Link);
                    target = Some(resolve(&path, self.policy.cwd(), true).path);
                }
                listing.protected.push(Protected { path, target, kind, protection });
            }
            Step::Enter
        });
        if let Err(error) = walked {
            listing.unjudged.push(Unjudged::broken(folder, error));
        }
        listing
    }

    /// Judges a path as written, as resolved, and by each other name that links give its file.
    pub fn judge(&self, path: &Path, operation: Operation) -> Result<Verdict, Error> {
        self.policy.judge(path, operation)
    }

    /// As [`Self::judge`], for a path that is already resolved.
    pub fn judge_spellings(
        &self,
        spellings: &Spellings,
        is_folder: bool,
        operation: Operation,
    ) -> Result<Verdict, Error> {
        self.policy.judge_spellings(spellings, is_folder, operation)
    }

    /// The rule from the first of `sections` that matches a file by any of its names.
    pub fn hit(
        &self,
        spellings: &Spellings,
        is_folder: bool,
        sections: &[Section],
    ) -> Result<Option<Hit>, Error> {
        self.policy.hit(spellings, is_folder, sections)
    }

    /// The paths by which protected or hidden symbolic links reach a real path.
    pub fn names_by_symlink(&self, real: &Path) -> Result<Vec<PathBuf>, Error> {
        self.policy.names_by_symlink(real)
    }
}
