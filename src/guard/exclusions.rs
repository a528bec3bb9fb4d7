//! Turns the files to leave out into each searcher's own exclusions, sparing everything else.

use std::collections::BTreeSet;
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::reach::found::{Found, Reached};
use crate::host::glob::{escape, matches_path};

/// More exclusions or paths than these would bury the command.
pub(super) const MOST_EXCLUSIONS: usize = 400;
/// Above this many files of one rule, the rule's own pattern is tried in their place.
const MANY_OF_ONE_RULE: usize = 8;
/// The same, where not all ordinary names are known, and so the pattern may catch some.
const TOO_MANY_OF_ONE_RULE: usize = 100;

/// A glob for one path. Agents split globs at spaces and commas and expand braces, so those, and
/// whatever is not plain text, become wildcards.
pub(super) fn literal_glob(path: &str) -> String {
    let escaped = |character: char| match character {
        ' ' | ',' | '{' | '}' | '\\' => "?".to_owned(),
        _ if character.is_control()
            || character.is_whitespace()
            || character == char::REPLACEMENT_CHARACTER =>
        {
            "*".to_owned()
        }
        _ => escape(character.encode_utf8(&mut [0; 4])),
    };
    path.chars().map(escaped).collect::<String>().replace("**", "*")
}

fn name_of(path: &[u8]) -> &[u8] {
    &path[memchr::memrchr(b'/', path).map_or(0, |slash| slash + 1)..]
}

/// Exclusions by name, which hold at any depth.
#[derive(Default)]
pub(super) struct ByName<'a> {
    /// Each glob, and whether it is for folders.
    pub globs: BTreeSet<(String, bool)>,
    /// What shares its name with something ordinary, by the position of its sweep.
    pub namesakes: Vec<(usize, &'a Found)>,
}

impl<'a> ByName<'a> {
    /// `spared` are other names that the exclusions must not catch.
    pub fn new(reaches: &[&'a Reached], spared: &[&str]) -> Self {
        let all = || {
            reaches.iter().enumerate().flat_map(|(position, reach)| {
                reach.found.iter().map(move |found| (position, found))
            })
        };
        let ordinary = || {
            let reached =
                reaches.iter().flat_map(|reach| reach.ordinary()).map(|(path, _)| name_of(path));
            reached.chain(spared.iter().map(|path| name_of(path.trim_end_matches('/').as_bytes())))
        };
        let mut by_rule = FxHashMap::<&str, usize>::default();
        for (_, found) in all().filter(|(_, found)| {
            !found.hit.rule.anchored && !found.hit.rule.glob.contains([' ', ',', '{', '\\'])
        }) {
            *by_rule.entry(&found.hit.rule.glob).or_default() += 1;
        }
        let is_partial = reaches.iter().any(|reach| reach.is_partial);
        let many = if is_partial { TOO_MANY_OF_ONE_RULE } else { MANY_OF_ONE_RULE };
        by_rule.retain(|glob, count| {
            *count > many && !ordinary().any(|name| matches_path(glob.as_bytes(), name, false))
        });
        let names: FxHashSet<_> =
            all().map(|(_, found)| name_of(found.inside.as_bytes())).collect();
        let shared: FxHashSet<_> = ordinary().filter(|name| names.contains(name)).collect();
        let mut exclusions = Self::default();
        for pattern in reaches.iter().flat_map(|reach| &reach.patterns) {
            exclusions.globs.insert((pattern.glob.clone(), true));
            if !pattern.folders_only {
                exclusions.globs.insert((pattern.glob.clone(), false));
            }
        }
        for (position, found) in all() {
            let (name, rule) = (name_of(found.inside.as_bytes()), &found.hit.rule.glob);
            if by_rule.contains_key(rule.as_str()) && matches_path(rule.as_bytes(), name, false) {
                exclusions.globs.insert((rule.clone(), found.is_folder));
            } else if reaches[position].is_partial {
                // The paths around it are known only if it is placed.
                if found.is_placed() {
                    exclusions.namesakes.push((position, found));
                } else {
                    exclusions.add_name(found);
                }
            } else if shared.contains(name) {
                exclusions.namesakes.push((position, found));
            } else {
                exclusions.add_name(found);
            }
        }
        exclusions
    }

    pub fn add_name(&mut self, found: &Found) {
        self.globs.insert((
            literal_glob(found.inside.rsplit('/').next().unwrap_or_default()),
            found.is_folder,
        ));
    }
}

/// Ripgrep's globs for one path below an operand. They are matched against the path as it prints
/// it, less a leading `./` or working folder.
pub(super) fn ripgrep_globs(operand: &str, inside: &str, cwd: &Path) -> Vec<String> {
    let folder = operand.strip_prefix("./").unwrap_or(operand).trim_end_matches('/');
    let below = |folder: &str| {
        literal_glob(
            if folder.is_empty() || folder == "." {
                inside.to_owned()
            } else {
                format!("{folder}/{inside}")
            }
            .as_str(),
        )
    };
    if folder.split('/').skip(1).any(|part| part.is_empty() || part == ".")
        || folder.starts_with("./")
        || folder.contains('\\')
    {
        return vec![format!("**/{}", literal_glob(inside))];
    }
    if !operand.starts_with('/') {
        return vec![format!("/{}", below(folder))];
    }
    let from_cwd = Path::new(operand)
        .strip_prefix(cwd)
        .ok()
        .map(|folder| format!("/{}", below(&folder.to_string_lossy())));
    from_cwd.into_iter().chain([format!("**/{}", below(folder.trim_start_matches('/')))]).collect()
}

/// The fewest paths that stand for everything in a sweep but `avoided`.
pub(super) fn all_but(reach: &Reached, avoided: &[&Found]) -> Vec<String> {
    let split: FxHashSet<&[u8]> = avoided
        .iter()
        .flat_map(|found| {
            found.inside.match_indices('/').map(|(at, _)| &found.inside.as_bytes()[..at])
        })
        .collect();
    let is_beside_split = |path: &[u8]| {
        memchr::memrchr(b'/', path).is_none_or(|slash| split.contains(&path[..slash]))
    };
    let kept = reach
        .ordinary()
        .map(|(path, _)| path)
        .filter(|path| is_beside_split(path) && !split.contains(path));
    let mut kept: Vec<_> = kept.map(|path| String::from_utf8_lossy(path).into_owned()).collect();
    kept.sort();
    kept
}
