//! What the agent may do with `[use]` and `[mask]` files, short of seeing or losing a secret.

use std::fs;
use std::path::Path;

use super::appends;
use super::call::{Change, Masking};
use super::context::Guard;
use super::lookups::may_exist;
use super::refusal::{Advice, AppendFault, Attempt, Judged, Refusal};
use crate::host::{decode_text, files, trace};
use crate::policy::{Hit, Section, Spellings};
use crate::secrets::formats::{Document, Format};
use crate::secrets::{JudgedFile, Judging, as_text};

/// Far above any settings file.
const LARGEST_JUDGED: usize = 16 << 20;

impl Guard<'_> {
    /// The first rule from `sections` that matches any name of a file.
    pub(super) fn hit(&self, file: &Spellings, sections: &[Section]) -> Judged<Option<Hit>> {
        Ok(self.inventory.hit(file, file.is_folder(), sections)?)
    }

    /// The rule of a `[mask]` file that holds a secret.
    pub(super) fn masked_secret(&self, file: &Spellings) -> Judged<Option<Hit>> {
        if !file.metadata.as_ref().is_some_and(fs::Metadata::is_file) {
            return Ok(None);
        }
        match self.hit(file, &[Section::Mask])? {
            Some(hit) if holds_secret(file.resolved(), Judging::NamesAndShapes)? => Ok(Some(hit)),
            _ => Ok(None),
        }
    }

    /// As [`Self::masked_secret`], where this call's output cannot be masked. Such a file counts
    /// as `[use]`.
    pub(super) fn unmaskable(&self, file: &Spellings) -> Judged<Option<Hit>> {
        match self.masking {
            Masking::On => Ok(None),
            Masking::Partial | Masking::Off => self.masked_secret(file),
        }
    }

    /// Whether a file is a dotenv file with nothing but settings and placeholders in it.
    pub(super) fn is_plain_dotenv(&self, path: &Path) -> Judged<bool> {
        Ok(dotenv_text(&self.policy.spellings(path, true))?.is_some()
            && !holds_secret(path, Judging::DoubtIsSecret)?)
    }

    /// A shell may load a dotenv file's variables where whatever then prints them is masked. It
    /// would quote the lines of any other file in its errors, which is safe only if the file is one
    /// value that the mask knows.
    pub(super) fn check_load(&self, file: &Spellings, hit: &Hit, next: Option<&str>) -> Judged {
        let stricter = self.hit(file, &[Section::Read])?;
        if stricter.is_none() && self.masking == Masking::On {
            let is_pipe = file.metadata.as_ref().is_some_and(|found| !found.is_file());
            if is_pipe || is_absent(file) || dotenv_text(file)?.is_some() || is_one_secret(file)? {
                return Ok(());
            }
            return Err(Refusal::by_rule(hit, Attempt::Read, Advice::Peek));
        }
        let advice = Advice::Exec(next.map(str::to_owned));
        Err(Refusal::by_rule(stricter.as_ref().unwrap_or(hit), Attempt::Read, advice))
    }

    /// Passes only the writes that can lose nothing: a new file, or new keys at the end.
    pub(super) fn check_usable_write(
        &self,
        file: &Spellings,
        hit: &Hit,
        change: Option<&Change>,
    ) -> Judged {
        let refuse = |advice| Err(Refusal::by_rule(hit, Attempt::Change, advice));
        if matches!(hit.rule.section, Section::Read | Section::Edit) || file.is_folder() {
            return refuse(Advice::LeaveAsItIs);
        }
        let is_empty = |found: &fs::Metadata| found.is_file() && found.len() == 0;
        if is_absent(file) || file.metadata.as_ref().is_some_and(is_empty) {
            return Ok(());
        }
        let (added, ends_last_line) = match change {
            Some(Change::Append(text)) => (text, false),
            Some(Change::AppendLines(text)) => (text, true),
            _ if settable_format(&hit.path).is_some() => return refuse(Advice::Set),
            _ => return refuse(Advice::LeaveAsItIs),
        };
        // Inside the sandbox the file that a shell would open is a read-only twin.
        if std::env::var_os("READIGNORE_SANDBOX").is_some() && hit.rule.section == Section::Use {
            return refuse(Advice::Set);
        }
        let checked = match dotenv_text(file)? {
            Some(old) if ends_last_line && !old.ends_with('\n') => {
                appends::check(&(old + "\n"), added)
            }
            Some(old) => appends::check(&old, added),
            None if settable_format(&hit.path).is_some() => Err(AppendFault::NotDotenv),
            None => return refuse(Advice::LeaveAsItIs),
        };
        checked.or_else(|fault| refuse(Advice::Append(fault)))
    }

    /// The agent has seen only markers, so a text of its own cannot hold the file's secrets.
    pub(super) fn check_keeps_masked_secrets(&self, file: &Spellings) -> Judged {
        match self.masked_secret(file)? {
            Some(hit) => Err(Refusal::by_rule(&hit, Attempt::Replace, Advice::EditLines)),
            None => Ok(()),
        }
    }
}

/// A file that is too large to look at may hold one.
pub(super) fn holds_secret(path: &Path, judging: Judging) -> Judged<bool> {
    let holds = match files::metadata(path)? {
        Some(file) if file.len() > LARGEST_JUDGED as u64 => true,
        Some(file) if file.is_file() => files::read(path, LARGEST_JUDGED)?.is_some_and(|bytes| {
            let has_none = |text: &str| JudgedFile::new(path, text, judging).secrets().is_empty();
            !as_text(&bytes).is_some_and(|text| has_none(&text))
        }),
        _ => false,
    };
    trace!("{} holds a secret: {holds}", path.display());
    Ok(holds)
}

fn is_absent(file: &Spellings) -> bool {
    file.metadata.is_none() && !may_exist(file.resolved())
}

/// The format that a `[use]` file's name promises, if `readignore set` can change one of its keys.
pub(super) fn settable_format(path: &Path) -> Option<Format> {
    let is_settable = |format: &Format| {
        matches!(format, Format::Dotenv | Format::Json | Format::Yaml | Format::Toml | Format::Ini)
    };
    Format::by_name(path).filter(is_settable)
}

fn is_one_secret(file: &Spellings) -> Judged<bool> {
    let (path, Some(text)) = (file.resolved(), shell_text(file)?) else { return Ok(false) };
    Ok(!text.trim().contains(char::is_whitespace)
        && Document::parse(path, &text).format == Format::Token
        && holds_secret(path, Judging::DoubtIsSecret)?)
}

/// The text of a dotenv file that a shell can read and add to.
fn dotenv_text(file: &Spellings) -> Judged<Option<String>> {
    let is_dotenv = |name: &Path, text: &str| Document::parse(name, text).format == Format::Dotenv;
    let text = shell_text(file)?;
    Ok(text.filter(|text| is_dotenv(&file.names[0], text) || is_dotenv(file.resolved(), text)))
}

/// A file's text, if a shell can read it. A pipe is never opened.
fn shell_text(file: &Spellings) -> Judged<Option<String>> {
    let is_small_file =
        |found: &fs::Metadata| found.is_file() && found.len() <= LARGEST_JUDGED as u64;
    if !file.metadata.as_ref().is_some_and(is_small_file) {
        return Ok(None);
    }
    let bytes = files::read(file.resolved(), LARGEST_JUDGED)?;
    // UTF-16 has NUL bytes, and text appended to it would be unreadable.
    Ok(bytes.filter(|bytes| !bytes.contains(&0)).map(|bytes| decode_text(&bytes).into_owned()))
}
