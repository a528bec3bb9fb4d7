//! Keeps the files that hold this machine's paths out of git.

use std::path::{Path, PathBuf};

use super::changes::{Changes, Phase};
use super::error::Error;
use super::lines;
use crate::agents::plan::{Scope, Target};
use crate::host::paths::slashed;
use crate::host::{Git, glob};

const COMMENT: &str = "# readignore: for this machine only";

/// Adds or removes the rule for a file of the project. It goes in the repository's own
/// `info/exclude`, or in `.gitignore` until there is a repository.
pub fn set(
    target: &Target,
    file: &Path,
    is_ignored: bool,
    changes: &mut Changes,
) -> Result<(), Error> {
    if target.scope != Scope::Project || !file.starts_with(&target.root) {
        return Ok(());
    }
    let exclude = target.git_root.as_deref().and_then(|top| Some((exclude_file(top)?, top)));
    let mut lists: Vec<(PathBuf, String)> = Vec::new();
    for (list, base) in
        exclude.into_iter().chain([(target.root.join(".gitignore"), target.root.as_path())])
    {
        let rule = literal_glob(file.strip_prefix(base).unwrap_or(file));
        // Worktrees share one list, and each must be able to take out its own lines.
        let owner = match base.file_name() {
            Some(name) if base.join(".git").is_file() => {
                format!(" ({})", crate::host::printable(&name.to_string_lossy()))
            }
            _ => String::new(),
        };
        lists.push((list, format!("{COMMENT}{owner}\n/{rule}")));
    }

    for (list, block) in &lists {
        changes.visit(list);
        let Ok(Some(mut text)) = changes.read(list) else { continue };
        let block = block.replace('\n', lines::ending(&text));
        let is_whole = |&start: &usize| {
            matches!(text[start + block.len()..].chars().next(), None | Some('\r' | '\n'))
        };
        let Some(start) = text.match_indices(&block).map(|(start, _)| start).find(is_whole) else {
            continue;
        };
        if is_ignored {
            return Ok(());
        }
        lines::remove(&mut text, start..start + block.len());
        match text.is_empty() && start == 0 {
            true => changes.remove(list, None)?,
            false => changes.edit(list, text, Phase::Conclude)?,
        }
    }
    let (list, block) = &lists[0];
    if is_ignored {
        changes.disclose(block);
        let mut text = changes.read(list)?;
        match &mut text {
            // The leading line break shows later that the empty file was the user's.
            Some(text) if text.is_empty() => *text = format!("\n{block}"),
            text => lines::append(text.get_or_insert_default(), block),
        }
        changes.edit(list, text.unwrap_or_default(), Phase::Prepare)?;
    }
    Ok(())
}

fn exclude_file(top: &Path) -> Option<PathBuf> {
    if top.join(".git/HEAD").is_file() {
        return Some(top.join(".git/info/exclude"));
    }
    let output = Git::new(top, "rev-parse").args(["--git-path", "info/exclude"]).output().ok()?;
    Some(top.join(String::from_utf8_lossy(&output).trim_end()))
}

/// A pattern in git's syntax that matches this path alone.
pub(super) fn literal_glob(path: &Path) -> String {
    glob::escape(&String::from_utf8_lossy(&slashed(path)))
}
