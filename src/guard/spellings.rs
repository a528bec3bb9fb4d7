//! The paths that an agent's tool may make of what the model typed.

use std::fs;
use std::path::{Component, Path, PathBuf};

use percent_encoding::percent_decode_str;
use unicode_normalization::UnicodeNormalization;

use super::context::Guard;
use super::refusal::{Judged, Limit, Refusal};
use crate::host::paths::{from_file_url, native};

/// Longer than any system allows.
const LONGEST_PATH: usize = 32 << 10;

type Repair<'a> = &'a dyn Fn(&str) -> Option<String>;

impl Guard<'_> {
    /// Every repair that some agent makes, in any combination. The path as typed comes first.
    pub(super) fn spellings(&self, cwd: &Path, typed: &str) -> Judged<Vec<PathBuf>> {
        if typed.len() > LONGEST_PATH {
            return Err(Refusal::Limit(Limit::PathLength(LONGEST_PATH)));
        }
        let home = self.policy.places().home.to_string_lossy();
        let repairs: [Repair; 8] = [
            &|text| text.contains('\0').then(|| text.replace('\0', "")),
            &|text| (text.trim().len() < text.len()).then(|| text.trim().to_owned()),
            &|text| Some(text.strip_prefix(['"', '\''])?.strip_suffix(['"', '\''])?.to_owned()),
            &|text| text.strip_prefix('@').map(str::to_owned),
            &from_file_url,
            &|text| {
                text.contains('%')
                    .then(|| percent_decode_str(text).decode_utf8_lossy().into_owned())
            },
            &|text| text.contains('\\').then(|| text.replace('\\', "/")),
            &|text| {
                text.strip_prefix('~')
                    .filter(|rest| rest.is_empty() || rest.starts_with('/'))
                    .map(|rest| format!("{home}{rest}"))
            },
        ];
        let mut texts = vec![typed.to_owned()];
        for repair in repairs {
            let repaired: Vec<_> = texts.iter().filter_map(|text| repair(text)).collect();
            texts.extend(repaired);
        }
        let mut paths: Vec<_> = texts.iter().map(|text| cwd.join(native(text))).collect();
        let has_look_alikes = !typed.is_ascii()
            || texts.iter().any(|text| text.contains([' ', '\'']) || !text.is_ascii());
        if has_look_alikes {
            let missing = paths.iter().filter(|path| path.symlink_metadata().is_err());
            paths.extend(missing.flat_map(|path| look_alikes(path)).collect::<Vec<_>>());
        }
        Ok(paths)
    }
}

/// Existing paths that differ only in kinds of space, apostrophes or composed accents.
fn look_alikes(path: &Path) -> Vec<PathBuf> {
    let plain = |name: &std::ffi::OsStr| -> String {
        name.to_string_lossy()
            .nfd()
            .map(|c| {
                if c.is_whitespace() {
                    ' '
                } else if c == '\u{2019}' {
                    '\''
                } else {
                    c
                }
            })
            .collect()
    };
    path.components().fold(vec![PathBuf::new()], |folders, component| {
        let matches_in = |folder: &PathBuf| match component {
            Component::Normal(name) if !name.is_ascii() || plain(name).contains([' ', '\'']) => {
                let wanted = plain(name);
                fs::read_dir(folder)
                    .into_iter()
                    .flatten()
                    .flatten()
                    .filter(|entry| plain(&entry.file_name()) == wanted)
                    .map(|entry| entry.path())
                    .collect()
            }
            _ => vec![folder.join(component)],
        };
        folders.iter().flat_map(matches_in).collect()
    })
}
