//! The policies that a project and a user start with.

use std::fs;
use std::path::{Path, PathBuf};

use super::changes::{Changes, Phase};
use super::settings::Format;
use super::{Error, FileRecord};
use crate::agents;
use crate::agents::plan::{Entry, Scope, Target, key};
use crate::policy::{FOREIGN_IGNORE_FILES, PolicyFile, STARTER};

const USER: &str = include_str!("user.readignore");
const SOURCE_EXTENSIONS: [&str; 8] = ["go", "py", "rs", "js", "ts", "java", "rb", "c"];

/// Other tools' ignore files in a project, less those that would not load.
pub fn adoptable_files(root: &Path, home: &Path) -> Vec<&'static str> {
    let loads = |name: &&str| PolicyFile::load(&root.join(name), home).is_ok();
    FOREIGN_IGNORE_FILES.iter().copied().filter(loads).collect()
}

/// The text of a project's first `.readignore`.
fn project_policy(root: &Path, home: &Path) -> String {
    let mut text = STARTER.replace("\r\n", "\n");
    let includes: String =
        adoptable_files(root, home).iter().map(|name| format!("!include {name}\n")).collect();
    if !includes.is_empty() {
        text = with_includes(&text, &includes);
    }
    if root.join(".env/pyvenv.cfg").exists() {
        text = text.replace("\n.env\n", "\n.env\n!.env/  # a Python environment\n");
        text = text.replace("\n*.env\n", "\n?*.env\n");
    }
    if holds_source_code(&root.join("secrets")) {
        text = text.replace("/secrets/\n", "");
    }
    text
}

/// Included files must stand before any header, for their noise to count as `[hide]`, and after
/// our wide exceptions, which would loosen their rules. So the first section is written twice:
/// without a header, and under `[delete]`.
fn with_includes(text: &str, includes: &str) -> String {
    let mut paragraphs: Vec<String> = text.split("\n\n").map(str::to_owned).collect();
    let keys = paragraphs[1].lines().skip(1);
    let rules: Vec<_> = keys.clone().filter(|line| !line.starts_with('#')).collect();
    paragraphs[1] = format!(
        "# Rules before any header are [read] rules.\n{}\n\n{includes}\n[delete]\n{}",
        keys.collect::<Vec<_>>().join("\n"),
        rules.join("\n")
    );
    paragraphs.join("\n\n")
}

fn holds_source_code(folder: &Path) -> bool {
    let is_source = |path: PathBuf| {
        SOURCE_EXTENSIONS.iter().any(|&known| path.extension() == Some(known.as_ref()))
    };
    fs::read_dir(folder).into_iter().flatten().flatten().any(|entry| is_source(entry.path()))
}

/// Writes a project's policy over any that is there.
pub fn write_project_policy(target: &Target) -> Result<Changes, Error> {
    let mut changes = Changes::new(target);
    changes.write(
        &target.root.join(".readignore"),
        &project_policy(&target.root, &target.places.home),
        false,
    )?;
    Ok(changes)
}

/// Where a user or system install keeps `policy` and `config.toml`.
fn config_folder(target: &Target) -> &Path {
    if target.scope == Scope::System {
        &target.places.system_config
    } else {
        &target.places.user_config
    }
}

/// Writes the user's policy for home secrets, unless the user has one.
pub fn write_user_policy(target: &Target) -> Result<Changes, Error> {
    let mut changes = Changes::new(target);
    let path = target.places.user_config.join("policy");
    if path.symlink_metadata().is_err() {
        changes.write(&path, &user_policy(), false)?;
    }
    Ok(changes)
}

fn user_policy() -> String {
    let logins = agents::ALL
        .iter()
        .flat_map(|agent| agent.launch.logins)
        .map(|login| format!("~/{login}\n"));
    USER.replace("\r\n", "\n") + &logins.collect::<String>()
}

/// Stores the git ref whose policy is enforced too.
pub fn write_policy_ref(target: &Target, reference: &str) -> Result<Changes, Error> {
    let mut changes = Changes::new(target);
    let path = config_folder(target).join("config.toml");
    let entry = Entry::Pin { key: key(&["policy_ref"]), value: reference.into() };
    let old = changes.read(&path)?.unwrap_or_default();
    let new = Format::Toml
        .merge(&old, &[entry], &mut FileRecord::default())
        .map_err(Error::malformed(&path))?;
    changes.disclose(&format!("policy_ref {reference}"));
    changes.edit(&path, new, Phase::Main)?;
    Ok(changes)
}
