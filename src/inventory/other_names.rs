//! Judges a file by all of its names.
//!
//! If `.env` links to `config/real`, reading `config/real` is reading `.env`, yet nothing at
//! `config/real` says so. The index knows.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::area::{self, Area};
use super::data_files::DATA_FILES_READ;
use super::format::Part;
use super::gathering::Gathering;
use super::listing::{Listing, Protected};
use super::queries::{Inventory, SharedFiles};
use super::survey::check_below;
use crate::host::files::{self, Kind};
use crate::host::paths::{resolve, shared_identity, slashed};
use crate::policy::{Error, Hit, Operation, Section, Spellings, Step, Verdict};

impl Inventory<'_> {
    /// Judges a path as written, as resolved, and by each other name that links give its file.
    /// Deleting concerns a link itself, not what it leads to.
    pub fn judge(&self, path: &Path, operation: Operation) -> Result<Verdict, Error> {
        let spellings = self.policy.spellings(path, operation != Operation::Delete);
        let is_folder = spellings.is_folder() || slashed(path).ends_with(b"/");
        self.judge_spellings(&spellings, is_folder, operation)
    }

    /// As [`Self::judge`], for a path that is already resolved.
    pub fn judge_spellings(
        &self,
        spellings: &Spellings,
        is_folder: bool,
        operation: Operation,
    ) -> Result<Verdict, Error> {
        let by_name = |sections| self.policy.first_hit(&spellings.names, is_folder, sections);
        let sections = operation.forbidden_by();
        let mut hit = by_name(sections)?;
        let has_other_names = match operation {
            Operation::Read => spellings.metadata.is_some(),
            Operation::Write => true,
            Operation::Delete => false,
        };
        if hit.is_none() && has_other_names {
            let others = self.other_names(spellings, sections)?;
            hit = self.policy.first_hit(&others, is_folder, sections)?;
        }
        Ok(match (hit, operation) {
            (Some(hit), _) => Verdict::Forbidden(hit),
            (None, Operation::Read) => {
                by_name(&[Section::Hide])?.map_or(Verdict::Allowed, Verdict::Hidden)
            }
            (None, _) => Verdict::Allowed,
        })
    }

    /// The rule from the first of `sections` that matches a file by any of its names.
    pub fn hit(
        &self,
        spellings: &Spellings,
        is_folder: bool,
        sections: &[Section],
    ) -> Result<Option<Hit>, Error> {
        let names = [spellings.names.clone(), self.other_names(spellings, sections)?].concat();
        for section in sections {
            let hit = self.policy.first_hit(&names, is_folder, std::slice::from_ref(section))?;
            if hit.is_some() {
                return Ok(hit);
            }
        }
        Ok(None)
    }

    fn other_names(&self, file: &Spellings, sections: &[Section]) -> Result<Vec<PathBuf>, Error> {
        if self.policy.is_blank() {
            return Ok(Vec::new());
        }
        let mut names = self.names_by_symlink(file.resolved())?;
        if let Some(identity) = file.metadata.as_ref().and_then(shared_identity) {
            let shared = self.shared_files(file.resolved(), sections.contains(&Section::Edit))?;
            names.extend(shared.get(&identity).into_iter().flatten().cloned());
        }
        Ok(names)
    }

    /// The paths by which protected links, and links that may be settings, reach a real path.
    pub fn names_by_symlink(&self, real: &Path) -> Result<Vec<PathBuf>, Error> {
        let mut names = Vec::new();
        for link in self.links_near(real).iter().flat_map(|links| links.iter()) {
            let Ok(rest) = real.strip_prefix(link.real_path()) else { continue };
            // The link may have changed since it was indexed.
            if resolve(&link.path, self.policy.cwd(), true).path == link.real_path() {
                names.push(link.path.components().chain(rest.components()).collect());
            }
        }
        Ok(names)
    }

    /// The inodes of the masked files near a path that have several hard links.
    pub fn hard_linked_inodes(&self, path: &Path) -> Result<FxHashSet<u64>, Error> {
        Ok(self.shared_files(path, false)?.keys().map(|(_, inode)| *inode).collect())
    }

    /// The real paths in a real folder that are masked by the name of a link that leads to them.
    pub fn link_targets_in(&self, folder: &Path) -> FxHashSet<PathBuf> {
        let mut targets = FxHashSet::default();
        for link in self.links_near(folder).iter().flat_map(|links| links.iter()) {
            let (target, is_masked) = (link.real_path(), link.protection.masked_as().is_some());
            if !target.starts_with(folder) && !folder.starts_with(target) {
                continue;
            }
            if is_masked {
                targets.insert(target.to_owned());
            }
            if link.kind == Kind::Folder && (is_masked || link.is_on_a_rules_way(self.policy)) {
                let behind = check_below(self.policy, &link.path, None, &mut |_| ()).listing;
                let masked =
                    behind.protected.iter().filter(|it| it.protection.masked_as().is_some());
                let inside = masked.filter_map(|it| it.path.strip_prefix(&link.path).ok());
                targets.extend(inside.map(|inside| target.join(inside)));
            }
        }
        targets
    }

    /// Those of the places outside, of the call's own projects, and of the path's.
    fn links_near(&self, path: &Path) -> Vec<Rc<[Protected]>> {
        let projects = area::projects(self.policy, &[path.to_owned()]).into_iter();
        // The shallow look around a folder that is no project is for the mask alone.
        let projects = projects.filter(|area| !matches!(area.extent, area::Extent::Depth(_)));
        let mut known = self.links.borrow_mut();
        let links = |area: Option<Area>| {
            known.entry(area).or_insert_with_key(|area| self.links_in(area.as_ref())).clone()
        };
        projects.map(Some).chain([None]).map(links).collect()
    }

    fn links_in(&self, project: Option<&Area>) -> Rc<[Protected]> {
        let mut gathering = Gathering::new(self.policy, Part::Links, &[]);
        match project {
            Some(project) => gathering.add_project(project, &mut |_| ()),
            None => gathering.add_places(&self.places().0, &mut |_| ()),
        }
        gathering.finish_in_background();
        // A link to a device, or to a folder above itself, would protect everything.
        let holds_contents =
            |link: &Protected| link.kind != Kind::Other && !link.path.starts_with(link.real_path());
        gathering.links.into_iter().filter(holds_contents).collect()
    }

    /// The protected files near a path that have several hard links.
    fn shared_files(&self, path: &Path, with_edit: bool) -> Result<Rc<SharedFiles>, Error> {
        let key = (area::projects(self.policy, &[path.to_owned()]), with_edit);
        if let Some(known) = self.shared_files.borrow().get(&key) {
            return Ok(known.clone());
        }
        // A call's part of the index has every masked file, but not every `[edit]` file.
        let part = if with_edit { Part::All } else { Part::Near };
        let mut listing = self.gather(&key.0, part, &[], &mut |_| ());
        // Nor the whole of a data set.
        if part == Part::Near && listing.protected.len() >= DATA_FILES_READ {
            listing = self.gather(&key.0, Part::All, &[], &mut |_| ());
        }
        let mut shared = SharedFiles::default();
        for name in self.file_names(listing, with_edit) {
            if let Some(identity) = metadata(&name)?.as_ref().and_then(shared_identity) {
                shared.entry(identity).or_default().push(name);
            }
        }
        Ok(self.shared_files.borrow_mut().entry(key).or_insert(Rc::new(shared)).clone())
    }

    fn file_names(&self, listing: Listing, with_edit: bool) -> Vec<PathBuf> {
        let mut names = Vec::new();
        for Protected { path, kind, protection, .. } in listing.protected {
            let is_edit = with_edit && protection.has(Section::Edit);
            if kind == Kind::File && (is_edit || protection.masked_as().is_some()) {
                names.push(path);
            } else if kind == Kind::Folder && is_edit {
                // A fault stays in its folder, and closes no file elsewhere.
                let _ = self.policy.walk_past_faults(&path, &mut |entry| {
                    if entry.kind == Kind::File {
                        names.push(entry.path.to_owned());
                    }
                    Step::Enter
                });
            }
        }
        names
    }
}

/// A protected file that this user cannot look at is one that they cannot have linked to.
fn metadata(path: &Path) -> Result<Option<std::fs::Metadata>, Error> {
    match files::metadata(path) {
        Err(error) if error.is_denied() => Ok(None),
        answer => answer.map_err(|error| Error::about(path, error.cause, "make it readable")),
    }
}
