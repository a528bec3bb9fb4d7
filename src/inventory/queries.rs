//! Which protected files exist.

use std::cell::{OnceCell, RefCell};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::area::{self, Area, Extent, Located};
use super::budget::Budget;
use super::format::Part;
use super::gathering::{Gathering, follow};
use super::listing::{Listing, Protected};
use super::pass::Enters;
use super::survey::{OnFolder, check_below, check_below_by_index};
use crate::host::files::Kind;
use crate::host::paths::{normalize, slashed};
use crate::policy::{Policy, Section, Unjudged};

/// Of a call's paths, so many are asked whether a link takes them into another project.
const MOST_NAMES_FOLLOWED: usize = 64;

/// A file's device and inode, with the protected names that it has.
pub(super) type SharedFiles = FxHashMap<(u64, u64), Vec<PathBuf>>;

/// The projects searched, and whether `[edit]` files count.
type SharedFilesKey = (Vec<Area>, bool);

/// The protected files that exist, as one call sees them.
pub struct Inventory<'a> {
    pub(super) policy: &'a Policy,
    places: OnceCell<(Vec<Located>, Vec<Unjudged>)>,
    /// By project. `None` stands for the places outside any.
    pub(super) links: RefCell<FxHashMap<Option<Area>, Rc<[Protected]>>>,
    pub(super) shared_files: RefCell<FxHashMap<SharedFilesKey, Rc<SharedFiles>>>,
    last_below: RefCell<Option<(PathBuf, Listing)>>,
}

impl<'a> Inventory<'a> {
    /// Reads nothing yet.
    pub fn new(policy: &'a Policy) -> Self {
        let (places, links, shared_files, last_below) = Default::default();
        Self { policy, places, links, shared_files, last_below }
    }

    /// The files whose values are masked, within a call's budget: those of the working folder's
    /// project, the agent's own, each `named` path's, a work tree's main checkout, and the places
    /// that policies name outside them.
    pub fn for_call(&self, named: &[PathBuf]) -> Listing {
        let cwd = self.policy.cwd();
        let mut named: Vec<_> = named.iter().map(|path| normalize(&cwd.join(path))).collect();
        let behind_links =
            named.iter().take(MOST_NAMES_FOLLOWED).filter_map(|it| area::behind_link(it, cwd));
        named.extend(behind_links.collect::<Vec<_>>());
        named.push(cwd.to_owned());
        let projects = area::projects(self.policy, &named);
        masked_files(self.gather(&projects, Part::Near, &named, &mut |_| ()))
    }

    /// As [`Self::for_call`] with no budget: every folder is checked, however long that takes.
    pub fn complete(&self, on_folder: OnFolder) -> Listing {
        self.complete_with(&[], on_folder)
    }

    /// As [`Self::complete`], and for the projects around these absolute, normalized paths.
    pub fn complete_with(&self, named: &[PathBuf], on_folder: OnFolder) -> Listing {
        let projects = area::projects(self.policy, named);
        masked_files(self.gather(&projects, Part::All, &[], on_folder))
    }

    /// What any rule matches in the tree at `root`, outside package folders. All of it is checked.
    pub fn in_project(&self, root: &Path, on_folder: OnFolder) -> Listing {
        let mut gathering = Gathering::new(self.policy, Part::All, &[]);
        gathering.add_project(&Area::whole(root), on_folder);
        let Gathering { mut listing, links, .. } = gathering;
        listing.add_links(links);
        listing
    }

    pub(super) fn gather(
        &self,
        projects: &[Area],
        part: Part,
        named: &[PathBuf],
        on_folder: OnFolder,
    ) -> Listing {
        let mut gathering = Gathering::new(self.policy, part, named);
        let (places, unjudged) = self.places();
        // The places are small, and a large project would leave them no budget.
        gathering.add_places(places, on_folder);
        gathering.add_unjudged(unjudged);
        for project in projects {
            gathering.add_project(project, on_folder);
        }
        gathering.add_behind_links(on_folder);
        gathering.finish_in_background();
        gathering.listing
    }

    pub(super) fn places(&self) -> &(Vec<Located>, Vec<Unjudged>) {
        self.places.get_or_init(|| {
            let mut unjudged = Vec::new();
            (area::locate(&self.policy.outside_places(), &mut unjudged), unjudged)
        })
    }

    /// Everything protected below a folder, in package folders too. Every folder is checked, and
    /// `on_folder` is told of it just before. Links are listed and not entered. If the folder is
    /// itself under `[edit]` or `[delete]`, it is listed too.
    pub fn below(&self, folder: &Path, on_folder: OnFolder) -> Listing {
        let folder = normalize(&self.policy.cwd().join(folder));
        // Judging a move asks several times.
        if let Some((_, listing)) = self.last_below.borrow().as_ref().filter(|it| it.0 == folder) {
            return listing.clone();
        }
        let mut gathered =
            check_below(self.policy, &folder, self.indexed_root(&folder).as_deref(), on_folder);
        gathered.links.iter_mut().for_each(|link| follow(link, self.policy));
        let mut listing = gathered.listing;
        listing.add_links(gathered.links);
        listing
            .protected
            .retain(|it| !it.protection.without_noise().is_empty() && !self.is_test_key(it));
        let scope = self.policy.scope_in(folder.parent().unwrap_or(&folder));
        let protection = scope.protection(&slashed(&folder), true);
        if protection.has(Section::Edit) || protection.has(Section::Delete) {
            let path = folder.clone();
            listing
                .protected
                .insert(0, Protected { path, target: None, kind: Kind::Folder, protection });
        }
        self.last_below.replace(Some((folder, listing.clone())));
        listing
    }

    /// As [`Self::below`] for a large, real folder, with `[hide]` entries and without links. It
    /// leaves folders unchecked rather than take long, and may ask whether the search `enters` one.
    pub fn for_search(&self, folder: &Path, enters: Enters) -> Listing {
        let area = Area::whole(&self.indexed_root(folder).unwrap_or_else(|| folder.to_owned()));
        check_below_by_index(self.policy, folder, &area, Budget::for_search(), enters, &mut |_| ())
            .listing
    }

    /// The root of the project whose index has a folder in it.
    fn indexed_root(&self, folder: &Path) -> Option<PathBuf> {
        let mut projects = area::projects(self.policy, &[folder.to_owned()]).into_iter();
        let has_it = |area: &Area| {
            area.extent == Extent::Whole && area::is_reached_without_links(folder, &area.root)
        };
        projects.find(has_it).map(|area| area.root)
    }

    fn is_test_key(&self, entry: &Protected) -> bool {
        let sections: Vec<_> = entry.protection.without_noise().sections().collect();
        self.policy.may_be_test_key(&entry.path)
            && self.policy.holding_rule(&entry.path, false, &sections) == Ok(None)
    }
}

fn masked_files(mut listing: Listing) -> Listing {
    listing.protected.retain(|it| it.kind != Kind::Folder && it.protection.masked_as().is_some());
    // Projects may lie in each other.
    listing.protected.sort_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
    listing.protected.dedup_by(|a, b| a.path.as_os_str() == b.path.as_os_str());
    listing
}
