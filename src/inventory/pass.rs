//! One pass over a tree: checks folders' times, lists those that changed, and gathers the records.

use std::cell::OnceCell;
use std::collections::VecDeque;
use std::fmt;
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Instant;

use rustc_hash::FxHashMap;

use super::area::Area;
use super::budget::{Budget, Urgency};
use super::contents::{Contents, Opened, Sorter};
use super::listing::{Listing, Protected};
use super::stamps;
use super::tree::{Node, NodeId, ROOT, Record, Role, Stamp, Status, Tag, Tree};
use crate::host::files;
use crate::host::paths::from_bytes;
use crate::policy::{Error, Marks, Policy, Scope, Unjudged};

/// Listing a folder costs as much as this many more entries in it.
const FOLDER_WORK: usize = 20;
/// As does asking git what it tracks.
const GIT_WORK: usize = 1000;

/// Says whether to enter a folder.
pub type Enters<'a> = &'a mut dyn FnMut(&Path) -> bool;

/// Which folders a pass is about.
#[derive(Debug, Clone, Copy)]
pub enum Focus<'a> {
    /// The project's own folders, those at these paths first.
    Project { named: &'a [PathBuf] },
    /// Every folder below one, foreign ones too.
    Below(&'a Path),
}

/// What a pass has learnt. A link is in `links` alone, as the index remembers it.
#[derive(Debug, Default)]
pub struct Gathered {
    pub listing: Listing,
    pub links: Vec<Protected>,
    /// Whether a folder that is new or has changed was left unlisted.
    pub is_cut_short: bool,
    /// Whether the tree has records that its file lacks, or lacks some that it has.
    pub has_news: bool,
    /// Whether nothing that was known of the tree could be trusted.
    pub is_rebuilt: bool,
    /// The listing that a later call is spared if the tree is saved.
    pub work: usize,
    pub folders_listed: usize,
}

impl fmt::Display for Gathered {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let rest = match (self.is_cut_short, self.listing.has_unchecked) {
            (true, _) => "some changed ones left",
            (false, true) => "some unchecked",
            (false, false) => "all others unchanged",
        };
        let (folders, protected) = (self.folders_listed, self.listing.protected.len());
        write!(formatter, "{protected} protected, {folders} folders listed, {rest}")
    }
}

/// A folder whose subfolders wait their turn.
struct Parent {
    path: PathBuf,
    depth: usize,
    scope: OnceCell<Scope>,
    /// Whether it is a folder in focus, or below one.
    is_in_focus: bool,
    /// Whether it is a folder in focus, or above one.
    is_on_the_way: bool,
}

pub struct Pass<'a> {
    pub tree: Tree,
    pub gathered: Gathered,
    policy: &'a Policy,
    area: &'a Area,
    focus: Focus<'a>,
    budget: &'a mut Budget,
    sorter: Sorter<'a>,
    enters: Option<Enters<'a>>,
    /// Each path in focus, with true, and each other folder above one.
    on_the_way: FxHashMap<&'a Path, bool>,
    /// By [`Urgency`]. The root has no parent.
    queues: [VecDeque<(NodeId, Option<Rc<Parent>>)>; 4],
}

impl<'a> Pass<'a> {
    pub fn new(
        tree: Tree,
        policy: &'a Policy,
        area: &'a Area,
        focus: Focus<'a>,
        budget: &'a mut Budget,
    ) -> Self {
        let in_focus: Vec<&Path> = match focus {
            Focus::Project { named } => named.iter().map(PathBuf::as_path).collect(),
            Focus::Below(folder) => vec![folder],
        };
        let ways =
            in_focus.iter().flat_map(|path| path.ancestors().skip(1).map(|way| (way, false)));
        let all = ways.chain(in_focus.iter().map(|&path| (path, true)));
        let on_the_way = all.filter(|(path, _)| path.starts_with(&area.root)).collect();
        let mut queues: [VecDeque<_>; 4] = Default::default();
        queues[Urgency::Urgent as usize].push_back((ROOT, None));
        let (gathered, sorter) = (Gathered::default(), Sorter::new(area));
        Self {
            tree,
            gathered,
            policy,
            area,
            focus,
            budget,
            sorter,
            enters: None,
            on_the_way,
            queues,
        }
    }

    /// Lets the caller keep the pass out of package folders, and of bulk near the top.
    pub fn asking(self, enters: Enters<'a>) -> Self {
        Self { enters: Some(enters), ..self }
    }

    fn is_declined(&mut self, id: NodeId, child: NodeId, folder: &Parent) -> bool {
        let role = self.tree.node(child).role;
        // An answer costs look-ups, and deep caches are many and small.
        let is_worth_asking =
            role > self.tree.node(id).role && (role > Role::Bulk || folder.depth < 2);
        let path = || folder.path.join(from_bytes(self.tree.name(child)));
        folder.is_in_focus
            && is_worth_asking
            && self.enters.as_mut().is_some_and(|enters| !enters(&path()))
    }

    /// Takes the next folder, and returns false if there was none. The tree may be saved between
    /// any two steps.
    pub fn step(&mut self, on_folder: &mut dyn FnMut(&Path)) -> bool {
        let urgencies = [Urgency::Urgent, Urgency::Nearby, Urgency::Spare, Urgency::Bulk];
        let next = |urgency| Some((urgency, self.queues[urgency as usize].pop_front()?));
        let Some((urgency, (id, parent))) = urgencies.into_iter().find_map(next) else {
            return false;
        };
        let (path, depth) = match &parent {
            Some(parent) => (parent.path.join(from_bytes(self.tree.name(id))), parent.depth + 1),
            None => (self.area.root.clone(), 0),
        };
        let may_be_on_the_way = parent.as_ref().is_none_or(|parent| parent.is_on_the_way);
        let way = if may_be_on_the_way { self.on_the_way.get(&*path).copied() } else { None };
        // Every call runs in a project's root or names it.
        let may_begin_focus = depth > 0 || matches!(self.focus, Focus::Below(_));
        let is_in_focus = parent.as_ref().is_some_and(|parent| parent.is_in_focus)
            || may_begin_focus && way == Some(true);
        on_folder(&path);
        let folder = Parent {
            path,
            depth,
            scope: OnceCell::new(),
            is_in_focus,
            is_on_the_way: way.is_some(),
        };
        self.refresh(id, &folder, parent.as_deref(), urgency);
        if is_in_focus || matches!(self.focus, Focus::Project { .. }) {
            self.gather(id, &folder.path);
        }
        self.queue_children(id, folder);
        true
    }

    fn queue_children(&mut self, id: NodeId, folder: Parent) {
        if folder.is_on_the_way || folder.is_in_focus || self.budget.is_for_all() {
            self.tree.expand(id);
        } else if !self.gathered.listing.has_unchecked {
            self.gathered.listing.has_unchecked =
                self.tree.omitted(id).any(|(role, _)| role != Role::Foreign);
        }
        let children = self.tree.node(id).children.clone();
        if children.is_empty() {
            return;
        }
        let folder = Rc::new(folder);
        for child in children {
            if self.is_declined(id, child, &folder) {
                continue;
            }
            let is_on_the_way = folder.is_on_the_way
                && self
                    .on_the_way
                    .contains_key(&*folder.path.join(from_bytes(self.tree.name(child))));
            match self.urgency_of(self.tree.node(child), is_on_the_way, folder.is_in_focus) {
                Some(urgency) => {
                    self.queues[urgency as usize].push_back((child, Some(folder.clone())));
                }
                None if self.tree.node(child).role == Role::Foreign => {}
                None => self.gathered.listing.has_unchecked |= !self.budget.is_for_all(),
            }
        }
    }

    /// `None` if the pass does not look at the folder.
    fn urgency_of(&self, node: &Node, is_on_the_way: bool, is_in_focus: bool) -> Option<Urgency> {
        if let Focus::Below(_) = self.focus {
            return (is_on_the_way || is_in_focus).then_some(Urgency::Urgent);
        }
        match (node.role, node.status) {
            (Role::Foreign, _) => None,
            _ if is_on_the_way => Some(Urgency::Urgent),
            (Role::Bulk | Role::Spelled, Status::Unlisted) => Some(Urgency::Bulk),
            (Role::Source, Status::Unlisted) => Some(Urgency::Urgent),
            _ if node.leads_to_records => Some(Urgency::Urgent),
            _ if is_in_focus => Some(Urgency::Nearby),
            (_, Status::Omitted) if !self.budget.is_for_all() => None,
            (Role::Source, _) => Some(Urgency::Spare),
            (Role::Bulk | Role::Spelled, _) => Some(Urgency::Bulk),
        }
    }

    /// Brings one node up to date, as far as the budget goes.
    fn refresh(&mut self, id: NodeId, folder: &Parent, parent: Option<&Parent>, urgency: Urgency) {
        let status = self.tree.node(id).status;
        // A project's top holds most secrets, and earlier projects may have spent the budget.
        let is_root = parent.is_none();
        let may_look = match status {
            _ if is_root => true,
            Status::Listed => self.budget.take_check(urgency),
            Status::Omitted => self.budget.take_exploration(urgency),
            Status::Unlisted => self.budget.may_list(),
        };
        if !may_look {
            return self.leave_unchecked(id, &folder.path, status == Status::Unlisted);
        }
        let start = Instant::now();
        let metadata = match self.budget.pace.timed(|| files::metadata(&folder.path)) {
            Ok(Some(metadata)) => metadata,
            Ok(None) => return self.replace(id, Contents::default(), Stamp::default()),
            Err(error) => return self.close(id, Unjudged::unlisted(&error)),
        };
        let rules = match parent {
            Some(_) => 0,
            None => self.policy.scope_in(&folder.path).fingerprint(),
        };
        if status == Status::Listed {
            let reading =
                stamps::read(&metadata, self.tree.records(id), rules, self.policy.opened_at());
            if reading.stamp == self.tree.node(id).stamp {
                return;
            }
            if !is_root && !self.budget.may_list() {
                return self.leave_unchecked(id, &folder.path, true);
            }
        }
        self.list(id, folder, parent, &metadata, rules);
        if status != Status::Omitted {
            self.budget.add_listing_time(start.elapsed());
        }
    }

    fn leave_unchecked(&mut self, id: NodeId, folder: &Path, needs_listing: bool) {
        self.gathered.listing.has_unchecked = true;
        self.gathered.is_cut_short |= needs_listing;
        if self.tree.records(id).next().is_some_and(|record| record.tag == Tag::Fault) {
            let cause = "could not be judged when it was last listed";
            let error = Error::about(folder, cause, "run `readignore check`");
            self.gathered.listing.unjudged.push(Unjudged::broken(folder, error));
        }
    }

    fn close(&mut self, id: NodeId, unjudged: Unjudged) {
        self.replace(id, Contents::of_fault(), Stamp::default());
        self.gathered.listing.unjudged.push(unjudged);
    }

    fn list(
        &mut self,
        id: NodeId,
        folder: &Parent,
        parent: Option<&Parent>,
        metadata: &Metadata,
        rules: u64,
    ) {
        let (path, policy) = (&folder.path, self.policy);
        let entries = match Unjudged::or_list(path) {
            Ok(entries) => entries,
            Err(unjudged) => return self.close(id, unjudged),
        };
        let (marks, count) = (Marks::of(&entries), entries.len());
        let scope = folder.scope.get_or_init(|| match parent {
            Some(parent) => {
                let outer =
                    parent.scope.get_or_init(|| Scope::clone(&policy.scope_in(&parent.path)));
                policy.scope_below(outer, path, marks)
            }
            None => Scope::clone(&policy.scope_in(path)),
        });
        let Node { role, status, .. } = *self.tree.node(id);
        let opened = Opened { path, depth: folder.depth, role, scope, marks };
        let contents = self.sorter.sort(&opened, entries);
        self.report_faults(&opened, parent, &contents);
        let records = || Record::all_in(&contents.records);
        let reading = stamps::read(metadata, records(), rules, policy.opened_at());
        let times = if reading.is_settled { reading.stamp.times } else { 0 };
        self.gathered.folders_listed += 1;
        if status == Status::Unlisted || reading.is_settled && status == Status::Listed {
            let asked_git =
                records().any(|it| it.tag == Tag::Dependency) && scope.git_index().is_some();
            self.gathered.work += FOLDER_WORK + count + if asked_git { GIT_WORK } else { 0 };
        }
        self.replace(id, contents, Stamp { times, ..reading.stamp });
    }

    fn report_faults(&mut self, folder: &Opened, parent: Option<&Parent>, contents: &Contents) {
        let outer = parent.and_then(|parent| parent.scope.get());
        let unjudged = &mut self.gathered.listing.unjudged;
        if let Err(error) = folder.scope.sound()
            && outer.is_none_or(|outer| outer.sound().is_ok())
        {
            unjudged.push(Unjudged::broken(folder.path, error));
        } else if contents.is_too_deep {
            let cause = "holds a protected file whose path is too long to open";
            let error = Error::about(folder.path, cause, "move it to a shorter path");
            unjudged.push(Unjudged::broken(folder.path, error));
        }
    }

    /// Gives a node new contents. What is known of its subfolders stays.
    fn replace(&mut self, id: NodeId, contents: Contents, stamp: Stamp) {
        self.tree.expand(id);
        let old = self.tree.node(id).clone();
        let rules_in = |records| Record::all_in(records).find(|record| record.tag == Tag::Rules);
        let old_records = self.tree.bytes(&old.records);
        let is_all_new = match old.status {
            Status::Unlisted => true,
            Status::Omitted => self.budget.is_for_all(),
            Status::Listed => {
                old.stamp.inode != stamp.inode
                    || rules_in(old_records) != rules_in(&contents.records)
            }
        };
        self.gathered.is_rebuilt |= id == ROOT && is_all_new;
        let mut records = old.records;
        if old_records != contents.records {
            // An omitted folder's rules were not stored, so they are no news.
            let is_news = |it: &Record| {
                it.concerns_calls() || it.tag == Tag::Rules && old.status == Status::Listed
            };
            let of_note = |bytes| Record::all_in(bytes).filter(is_news);
            self.gathered.has_news |= of_note(old_records).ne(of_note(&contents.records));
            records = self.tree.add_text(&contents.records);
        }
        let first = self.tree.nodes.len() as NodeId;
        for (name, role) in contents.subfolders {
            let name = name.as_encoded_bytes();
            let mut child = match self.tree.child_named(id, name) {
                Some(known) => self.tree.node(known).clone(),
                None => Node::unlisted(self.tree.add_text(name), role),
            };
            if is_all_new || child.role != role {
                child.status = Status::Unlisted;
            } else if old.status == Status::Omitted {
                child.status = Status::Omitted;
            }
            self.tree.nodes.push(Node { role, ..child });
        }
        let children = first..self.tree.nodes.len() as NodeId;
        *self.tree.node_mut(id) = Node { records, children, stamp, status: Status::Listed, ..old };
    }

    fn gather(&mut self, id: NodeId, folder: &Path) {
        let Gathered { listing, links, .. } = &mut self.gathered;
        for Record { tag, kind, protection, name, target } in self.tree.records(id) {
            let path = || folder.join(from_bytes(name));
            let entry = |target| Protected { path: path(), target, kind, protection };
            match tag {
                Tag::Protected => listing.protected.push(entry(None)),
                Tag::Data => {
                    listing.protected.push(entry(None));
                    listing.surplus_data.get_or_insert_with(path);
                }
                Tag::Link => links.push(entry(Some(from_bytes(target).into_owned()))),
                Tag::PolicyFile => listing.policy_files.push(path()),
                Tag::PlainLink | Tag::Dependency | Tag::Rules | Tag::Fault => {}
            }
            if matches!((self.focus, tag), (Focus::Below(_), Tag::Link | Tag::PlainLink)) {
                listing.links.push(path());
            }
        }
    }
}
