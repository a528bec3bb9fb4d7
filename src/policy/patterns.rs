//! An ordered list of git patterns, searched in time that does not grow with its length.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use rustc_hash::FxHashMap;

use crate::host::glob::matches_path;

/// Building the index costs about as much as trying every pattern this many times.
const QUERIES_BEFORE_INDEX: usize = 400;

#[derive(Debug, Clone)]
pub(super) struct Pattern<T> {
    glob: Range<u32>,
    /// How many bytes at each end of the glob match only themselves.
    literal_start: u16,
    literal_end: u16,
    /// The [`folded`] bytes that a matching name starts and ends with, or 0 for any. Most patterns
    /// are ruled out by these alone.
    edges: [u8; 2],
    pub anchored: bool,
    pub folders_only: bool,
    pub negated: bool,
    pub tag: T,
}

/// A pattern split up as git does it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Parts<'a> {
    pub glob: &'a str,
    pub anchored: bool,
    pub folders_only: bool,
    pub negated: bool,
}

impl<'a> Parts<'a> {
    pub fn of(pattern: &'a str) -> Self {
        let glob = pattern.strip_prefix('!').unwrap_or(pattern);
        let (negated, folders_only) = (glob.len() < pattern.len(), glob.ends_with('/'));
        let glob = glob.strip_suffix('/').unwrap_or(glob);
        let glob = glob.strip_prefix("**/").filter(|name| !name.contains('/')).unwrap_or(glob);
        Self {
            glob: glob.strip_prefix('/').unwrap_or(glob),
            anchored: glob.contains('/'),
            folders_only,
            negated,
        }
    }
}

#[derive(Debug)]
pub(super) struct Patterns<T> {
    globs: String,
    list: Vec<Pattern<T>>,
    pub ignore_case: bool,
    queries: AtomicUsize,
    index: OnceLock<Option<Index>>,
}

/// Finds the patterns whose longest literal part occurs in a path.
#[derive(Debug)]
struct Index {
    by_name: Literals,
    by_path: Literals,
    without_literal: Vec<usize>,
}

#[derive(Debug)]
struct Literals {
    searcher: AhoCorasick,
    owners: Vec<Vec<usize>>,
}

impl<T> Patterns<T> {
    pub fn new(ignore_case: bool) -> Self {
        Self {
            globs: String::new(),
            list: Vec::new(),
            ignore_case,
            queries: AtomicUsize::new(0),
            index: OnceLock::new(),
        }
    }

    pub fn push(&mut self, parts: Parts, tag: T) {
        let Parts { glob, anchored, folders_only, negated } = parts;
        let is_literal = |byte: &u8| !matches!(byte, b'*' | b'?' | b'[' | b']' | b'\\');
        let literal_start = glob.bytes().take_while(is_literal).count();
        // `**/` may match nothing at all, its slash included.
        let literal_end =
            glob.bytes().rev().take_while(|byte| is_literal(byte) && *byte != b'/').count();
        let first = glob.as_bytes().first().filter(|_| literal_start > 0 && !anchored);
        let last = glob.as_bytes().last().filter(|_| literal_end > 0);
        let start = self.globs.len() as u32;
        self.globs.push_str(glob);
        self.list.push(Pattern {
            glob: start..self.globs.len() as u32,
            literal_start: literal_start.try_into().unwrap_or(0),
            literal_end: literal_end.try_into().unwrap_or(0),
            edges: [first, last].map(folded),
            anchored,
            folders_only,
            negated,
            tag,
        });
    }

    pub fn list(&self) -> &[Pattern<T>] {
        &self.list
    }

    pub fn glob(&self, pattern: &Pattern<T>) -> &str {
        &self.globs[pattern.glob.start as usize..pattern.glob.end as usize]
    }

    /// Calls `found` for each pattern that matches, in no set order. `relative` gives the part of
    /// `path` that a pattern applies to, if any; it is never longer than `path`.
    pub fn find<'p>(
        &self,
        path: &'p [u8],
        is_folder: bool,
        relative: impl Fn(&Pattern<T>) -> Option<&'p [u8]>,
        mut found: impl FnMut(usize, &Pattern<T>),
    ) {
        let name = &path[memchr::memrchr(b'/', path).map_or(0, |slash| slash + 1)..];
        let edges = [name.first(), name.last()].map(folded);
        let is_possible = |position: &usize| {
            let [first, last] = self.list[*position].edges;
            (first == 0 || first == edges[0]) && (last == 0 || last == edges[1])
        };
        let mut check = |position: usize| {
            let pattern = &self.list[position];
            let matches = (is_folder || !pattern.folders_only)
                && relative(pattern).is_some_and(|path| {
                    self.matches(pattern, if pattern.anchored { path } else { name })
                });
            if matches {
                found(position, pattern);
            }
        };
        match self.index() {
            None => (0..self.list.len()).filter(is_possible).for_each(check),
            Some(index) => {
                index.without_literal.iter().copied().for_each(&mut check);
                index.by_name.search(name, &mut check);
                index.by_path.search(path, &mut check);
            }
        }
    }

    fn matches(&self, pattern: &Pattern<T>, text: &[u8]) -> bool {
        let glob = self.glob(pattern).as_bytes();
        let (start, end) = (usize::from(pattern.literal_start), usize::from(pattern.literal_end));
        let same =
            |a: &[u8], b: &[u8]| if self.ignore_case { a.eq_ignore_ascii_case(b) } else { a == b };
        if start == glob.len() {
            return same(glob, text);
        }
        text.len() >= start.max(end)
            && same(&glob[glob.len() - end..], &text[text.len() - end..])
            && same(&glob[..start], &text[..start])
            // Like git, match on from the first wildcard: that makes `a**/b` cross folders.
            && matches_path(&glob[start..], &text[start..], self.ignore_case)
    }

    fn index(&self) -> Option<&Index> {
        if self.index.get().is_none()
            && self.queries.fetch_add(1, Ordering::Relaxed) < QUERIES_BEFORE_INDEX
        {
            return None;
        }
        self.index.get_or_init(|| self.build_index()).as_ref()
    }

    fn build_index(&self) -> Option<Index> {
        let mut groups = [FxHashMap::<&str, Vec<usize>>::default(), FxHashMap::default()];
        let mut without_literal = Vec::new();
        let mut uses = FxHashMap::<&str, usize>::default();
        for literal in self.list.iter().flat_map(|pattern| literals(self.glob(pattern))) {
            *uses.entry(literal).or_default() += 1;
        }
        for (position, pattern) in self.list.iter().enumerate() {
            // A part that few patterns share, and long enough to be rare in paths.
            let rarity = |literal: &&str| {
                (literal.len() > 1, std::cmp::Reverse(uses[literal] / 8), literal.len())
            };
            match literals(self.glob(pattern)).max_by_key(rarity) {
                Some(literal) => {
                    groups[usize::from(pattern.anchored)].entry(literal).or_default().push(position)
                }
                None => without_literal.push(position),
            }
        }
        let [by_name, by_path] = groups.map(|group| Literals::new(group, self.ignore_case));
        Some(Index { by_name: by_name?, by_path: by_path?, without_literal })
    }
}

impl Literals {
    fn new(group: FxHashMap<&str, Vec<usize>>, ignore_case: bool) -> Option<Self> {
        let (literals, owners): (Vec<_>, Vec<_>) = group.into_iter().unzip();
        let kind = if literals.len() < 200 {
            AhoCorasickKind::DFA
        } else {
            AhoCorasickKind::NoncontiguousNFA
        };
        let mut builder = AhoCorasick::builder();
        let searcher = builder
            .kind(Some(kind))
            .prefilter(false)
            .ascii_case_insensitive(ignore_case)
            .build(literals);
        Some(Self { searcher: searcher.ok()?, owners })
    }

    fn search(&self, text: &[u8], check: &mut impl FnMut(usize)) {
        if !self.owners.is_empty() {
            for found in self.searcher.find_overlapping_iter(text) {
                self.owners[found.pattern().as_usize()].iter().copied().for_each(&mut *check);
            }
        }
    }
}

/// The same for both cases of a letter, and never 0 for a byte.
fn folded(byte: Option<&u8>) -> u8 {
    byte.map_or(0, |byte| byte | 0x20)
}

/// Runs of bytes that every match of the glob must hold.
fn literals(glob: &str) -> impl Iterator<Item = &str> {
    let before_class = glob.split('[').next().unwrap_or(glob);
    let after_class = glob.rsplit_once(']').map_or("", |(_, after)| after);
    let runs =
        [before_class, after_class].into_iter().flat_map(|part| part.split(['*', '?', '\\']));
    runs.map(|run| run.trim_start_matches('/')).filter(|run| !run.is_empty())
}

/// Patterns in git's own syntax, such as a `.gitignore` that a searcher obeys.
#[derive(Debug)]
pub struct IgnoreList(Patterns<()>);

impl IgnoreList {
    pub fn new<'a>(lines: impl IntoIterator<Item = &'a str>, ignore_case: bool) -> Self {
        let mut patterns = Patterns::new(ignore_case);
        for line in lines.into_iter().filter(|line| !line.starts_with('#')) {
            let line = if line.ends_with("\\ ") { line } else { line.trim_end_matches(' ') };
            patterns.push(Parts::of(line), ());
        }
        Self(patterns)
    }

    /// Whether the last pattern that matches this very path is a plain one rather than a `!`.
    pub fn last_match(&self, relative: &[u8], is_folder: bool) -> Option<bool> {
        let mut last = None;
        self.0.find(
            relative,
            is_folder,
            |_| Some(relative),
            |at, pattern| last = last.max(Some((at, !pattern.negated))),
        );
        last.map(|(_, is_plain)| is_plain)
    }
}
