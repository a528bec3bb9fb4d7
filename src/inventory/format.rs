//! The index as bytes, in three parts of which a call reads only one.
//!
//! A part is a header, then its nodes level by level, then their names and records. Each part is a
//! whole tree by itself, so no write has to change two files at once.

use std::hash::Hasher;

use rustc_hash::FxHasher;

use super::tree::{Node, NodeId, ROLES, ROOT, Record, Role, Stamp, Status, Tag, Tree};

/// Another release may judge paths differently.
const MAGIC: &[u8] = concat!("readignore index 3 ", env!("CARGO_PKG_VERSION"), "\n").as_bytes();
const NODE_BYTES: usize = 31;
const STATUSES: [Status; 3] = [Status::Listed, Status::Unlisted, Status::Omitted];

/// From the smallest to the largest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    /// For the guard: the ways to links, and the topmost folders.
    Links,
    /// For the mask: the ways to all records, and as many more folders as a call checks.
    Near,
    All,
}

impl Part {
    /// How many folders that lead to no record it keeps, the shallowest first.
    pub const fn quota(self, role: Role) -> usize {
        match (self, role) {
            (Self::All, _) => usize::MAX,
            (_, Role::Foreign) => 0,
            (Self::Links, Role::Bulk | Role::Spelled) => 4,
            (Self::Links, Role::Source) => 32,
            (Self::Near, Role::Source) => 2000,
            (Self::Near, Role::Bulk | Role::Spelled) => 64,
        }
    }

    fn keeps(self, record: &Record) -> bool {
        match (self, record.tag) {
            (Self::All, _) | (_, Tag::Link | Tag::Dependency | Tag::Rules) => true,
            (Self::Links, _) => false,
            (Self::Near, _) => record.concerns_calls(),
        }
    }

    /// Whether the way to a folder is kept whatever the quota.
    fn needs(self, tree: &Tree, id: NodeId) -> bool {
        let matters = |record: Record| self.keeps(&record) && record.concerns_calls();
        let node = tree.node(id);
        let is_pending = self != Self::Links && node.status == Status::Unlisted;
        node.role != Role::Foreign && (is_pending || tree.records(id).any(matters))
    }
}

pub fn encode(tree: &Tree, part: Part) -> Vec<u8> {
    let is_needed = needed(tree, part);
    let mut left = ROLES.map(|role| part.quota(role));
    let (mut bytes, mut text) = ([MAGIC, &[0; 12]].concat(), Vec::new());
    let (mut order, mut next) = (vec![ROOT], 0);
    while let Some(&id) = order.get(next) {
        next += 1;
        let node = tree.node(id);
        let mut ends = [text.len(); 4];
        text.extend_from_slice(tree.name(id));
        ends[1] = text.len();
        tree.records(id).filter(|it| part.keeps(it)).for_each(|it| it.write(&mut text));
        ends[2] = text.len();
        text.extend_from_slice(tree.bytes(&node.omitted));
        let first_child = order.len();
        for child in node.children.clone() {
            let Node { role, status, .. } = *tree.node(child);
            let left = &mut left[role as usize];
            if is_needed[child as usize] {
                order.push(child);
            } else if *left > 0 && status != Status::Omitted {
                *left -= 1;
                order.push(child);
            } else {
                text.extend([&[role as u8], tree.name(child), &[0]].into_iter().flatten());
            }
        }
        ends[3] = text.len();
        let lengths = ends.windows(2).map(|pair| pair[1] - pair[0]);
        for length in lengths.chain([order.len() - first_child]) {
            bytes.extend((length as u32).to_le_bytes());
        }
        bytes.extend(node.stamp.inode.to_le_bytes());
        bytes.extend(node.stamp.times.to_le_bytes());
        bytes.extend([node.status as u8, node.role as u8, u8::from(is_needed[id as usize])]);
    }
    bytes.append(&mut text);
    let (checksum, body) = bytes[MAGIC.len()..].split_at_mut(8);
    body[..4].copy_from_slice(&(order.len() as u32).to_le_bytes());
    checksum.copy_from_slice(&checksum_of(body).to_le_bytes());
    bytes
}

/// For each node, whether the part needs it or one below it.
fn needed(tree: &Tree, part: Part) -> Vec<bool> {
    let (mut order, mut next) = (vec![ROOT], 0);
    while let Some(&id) = order.get(next) {
        order.extend(tree.node(id).children.clone());
        next += 1;
    }
    let mut is_needed = vec![false; tree.nodes.len()];
    for id in order.into_iter().rev() {
        let mut children = tree.node(id).children.clone();
        is_needed[id as usize] =
            children.any(|child| is_needed[child as usize]) || part.needs(tree, id);
    }
    is_needed
}

fn checksum_of(bytes: &[u8]) -> u64 {
    let mut hasher = FxHasher::default();
    hasher.write(bytes);
    hasher.finish()
}

/// `None` if the bytes are not what [`encode`] wrote.
pub fn decode(mut bytes: Vec<u8>) -> Option<Tree> {
    let mut rest = bytes.strip_prefix(MAGIC)?;
    if u64::from_le_bytes(take(&mut rest)?) != checksum_of(rest) {
        return None;
    }
    let count = u32::from_le_bytes(take(&mut rest)?);
    let (mut table, text) = rest.split_at_checked((count as usize).checked_mul(NODE_BYTES)?)?;
    let mut nodes = Vec::with_capacity(count as usize);
    let (mut text_end, mut children_end) = (0, 1);
    for id in 0..count {
        let mut span_after = |end: &mut u32| {
            let start = *end;
            *end = start.checked_add(u32::from_le_bytes(take(&mut table)?))?;
            Some(start..*end)
        };
        // A node that no earlier one has as its child would make a cycle.
        if id >= children_end {
            return None;
        }
        let (name, records) = (span_after(&mut text_end)?, span_after(&mut text_end)?);
        let (omitted, children) = (span_after(&mut text_end)?, span_after(&mut children_end)?);
        let inode = u32::from_le_bytes(take(&mut table)?);
        let stamp = Stamp { inode, times: u64::from_le_bytes(take(&mut table)?) };
        let [status, role, leads] = take(&mut table)?.map(usize::from);
        let (status, role) = (*STATUSES.get(status)?, *ROLES.get(role)?);
        let leads_to_records = leads == 1;
        nodes.push(Node {
            name,
            records,
            children,
            omitted,
            stamp,
            status,
            role,
            leads_to_records,
        });
    }
    if children_end != count || text_end as usize != text.len() {
        return None;
    }
    bytes.drain(..bytes.len() - text_end as usize);
    bytes.shrink_to_fit();
    Some(Tree { text: bytes, nodes })
}

fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    let (first, rest) = bytes.split_first_chunk()?;
    *bytes = rest;
    Some(*first)
}
