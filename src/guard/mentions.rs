//! `@path` mentions in a prompt, which agents replace by the file's contents.

use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use rustc_hash::FxHashSet;

use super::context::Guard;
use super::refusal::{Advice, Attempt, Judged, Limit, Refusal};
use crate::host::paths::normalize;
use crate::policy::{Operation, Verdict};

/// More than one name can take, however it is escaped.
const LONGEST_NAME: usize = 1024;
/// Of the longer words that have to be followed name by name, in one prompt.
const MOST_FOLLOWED_BYTES: usize = 256 << 20;
const QUOTES: [char; 3] = ['"', '\'', '`'];

impl Guard<'_> {
    pub(super) fn check_mentions(&self, cwd: &Path, prompt: &str) -> Judged {
        for path in self.mentioned_files(cwd, prompt)? {
            let hit = match self.inventory.judge(&path, Operation::Read)? {
                Verdict::Forbidden(hit) | Verdict::Hidden(hit) => Some(hit),
                Verdict::Allowed => self.unmaskable(&self.policy.spellings(&path, true))?,
            };
            if let Some(hit) = hit {
                return Err(Refusal::by_rule(&hit, Attempt::Mention, Advice::DropTheAtSign));
            }
        }
        Ok(())
    }

    /// The existing files and folders that a prompt's mentions may mean.
    pub fn mentioned_files(&self, cwd: &Path, prompt: &str) -> Result<Vec<PathBuf>, Refusal> {
        let mut paths = Vec::new();
        for mention in self.mentions(cwd, prompt)? {
            paths.extend(self.spellings(cwd, &mention)?.into_iter().filter(|path| exists(path)));
        }
        paths.sort();
        paths.dedup();
        Ok(paths)
    }

    /// Each way in which a mention may be read: quoted or with escaped spaces, and with or without
    /// the punctuation or line numbers that follow it.
    fn mentions(&self, cwd: &Path, prompt: &str) -> Judged<FxHashSet<String>> {
        let (mut found, mut followed) = (FxHashSet::default(), 0);
        // Both are kept from one `@` to the next, since pasted data has many in a single word.
        let (mut word_end, mut last_step_up) = (0, None);
        for (at, _) in prompt.match_indices('@') {
            if prompt[..at].ends_with(|c: char| c.is_ascii_alphanumeric() || c == '@') {
                continue;
            }
            if word_end <= at {
                word_end = at + word_length(&prompt[at..]);
                last_step_up = last_step_up_in(&prompt[at..word_end]).map(|offset| at + offset);
            }
            let rest = &prompt[at + 1..];
            let quoted =
                QUOTES.into_iter().find_map(|quote| rest.strip_prefix(quote)?.split(quote).next());
            let (word, steps_up) = match quoted {
                Some(word) => (word.trim(), last_step_up_in(word).is_some()),
                None => (&prompt[at + 1..word_end], last_step_up > Some(at)),
            };
            let start = word[..word.floor_char_boundary(LONGEST_NAME)].replace("\\ ", " ");
            add_readings("", &start, &mut found);
            if word.len() > LONGEST_NAME && (steps_up || self.starts_in_a_folder(cwd, &start)?) {
                followed += word.len();
                if followed > MOST_FOLLOWED_BYTES {
                    return Err(Refusal::Limit(Limit::Mentions(MOST_FOLLOWED_BYTES)));
                }
                let word = word.replace("\\ ", " ");
                let word = percent_decode_str(&word).decode_utf8_lossy();
                self.follow(cwd, &word, &mut found)?;
                self.follow(cwd, word.trim_start_matches('/'), &mut found)?;
            }
        }
        found.retain(|mention| !mention.is_empty());
        Ok(found)
    }

    /// If not, only a later `..` can bring the rest of the word back to a file.
    fn starts_in_a_folder(&self, cwd: &Path, start: &str) -> Judged<bool> {
        let start = percent_decode_str(start).decode_utf8_lossy();
        let Some((folder, _)) = start.rsplit_once(['/', '\\']) else { return Ok(false) };
        Ok(self.is_folder(cwd, folder)? || self.is_folder(cwd, folder.trim_start_matches('/'))?)
    }

    /// Adds the readings of a long word that end in a folder which exists. Agents fold `..`
    /// without looking, so the names that it takes back need not exist.
    fn follow(&self, cwd: &Path, word: &str, found: &mut FxHashSet<String>) -> Judged {
        let mut folder = String::from(if word.starts_with('/') { "/" } else { "" });
        let mut missing_depth = 0;
        for name in word.split(['/', '\\']).filter(|name| !matches!(*name, "" | ".")) {
            if missing_depth > 0 {
                missing_depth += if name == ".." { -1 } else { 1 };
                continue;
            }
            let name = &name[..name.floor_char_boundary(LONGEST_NAME)];
            add_readings(&folder, name, found);
            if self.is_folder(cwd, &format!("{folder}{name}"))? {
                folder.extend([name, "/"]);
            } else {
                missing_depth = 1;
            }
        }
        Ok(())
    }

    fn is_folder(&self, cwd: &Path, typed: &str) -> Judged<bool> {
        let is_folder = |path: &PathBuf| path.is_dir() || normalize(path).is_dir();
        Ok(self.spellings(cwd, typed)?.iter().any(is_folder))
    }
}

fn exists(path: &Path) -> bool {
    path.exists() || normalize(path).exists()
}

/// Up to the first white space that is not escaped.
fn word_length(text: &str) -> usize {
    let is_end = |&(at, c): &(usize, char)| c.is_whitespace() && !text[..at].ends_with('\\');
    text.char_indices().find(is_end).map_or(text.len(), |(at, _)| at)
}

fn last_step_up_in(word: &str) -> Option<usize> {
    ["..", "%2e", "%2E"].into_iter().filter_map(|step| word.rfind(step)).max()
}

fn add_readings(folder: &str, word: &str, found: &mut FxHashSet<String>) {
    let is_punctuation = |c: char| !c.is_alphanumeric() && !"/_- ".contains(c);
    let cuts = word.match_indices(is_punctuation).filter(|&(at, mark)| {
        at > 0 && (mark != "." || !word[at + 1..].starts_with(char::is_alphanumeric))
    });
    found.extend(cuts.map(|(at, _)| format!("{folder}{}", &word[..at])));
    // Some agents write a path in the workspace as `@/path`.
    if let Some(inside) = word.strip_prefix('/') {
        found.insert(inside.trim_end_matches(is_punctuation).to_owned());
    }
    found.insert(format!("{folder}{word}"));
}
