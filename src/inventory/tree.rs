//! The index in memory: a tree of folders, each with its time stamp and what it holds of note.

use std::ops::Range;

use crate::host::files::Kind;
use crate::policy::Protection;

/// A position in [`Tree::nodes`].
pub type NodeId = u32;
pub const ROOT: NodeId = 0;

/// Names and records lie in one buffer, so that 100,000 folders take about 6 MB.
#[derive(Debug)]
pub struct Tree {
    pub text: Vec<u8>,
    pub nodes: Vec<Node>,
}

/// One folder.
#[derive(Debug, Clone)]
pub struct Node {
    pub name: Range<u32>,
    pub records: Range<u32>,
    /// In the order of their names.
    pub children: Range<NodeId>,
    /// The subfolders that have no node yet: each one's role, its name and a NUL.
    pub omitted: Range<u32>,
    pub stamp: Stamp,
    pub status: Status,
    pub role: Role,
    /// Whether it or a folder below it had records when the index was written.
    pub leads_to_records: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Listed,
    /// It is new, or its rules are, and so nothing is known of any folder below it either.
    Unlisted,
    /// Left out of this part of the index. It led to no record.
    Omitted,
}

/// How soon a folder is looked at. Folders below it take the same or a later one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Source,
    /// Generated, git-ignored or under `[hide]`.
    Bulk,
    /// Foreign, but a rule spells out a path into it, or masks all of it.
    Spelled,
    /// Other people's packages and git's objects, entered only to judge a whole tree.
    Foreign,
}

pub const ROLES: [Role; 4] = [Role::Source, Role::Bulk, Role::Spelled, Role::Foreign];

/// Changes when a folder's entries do.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Stamp {
    /// Differs if another folder has taken the name.
    pub inode: u32,
    /// A hash of the folder's times and of those of its [`Tag::Dependency`] files. 0 matches none.
    pub times: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tag {
    /// An entry that a rule matches.
    Protected,
    /// A symbolic link that a rule matches or passes through, or that may be a settings file.
    Link,
    /// Any other symbolic link. Where it leads is not looked up.
    PlainLink,
    PolicyFile,
    /// A file whose change may change the verdicts here. The name is an absolute path.
    Dependency,
    /// The fingerprint of the rules, where new ones begin.
    Rules,
    /// The folder could not be judged.
    Fault,
    /// As [`Self::Protected`], for a file of a data set that calls do not read for secrets.
    Data,
}

/// Something of note in a folder. Never a file's contents.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Record<'a> {
    pub tag: Tag,
    /// For a link, of what it led to.
    pub kind: Kind,
    pub protection: Protection,
    pub name: &'a [u8],
    /// The real path that a link led to.
    pub target: &'a [u8],
}

const TAGS: [Tag; 8] = [
    Tag::Protected,
    Tag::Link,
    Tag::PlainLink,
    Tag::PolicyFile,
    Tag::Dependency,
    Tag::Rules,
    Tag::Fault,
    Tag::Data,
];
const KINDS: [Kind; 5] = [Kind::File, Kind::Folder, Kind::Link, Kind::Pipe, Kind::Other];

impl<'a> Record<'a> {
    pub fn new(tag: Tag, name: &'a [u8]) -> Self {
        Self { tag, kind: Kind::File, protection: Protection::default(), name, target: b"" }
    }

    /// Whether every call must know of it, however large the tree.
    pub fn concerns_calls(&self) -> bool {
        match self.tag {
            Tag::Protected => self.protection.masked_as().is_some(),
            Tag::Link | Tag::PolicyFile | Tag::Fault => true,
            Tag::PlainLink | Tag::Dependency | Tag::Rules | Tag::Data => false,
        }
    }

    pub fn write(&self, bytes: &mut Vec<u8>) {
        bytes.extend([self.tag as u8, self.kind as u8, self.protection.to_byte()]);
        for path in [self.name, self.target] {
            bytes.extend_from_slice(path);
            bytes.push(0);
        }
    }

    /// Takes one record from the start of `bytes`.
    fn read(bytes: &mut &'a [u8]) -> Option<Self> {
        let (&[tag, kind, protection], rest) = bytes.split_first_chunk()?;
        let (name, rest) = split_at_nul(rest)?;
        let (target, rest) = split_at_nul(rest)?;
        *bytes = rest;
        let (tag, kind) = (*TAGS.get(usize::from(tag))?, *KINDS.get(usize::from(kind))?);
        Some(Self { tag, kind, protection: Protection::from_byte(protection), name, target })
    }

    pub fn all_in(mut bytes: &'a [u8]) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || Self::read(&mut bytes))
    }
}

fn split_at_nul(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    memchr::memchr(0, bytes).map(|end| (&bytes[..end], &bytes[end + 1..]))
}

impl Node {
    pub fn unlisted(name: Range<u32>, role: Role) -> Self {
        let (status, stamp) = (Status::Unlisted, Stamp::default());
        Self {
            name,
            records: 0..0,
            children: 0..0,
            omitted: 0..0,
            stamp,
            status,
            role,
            leads_to_records: false,
        }
    }
}

impl Tree {
    /// A tree of which nothing is known yet.
    pub fn unlisted() -> Self {
        Self { text: Vec::new(), nodes: vec![Node::unlisted(0..0, Role::Source)] }
    }

    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize]
    }

    pub fn node_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes[id as usize]
    }

    pub fn bytes(&self, span: &Range<u32>) -> &[u8] {
        &self.text[span.start as usize..span.end as usize]
    }

    pub fn name(&self, id: NodeId) -> &[u8] {
        self.bytes(&self.node(id).name)
    }

    pub fn records(&self, id: NodeId) -> impl Iterator<Item = Record<'_>> {
        Record::all_in(self.bytes(&self.node(id).records))
    }

    pub fn child_named(&self, id: NodeId, name: &[u8]) -> Option<NodeId> {
        let children = &self.node(id).children;
        let nodes = &self.nodes[children.start as usize..children.end as usize];
        let position = nodes.binary_search_by(|child| self.bytes(&child.name).cmp(name)).ok()?;
        Some(children.start + position as u32)
    }

    /// The role of each subfolder that has no node, and where its name lies.
    pub fn omitted(&self, id: NodeId) -> impl Iterator<Item = (Role, Range<u32>)> {
        let span = &self.node(id).omitted;
        let mut rest = self.bytes(span);
        std::iter::from_fn(move || {
            let (&role, after_role) = rest.split_first()?;
            let start = span.end - after_role.len() as u32;
            let (name, after_name) = split_at_nul(after_role)?;
            rest = after_name;
            Some((*ROLES.get(usize::from(role))?, start..start + name.len() as u32))
        })
    }

    /// Gives each omitted subfolder a node.
    pub fn expand(&mut self, id: NodeId) {
        if self.node(id).omitted.is_empty() {
            return;
        }
        let omitted = |(role, name)| Node { status: Status::Omitted, ..Node::unlisted(name, role) };
        let known = self.node(id).children.clone().map(|child| self.node(child).clone());
        let mut children: Vec<_> = known.chain(self.omitted(id).map(omitted)).collect();
        children.sort_by(|a, b| self.bytes(&a.name).cmp(self.bytes(&b.name)));
        let first = self.nodes.len() as NodeId;
        self.nodes.append(&mut children);
        let children = first..self.nodes.len() as NodeId;
        *self.node_mut(id) = Node { children, omitted: 0..0, ..self.node(id).clone() };
    }

    pub fn add_text(&mut self, bytes: &[u8]) -> Range<u32> {
        let start = self.text.len() as u32;
        self.text.extend_from_slice(bytes);
        start..self.text.len() as u32
    }
}
