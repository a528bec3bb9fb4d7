//! `@path` mentions in a prompt, which agents replace by the file's contents.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::{Guard, Judged};
use crate::host::paths::normalize;
use crate::policy::{Operation, Verdict};

/// A longer word is data, unless it starts as a path does.
const USUAL_BYTES: usize = 1024;

impl Guard<'_> {
    pub(super) fn check_mentions(&self, cwd: &Path, prompt: &str) -> Judged {
        for mention in mentions(prompt, cwd) {
            // Agents fold `..` without looking, so the folder before it need not exist.
            let exists = |path: &&PathBuf| path.exists() || normalize(path).exists();
            for path in self.spellings(cwd, &mention)?.iter().filter(exists) {
                if let Verdict::Forbidden(hit) | Verdict::Hidden(hit) =
                    self.policy.judge(path, Operation::Read)?
                {
                    return Err(self.refusal(
                        &hit,
                        "send the model",
                        "Write its name without the `@`.",
                    ));
                }
            }
        }
        Ok(())
    }
}

/// Each way in which a mention may be read: quoted or with escaped spaces, and with or without
/// the punctuation or line numbers that follow it.
fn mentions(prompt: &str, cwd: &Path) -> FxHashSet<String> {
    let mut found = FxHashSet::default();
    for (at, _) in prompt.match_indices('@') {
        if prompt[..at].ends_with(|c: char| c.is_ascii_alphanumeric() || c == '@') {
            continue;
        }
        let rest = &prompt[at + 1..];
        let start = &rest[..rest.floor_char_boundary(USUAL_BYTES)];
        let rest =
            if start.len() < rest.len() && starts_a_long_path(start, cwd) { rest } else { start };
        let quoted = ['"', '\'', '`']
            .into_iter()
            .find_map(|quote| rest.strip_prefix(quote)?.split(quote).next());
        let end = rest
            .char_indices()
            .find(|&(at, c)| c.is_whitespace() && !rest[..at].ends_with('\\'))
            .map_or(rest.len(), |(at, _)| at);
        let word = quoted.map_or_else(|| rest[..end].replace("\\ ", " "), str::to_owned);
        let is_punctuation = |c: char| !c.is_alphanumeric() && !"/_- ".contains(c);
        let cuts = word.match_indices(is_punctuation).filter(|&(at, mark)| {
            at > 0 && (mark != "." || !word[at + 1..].starts_with(char::is_alphanumeric))
        });
        found.extend(cuts.map(|(at, _)| word[..at].to_owned()));
        // Cline writes a path in the workspace as `@/path`.
        found.extend(
            word.strip_prefix('/').map(|inside| inside.trim_end_matches(is_punctuation).to_owned()),
        );
        found.insert(word);
    }
    found.retain(|mention| !mention.is_empty());
    found
}

fn starts_a_long_path(start: &str, cwd: &Path) -> bool {
    let start = start.trim_start_matches(['"', '\'', '`']);
    let is_padded = start.contains("./") && !start.contains(char::is_whitespace);
    let is_long_folder = |folder: &str| {
        folder.len() > USUAL_BYTES / 2
            && [folder, folder.trim_start_matches('/')]
                .iter()
                .any(|folder| cwd.join(folder).is_dir())
    };
    is_padded || start.rsplit_once('/').is_some_and(|(folder, _)| is_long_folder(folder))
}
