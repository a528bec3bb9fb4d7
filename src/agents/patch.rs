//! The `*** Begin Patch` format, which Codex, Cline, opencode, Kilo Code and Copilot share.
//!
//! They differ in how much they forgive: padding, a missing envelope, a heredoc around it. So every
//! line that any of them could take for a header counts as one.

use super::actions::change_of;
use super::failure::Failure;
use crate::guard::{Action, Change};

#[derive(Clone, Copy, PartialEq)]
enum Header {
    Add,
    Update,
    Delete,
    MoveTo,
}

const HEADERS: [(&str, Header); 4] = [
    ("Add File:", Header::Add),
    ("Update File:", Header::Update),
    ("Delete File:", Header::Delete),
    ("Move to:", Header::MoveTo),
];

/// One header, and the old and new text of each hunk below it.
struct Part<'a> {
    header: Header,
    path: &'a str,
    hunks: Vec<(String, String)>,
    names_place: bool,
}

/// Everything that a patch does to files.
pub fn actions(patch: &str) -> Result<Vec<Action>, Failure> {
    let mut actions = Vec::new();
    let mut updated = "";
    for Part { header, path, mut hunks, names_place } in parts(patch) {
        hunks.retain(|(old, new)| !old.is_empty() || !new.is_empty());
        let write = |change| Action::Write { path: path.to_owned(), change };
        match header {
            Header::Add => actions
                .push(write(Change::Content(hunks.into_iter().map(|(_, new)| new).collect()))),
            Header::Delete => actions.push(Action::Delete(path.to_owned())),
            Header::Update => {
                updated = path;
                actions.push(write(update_by(hunks, names_place)));
            }
            Header::MoveTo => {
                actions.push(Action::Move { from: updated.to_owned(), to: path.to_owned() });
                actions.push(write(change_of(hunks)));
            }
        }
    }
    if actions.is_empty() { Err(Failure::EmptyPatch) } else { Ok(actions) }
}

/// Hunks with no old text go to the end of the file, unless a `@@` line names another place.
fn update_by(hunks: Vec<(String, String)>, names_place: bool) -> Change {
    if !names_place && !hunks.is_empty() && hunks.iter().all(|(old, _)| old.is_empty()) {
        return Change::AppendLines(hunks.into_iter().map(|(_, new)| new).collect());
    }
    change_of(hunks)
}

fn parts(patch: &str) -> Vec<Part<'_>> {
    let mut parts: Vec<Part> = Vec::new();
    for line in patch.lines() {
        if let Some((header, path)) = header(line) {
            parts.push(Part { header, path, hunks: vec![Default::default()], names_place: false });
        } else if let Some(part) = parts.last_mut() {
            part.add_line(line);
        }
    }
    parts
}

fn header(line: &str) -> Option<(Header, &str)> {
    let rest = line.trim_start().strip_prefix("***")?.trim_start();
    HEADERS.iter().find_map(|(word, header)| Some((*header, rest.strip_prefix(word)?.trim())))
}

impl Part<'_> {
    fn add_line(&mut self, line: &str) {
        if line.starts_with("@@") {
            self.names_place |= line.trim_end() != "@@";
            return self.hunks.push(Default::default());
        }
        let Some((old, new)) = self.hunks.last_mut() else { return };
        let (sign, text) = line.split_at_checked(1).unwrap_or((" ", line));
        for (side, own_sign) in [(old, "-"), (new, "+")] {
            if sign == own_sign || sign == " " {
                side.extend([text, "\n"]);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_every_file_and_change() {
        let patch = "apply_patch <<E\n*** Add File:  a b \r\n+x\n+*** Delete File: text\n\
                     *** Update File: c\n@@ f\n k\n-1\n+2\n  *** Delete File: d\n\
                     *** Update File: e\n*** Move to: f\n*** End Patch\nE";
        let write = |path: &str, change| Action::Write { path: path.into(), change };
        let expected = [
            write("a b", Change::Content("x\n*** Delete File: text\n".into())),
            write("c", Change::Replace(vec![("k\n1\n".into(), "k\n2\n".into())])),
            Action::Delete("d".into()),
            write("e", Change::Insert(String::new())),
            Action::Move { from: "e".into(), to: "f".into() },
            write("f", Change::Insert(String::new())),
        ];
        assert_eq!(actions(patch).unwrap(), expected);
    }

    #[test]
    fn refuses_another_format() {
        assert!(matches!(actions("--- a/.env\n+++ b/.env\n"), Err(Failure::EmptyPatch)));
    }
}
