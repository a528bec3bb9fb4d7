//! Decides which protected files are read for secrets, and how much of each.

use std::borrow::Cow;
use std::path::Path;

use super::formats::Format;
use super::names::{self, Hint};
use super::words::{listed, words};
use crate::host::decode_text;

const KIB: usize = 1024;
const MIB: usize = KIB * KIB;

/// How likely a file is to hold secrets. Each rank has limits of its own, so that no amount of
/// protected data or keys can crowd out a `.env`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Dotenv,
    Credentials,
    Settings,
    Other,
}

/// What one rank may use. docs/masking.md lists these.
pub struct Limits {
    pub files: usize,
    pub bytes: usize,
    pub bytes_per_file: usize,
    pub values_per_file: usize,
    /// The length of all its secrets together.
    pub secret_bytes: usize,
}

impl Rank {
    pub fn of(path: &Path) -> Self {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        let ending = name.rsplit('.').next().unwrap_or(&name);
        let is_key_file = || {
            listed(" asc key kubeconfig npmrc p8 pem ppk pypirc tfvars ", ending)
                || name.starts_with("id_")
                || name.contains(".tfstate")
                || names::may_name_secret(&name)
                    && names::hint(name.trim_end_matches(ending)).max(names::hint(ending))
                        >= Hint::Possible
        };
        match Format::by_name(path) {
            Some(Format::Dotenv) => Self::Dotenv,
            Some(Format::Netrc | Format::Pgpass) => Self::Credentials,
            _ if is_key_file() => Self::Credentials,
            Some(Format::Json | Format::Yaml | Format::Toml | Format::Ini) => Self::Settings,
            _ if listed(" conf config xml ", ending) || name.starts_with('.') => Self::Settings,
            _ if name.contains("settings") || name.contains("config") => Self::Settings,
            _ => Self::Other,
        }
    }

    pub fn limits(self) -> Limits {
        let (files, bytes, bytes_per_file, values_per_file, secret_bytes) = match self {
            Self::Dotenv => (20_000, 16 * MIB, 2 * MIB, 20_000, 2 * MIB),
            Self::Credentials => (20_000, 128 * MIB, 64 * MIB, 20_000, 2 * MIB),
            Self::Settings => (10_000, 8 * MIB, 4 * MIB, 2000, 512 * KIB),
            Self::Other => (10_000, MIB, 128 * KIB, 500, 512 * KIB),
        };
        Limits { files, bytes, bytes_per_file, values_per_file, secret_bytes }
    }
}

/// A file's text, unless it is binary.
pub fn as_text(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let mut text = decode_text(bytes);
    if text.contains('\r') && !text.trim_end().contains('\n') {
        text = text.replace('\r', "\n").into();
    }
    let start = &text.as_bytes()[..text.len().min(KIB)];
    let controls =
        start.iter().filter(|byte| **byte < b' ' && !b"\t\n\r\x0c\x1a\x1b".contains(byte)).count();
    let undecoded = text[..text.floor_char_boundary(KIB)].matches('\u{fffd}').count();
    // Text in a legacy encoding has a few bytes that do not decode; random bytes have many.
    (controls * 50 <= start.len() && undecoded * 8 <= start.len()).then_some(text)
}

pub const TEMPLATE_MARKS: [&str; 6] = ["example", "sample", "template", "dist", "default", "tpl"];

/// Whether a name marks a file as one to copy and fill in.
pub fn is_template(name: &str) -> bool {
    let lower = name.to_ascii_lowercase();
    TEMPLATE_MARKS.iter().any(|mark| lower.contains(mark))
        && words(name).iter().any(|word| TEMPLATE_MARKS.contains(&word.trim_end_matches('s')))
}

/// Whether a file is where a shell or a database's console keeps what was typed.
pub fn is_shell_history(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with('.') && name.ends_with("history")
        || matches!(&*name, ".histfile" | "fish_history" | "ConsoleHost_history.txt")
}
