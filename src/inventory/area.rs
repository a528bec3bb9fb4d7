//! The trees that a call concerns: its projects, and the places that policies name outside them.

use std::ffi::OsStr;
use std::fs::Metadata;
use std::path::{self, Path, PathBuf};

use crate::host::files::{self, Kind};
use crate::host::paths::resolve;
use crate::policy::{Place, Policy, Unjudged};

/// How deep to look in a folder that is no project, such as the home folder.
pub const SHALLOW: usize = 4;
/// To find so many names in one folder, listing it takes fewer system calls than asking for each.
const NAMES_WORTH_A_LISTING: usize = 5;

/// What one index is of.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Area {
    pub root: PathBuf,
    pub extent: Extent,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Extent {
    Whole,
    /// For a policy above many repositories, when the work is in one of them.
    OutsideRepositories,
    /// Entries down to this depth, and all that a masked folder among them holds.
    Depth(usize),
}

impl Area {
    pub fn whole(root: &Path) -> Self {
        Self { root: root.to_owned(), extent: Extent::Whole }
    }
}

/// The working folder's project first, then the agent's, and those of absolute, normalized paths.
pub fn projects(policy: &Policy, named: &[PathBuf]) -> Vec<Area> {
    let mut areas = Vec::new();
    for folder in [policy.cwd(), policy.agent_folder()] {
        add_projects_around(folder, policy, &mut areas);
    }
    if areas.is_empty() {
        areas.push(Area { root: policy.cwd().to_owned(), extent: Extent::Depth(SHALLOW) });
    }
    for path in named {
        let holds = |area: &Area| area.extent == Extent::Whole && path.starts_with(&area.root);
        if !areas.iter().any(holds) {
            add_projects_around(path, policy, &mut areas);
        }
    }
    let whole: Vec<_> = areas.iter().filter(|it| it.extent == Extent::Whole).cloned().collect();
    areas.retain(|area| area.extent == Extent::Whole || !whole.contains(&Area::whole(&area.root)));
    areas
}

fn add_projects_around(path: &Path, policy: &Policy, areas: &mut Vec<Area>) {
    let mut add = |area: Area| {
        if !areas.contains(&area) {
            areas.push(area);
        }
    };
    let Some(outermost) = policy.project_around(path) else { return };
    let Some(repository) = policy.repository_around(path) else {
        return add(Area::whole(&outermost));
    };
    add(Area::whole(repository));
    if let Some(main) = policy.main_checkout(repository) {
        add(Area::whole(&main));
    }
    if !outermost.starts_with(repository) {
        add(Area { root: outermost, extent: Extent::OutsideRepositories });
    }
}

/// Where a path leads, if it passes a link after it has left the way to `cwd`.
pub fn behind_link(path: &Path, cwd: &Path) -> Option<PathBuf> {
    let mut steps = path.ancestors().take_while(|step| !cwd.starts_with(step));
    steps.any(Path::is_symlink).then(|| resolve(path, cwd, true).path)
}

/// Whether an index of `root`, which enters no link, has `folder` in it.
pub fn is_reached_without_links(folder: &Path, root: &Path) -> bool {
    let is_folder = |step: &Path| matches!(files::link_metadata(step), Ok(Some(it)) if it.is_dir());
    // On a file system that ignores case, the index may spell a step differently.
    let is_as_spelled = || {
        cfg!(target_os = "linux") || dunce::canonicalize(folder).is_ok_and(|real| real == folder)
    };
    folder.starts_with(root)
        && folder.ancestors().take_while(|step| *step != root).all(is_folder)
        && is_as_spelled()
}

/// A place that exists.
#[derive(Debug)]
pub struct Located {
    pub place: Place,
    /// With every link followed.
    pub real: PathBuf,
    pub kind: Kind,
}

/// Finds which of the policies' places exist. Places share their look-ups, since the user's
/// policy names dozens and every call asks.
pub fn locate(places: &[Place], unjudged: &mut Vec<Unjudged>) -> Vec<Located> {
    let mut locator = Locator { located: Vec::new(), unjudged };
    let ways = places.iter().map(|place| {
        let mut rest = place.path.iter();
        let root = place.path.ancestors().last().unwrap_or(&place.path);
        rest.nth(root.iter().count().saturating_sub(1));
        Way { place, name: root.as_os_str(), rest }
    });
    let mut ways: Vec<_> = ways.collect();
    for same_root in ways.chunk_by_mut(|a, b| a.name == b.name) {
        locator.arrive(Path::new(same_root[0].name), Kind::Folder, same_root);
    }
    locator.located
}

/// How far the search for a place has come.
struct Way<'a> {
    place: &'a Place,
    /// Empty once the place has been reached.
    name: &'a OsStr,
    rest: path::Iter<'a>,
}

struct Locator<'a> {
    located: Vec<Located>,
    unjudged: &'a mut Vec<Unjudged>,
}

impl Locator<'_> {
    /// Each of the ways has led to the real path `real`.
    fn arrive(&mut self, real: &Path, kind: Kind, ways: &mut [Way]) {
        ways.iter_mut().for_each(|way| way.name = way.rest.next().unwrap_or(OsStr::new("")));
        ways.sort_by_key(|way| way.name);
        let (ended, ways) = ways.split_at_mut(ways.partition_point(|way| way.name.is_empty()));
        for way in ended {
            self.located.push(Located { place: way.place.clone(), real: real.to_owned(), kind });
        }
        if kind != Kind::Folder {
            return;
        }
        // Where listing fails, each name is asked for.
        let listing = match ways.chunk_by(|a, b| a.name == b.name).count() {
            ..NAMES_WORTH_A_LISTING => None,
            _ => files::list(real).ok(),
        };
        for same_name in ways.chunk_by_mut(|a, b| a.name == b.name) {
            if let Some((next, kind)) = self.find(real, same_name[0].name, listing.as_deref()) {
                self.arrive(&next, kind, same_name);
            }
        }
    }

    fn find(
        &mut self,
        folder: &Path,
        name: &OsStr,
        listing: Option<&[files::Listed]>,
    ) -> Option<(PathBuf, Kind)> {
        let kind_of = |metadata: Metadata| Kind::from(metadata.file_type());
        // The file system alone knows which spellings of other letters it takes as the same.
        let entry = match listing.filter(|_| name.is_ascii()) {
            Some(entries) => Some(entries.iter().find(|it| it.name.eq_ignore_ascii_case(name))?),
            None => None,
        };
        let path = folder.join(name);
        let kind = match entry {
            Some(entry) if entry.name == name => entry.kind,
            _ => match files::link_metadata(&path) {
                Ok(metadata) => kind_of(metadata?),
                Err(error) => {
                    self.unjudged.push(Unjudged::unlisted(&error));
                    return None;
                }
            },
        };
        if kind != Kind::Link {
            return Some((path, kind));
        }
        let resolved = resolve(&path, folder, true);
        Some((resolved.path, kind_of(resolved.metadata?)))
    }
}
