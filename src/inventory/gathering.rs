//! Gathers the protected files and links of a call's projects and of the places outside them.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::area::{Area, Extent, Located, SHALLOW};
use super::budget::Budget;
use super::format::Part;
use super::listing::{Listing, Protected};
use super::survey::{OnFolder, Survey};
use crate::host::background;
use crate::host::files::Kind;
use crate::host::paths::{resolve, slashed};
use crate::policy::{Policy, Unjudged};

/// So many links are followed again by each call. For the rest, the index's word holds.
const MOST_LINKS_FOLLOWED: usize = 256;

pub struct Gathering<'a> {
    policy: &'a Policy,
    part: Part,
    named: &'a [PathBuf],
    survey: Survey<'a>,
    pub listing: Listing,
    /// Also the places that lie behind a link.
    pub links: Vec<Protected>,
}

impl<'a> Gathering<'a> {
    /// `named` paths are absolute and normalized.
    pub fn new(policy: &'a Policy, part: Part, named: &'a [PathBuf]) -> Self {
        let (survey, listing) = (Survey::new(policy, Budget::default()), Listing::default());
        Self { policy, part, named, survey, listing, links: Vec::new() }
    }

    pub fn add_project(&mut self, area: &Area, on_folder: OnFolder) {
        // The guard asks for links alone, whose targets are real paths anyway.
        let real = match self.part {
            Part::Links => area.root.clone(),
            Part::Near | Part::All => resolve(&area.root, &area.root, true).path,
        };
        self.add_area(area, &real, on_folder);
    }

    pub fn add_places(&mut self, places: &[Located], on_folder: OnFolder) {
        for same in places.chunk_by(|a, b| a.place.path == b.place.path) {
            let Located { place, real, kind } = &same[0];
            let (path, kind) = (place.path.clone(), *kind);
            let target = (*real != path).then(|| real.clone());
            if kind == Kind::Folder {
                let depths = same.iter().map(|it| it.place.depth.unwrap_or(SHALLOW));
                let extent = Extent::Depth(depths.fold(1, usize::max));
                self.add_area(&Area { root: path.clone(), extent }, real, on_folder);
            }
            if self.part == Part::Links && target.is_none() {
                continue;
            }
            let protection = self.policy.protection_outside(&path, kind == Kind::Folder);
            let entry = Protected { path, target, kind, protection };
            match self.part {
                Part::Links => self.links.push(entry),
                Part::Near | Part::All => self.listing.protected.push(entry),
            }
        }
    }

    fn add_area(&mut self, area: &Area, real_root: &Path, on_folder: OnFolder) {
        let mut gathered = self.survey.area(area, self.part, self.named, on_folder);
        if real_root != area.root {
            for entry in &mut gathered.listing.protected {
                entry.target =
                    entry.path.strip_prefix(&area.root).ok().map(|it| real_root.join(it));
            }
        }
        for mut link in gathered.links {
            if self.part == Part::All || self.links.len() < MOST_LINKS_FOLLOWED {
                follow(&mut link, self.policy);
            }
            self.links.push(link);
        }
        self.listing.append(gathered.listing);
    }

    /// Lists each link under a rule, and the files that rules match by a name through a link.
    pub fn add_behind_links(&mut self, on_folder: OnFolder) {
        let (mut entered, mut next) = (FxHashSet::default(), 0);
        while let Some(link) = self.links.get(next).cloned() {
            next += 1;
            if link.kind == Kind::Folder
                && !link.path.starts_with(link.real_path())
                && (link.protection.masked_as().is_some() || link.is_on_a_rules_way(self.policy))
                && entered.insert(link.real_path().to_owned())
            {
                let area = Area { root: link.path.clone(), extent: Extent::Depth(SHALLOW) };
                self.add_area(&area, link.real_path(), on_folder);
            }
            if !link.protection.without_noise().is_empty() {
                self.listing.protected.push(link);
            }
        }
    }

    pub fn add_unjudged(&mut self, unjudged: &[Unjudged]) {
        self.listing.unjudged.extend_from_slice(unjudged);
    }

    /// Leaves what the budget did not reach to `readignore index`.
    pub fn finish_in_background(&mut self) {
        let areas = std::mem::take(&mut self.survey.unfinished);
        if areas.is_empty() {
            return;
        }
        let mut arguments: Vec<OsString> = vec!["index".into()];
        arguments.extend(["--background-for".into(), self.policy.cwd().into()]);
        arguments.extend(["--agent-folder".into(), self.policy.agent_folder().into()]);
        arguments.extend(areas.into_iter().map(|area| area.root.into()));
        background::start(&arguments);
    }
}

/// A link may lead elsewhere while its own folder is unchanged.
pub fn follow(link: &mut Protected, policy: &Policy) {
    let target = resolve(&link.path, policy.cwd(), true);
    let kind = target.metadata.map_or(Kind::Link, |metadata| metadata.file_type().into());
    if (kind == Kind::Folder) != (link.kind == Kind::Folder)
        && let Some(folder) = link.path.parent()
    {
        let scope = policy.scope_in(folder);
        link.protection = scope.protection(&slashed(&link.path), kind == Kind::Folder);
    }
    (link.kind, link.target) = (kind, Some(target.path));
}
