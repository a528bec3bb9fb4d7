//! Recognises the files that editors make while they save.

use std::path::Path;

use crate::host::glob::matches_path;
use crate::policy::{Policy, Rule};

/// Whether a new file is an editor's draft or backup of one that a `!` rule allows, as
/// `.env.example.tmp.42` is. Overmounting it would keep it from being renamed or removed.
pub fn is_draft_of_exception(policy: &Policy, path: &Path) -> bool {
    let (Some(folder), Some(name)) =
        (path.parent(), path.file_name().and_then(|name| name.to_str()))
    else {
        return false;
    };
    let is_read =
        |path: &Path| policy.protection(path, false).is_ok_and(|found| found.is_unreadable());
    let is_exception = |original: &str| {
        let is_named = |rule: Rule| {
            let glob = rule.glob.rsplit('/').next().unwrap_or_default();
            rule.negated && matches_path(glob.as_bytes(), original.as_bytes(), false)
        };
        let Ok(files) = policy.files_above(folder) else { return false };
        !is_read(&folder.join(original)) && files.iter().flat_map(|file| file.rules()).any(is_named)
    };
    let mut ends = name.match_indices(['.', '~', '_']).map(|(end, _)| end).filter(|&end| end > 0);
    is_read(path) && ends.any(|end| is_draft_suffix(&name[end..]) && is_exception(&name[..end]))
}

fn is_draft_suffix(suffix: &str) -> bool {
    let is_number = suffix.len() > 4 && suffix[1..].bytes().all(|byte| byte.is_ascii_digit());
    is_number
        || suffix.contains("tmp")
        || matches!(suffix, "~" | ".swp" | ".swx" | ".swo" | ".bak" | ".orig")
}
