//! The starters' texts, fitted to a project.

use std::path::Path;

use super::migration::leftovers;
use crate::agents;
use crate::agents::plan::{Scope, Target};
use crate::host::files;
use crate::policy::{FOREIGN_IGNORE_FILES, PolicyFile, Rule, STARTER};

const USER: &str = include_str!("user.readignore");
const OLDER_PROJECT: &str = include_str!("older-project.readignore");
const OLDER_USER: &str = include_str!("older-user.readignore");
const PYTHON_ENVIRONMENT: &str = "!.env/  # a Python environment";
const SOURCE_EXTENSIONS: [&str; 8] = ["go", "py", "rs", "js", "ts", "java", "rb", "c"];

pub struct Starter {
    base: String,
    older: &'static str,
    includes: String,
}

impl Starter {
    pub fn of(target: &Target) -> Self {
        if target.scope != Scope::Project {
            let base = USER.replace("\r\n", "\n") + &logins().collect::<String>();
            return Self { base, older: OLDER_USER, includes: String::new() };
        }
        let (root, mut base) = (&target.root, STARTER.replace("\r\n", "\n"));
        if root.join(".env/pyvenv.cfg").exists() {
            base = base.replace("\n.env\n", &format!("\n.env\n{PYTHON_ENVIRONMENT}\n"));
            base = base.replace("\n*.env\n", "\n?*.env\n");
        }
        if holds_source_code(&root.join("secrets")) {
            base = base.replace("/secrets/\n", "");
        }
        let adopted = adoptable_files(root, &target.places.home);
        let includes = adopted.iter().map(|name| format!("!include {name}\n")).collect();
        Self { base, older: OLDER_PROJECT, includes }
    }

    pub fn text(&self) -> String {
        with_first_lines(&self.base, &self.includes)
    }

    /// Today's starter with the user's own lines, if `text` was made from the older one.
    pub fn in_place_of_older(&self, text: &str) -> Option<String> {
        let is_added =
            |line: &str| line == PYTHON_ENVIRONMENT || logins().any(|it| it.trim_end() == line);
        let own = leftovers(text, self.older, &is_added)?;
        let was_removed = |line: &str| {
            // The older starter has `.env` under [delete] too, which may have gone alone.
            own.removed.iter().any(|rule| rule == line) && !text.lines().any(|it| it.trim() == line)
        };
        let kept = self.base.split_inclusive('\n').filter(|line| !was_removed(line.trim_end()));
        Some(with_first_lines(&kept.collect::<String>(), &own.first_lines) + &own.sections)
    }
}

/// Whether a rule is a line of a starter, and not of a person.
pub fn is_starters(rule: &Rule) -> bool {
    // A rule for a folder may have been rewritten to name what that holds.
    let for_folder = rule.text.trim_start_matches("**/").trim_end_matches("**");
    let mut lines = [STARTER, USER, OLDER_PROJECT].into_iter().flat_map(str::lines);
    lines.any(|line| line == rule.text || line == for_folder)
}

/// Other tools' ignore files in a project, less those that would not load.
pub fn adoptable_files(root: &Path, home: &Path) -> Vec<&'static str> {
    let loads = |name: &&str| PolicyFile::load(&root.join(name), home).is_ok();
    FOREIGN_IGNORE_FILES.iter().copied().filter(loads).collect()
}

fn logins() -> impl Iterator<Item = String> {
    agents::ALL.iter().flat_map(|agent| agent.launch.logins).map(|login| format!("~/{login}\n"))
}

/// Some lines must stand before any header, for their noise to count as `[hide]`, and after our
/// wide exceptions, which would loosen them. The first section is then written twice: without a
/// header, and under `[delete]`.
fn with_first_lines(text: &str, first_lines: &str) -> String {
    if first_lines.is_empty() {
        return text.to_owned();
    }
    let mut paragraphs: Vec<String> = text.split("\n\n").map(str::to_owned).collect();
    let keys = paragraphs[1].lines().skip(1);
    let rules: Vec<_> = keys.clone().filter(|line| !line.starts_with('#')).collect();
    paragraphs[1] = format!(
        "# Rules before any header are [read] rules.\n{}\n\n{first_lines}\n[delete]\n{}",
        keys.collect::<Vec<_>>().join("\n"),
        rules.join("\n")
    );
    paragraphs.join("\n\n")
}

/// If it cannot be listed, it stays protected.
fn holds_source_code(folder: &Path) -> bool {
    let is_source =
        |name: &Path| SOURCE_EXTENSIONS.iter().any(|it| name.extension() == Some(it.as_ref()));
    files::list(folder).is_ok_and(|entries| entries.iter().any(|it| is_source(it.name.as_ref())))
}
