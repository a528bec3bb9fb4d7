//! Rules and ignore files that do not do what their author meant.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::finding::Finding;
use crate::host::files::Kind;
use crate::host::git_root;
use crate::host::paths::slashed;
use crate::install::changes::real_path;
use crate::policy::{
    self, FOREIGN_IGNORE_FILES, IgnoreList, Policy, PolicyFile, Protection, Rule, Section, Step,
};

/// One walk over a project, for every check that needs it.
pub struct ProjectTree {
    pub root: PathBuf,
    pub is_repository: bool,
    /// Every policy file in force somewhere in the project.
    pub files: Vec<Arc<PolicyFile>>,
    pub entries: Vec<Seen>,
}

pub struct Seen {
    pub path: PathBuf,
    pub is_folder: bool,
    pub protection: Protection,
}

impl ProjectTree {
    /// Passes over dependency folders and the insides of secret ones.
    /// `tick` is called for each entry.
    pub fn take(
        policy: &Policy,
        root: &Path,
        tick: &mut dyn FnMut(),
    ) -> Result<Self, policy::Error> {
        let deepest = if policy.places().home.starts_with(root) { 2 } else { usize::MAX };
        let mut entries = Vec::new();
        policy.walk(root, &mut |entry| {
            tick();
            let (is_folder, protection) = (entry.kind == Kind::Folder, entry.protection);
            entries.push(Seen { path: entry.path.to_owned(), is_folder, protection });
            let is_closed =
                entry.is_noise() || protection.is_unreadable() || entry.depth >= deepest;
            if is_closed { Step::Skip } else { Step::Enter }
        })?;
        entries.sort_by(|one, other| one.path.cmp(&other.path));
        let mut files = policy.loaded_files();
        files.sort_by_key(|file| (file.is_global, file.base.clone(), file.path.clone()));
        files.dedup();
        Ok(Self { root: root.to_owned(), is_repository: git_root(root).is_some(), files, entries })
    }

    pub fn secrets(&self) -> impl Iterator<Item = &Seen> {
        self.entries.iter().filter(|seen| seen.protection.is_unreadable())
    }
}

pub fn lint(survey: &ProjectTree) -> Vec<Finding> {
    let mut findings = Vec::new();
    if survey.files.is_empty() {
        let cause = "there is no policy";
        findings.push(Finding::error(
            &survey.root.join(".readignore"),
            cause,
            "run `readignore init`",
        ));
    }
    for file in &survey.files {
        if file.is_starter() {
            let cause = "there is no policy here, so the built-in starter applies";
            let cure = "run `readignore setup`, which looks at what the files hold";
            findings.push(Finding::warning(&survey.root.join(".readignore"), cause, cure));
            continue;
        }
        findings.extend(file.inert_negations().into_iter().map(|(rule, reason)| {
            let cure = "remove it, or put it after a rule that it narrows; below a folder, that \
                        rule is `folder/*`";
            about(&rule, format!("`{}` re-allows nothing: {reason}", rule.text), cure.into())
        }));
        findings.extend(file.rules().filter(names_another_machines_path).map(|rule| {
            let cause = format!(
                "`{}` matches nothing: a leading / stands for the policy's own folder",
                rule.text
            );
            about(&rule, cause, "write the path from that folder, or from ~/".into())
        }));
        for section in Section::ALL {
            if section != Section::Hide && !file.ignore_case {
                findings.extend(misses_by_case(file, section, survey));
            }
        }
    }
    findings.extend(unread_ignore_files(survey));
    findings
}

fn about(rule: &Rule, cause: String, cure: String) -> Finding {
    Finding { line: Some(rule.line as usize), ..Finding::warning(&rule.file, cause, cure) }
}

fn names_another_machines_path(rule: &Rule) -> bool {
    let is_stray = |top: &str| rule.glob.starts_with(top) && !rule.base.join(top).exists();
    rule.text.starts_with('/')
        && rule.glob.matches('/').count() > 1
        && ["home/", "Users/"].into_iter().any(is_stray)
}

/// A rule as a line of a `.gitignore`.
fn git_line(rule: &Rule) -> String {
    let mark = |is_so, mark| if is_so { mark } else { "" };
    let start = if rule.anchored { "/" } else { "**/" };
    [mark(rule.negated, "!"), start, &rule.glob, mark(rule.folders_only, "/")].concat()
}

fn misses_by_case(file: &PolicyFile, section: Section, survey: &ProjectTree) -> Vec<Finding> {
    let rules: Vec<Rule> =
        file.rules().filter(|rule| rule.section == section && rule.base == file.base).collect();
    let lines: Vec<String> = rules.iter().map(git_line).collect();
    let any_case = IgnoreList::new(lines.iter().map(String::as_str), true);
    let mut findings: Vec<Finding> = Vec::new();
    for seen in
        survey.entries.iter().filter(|seen| !rules.is_empty() && !seen.protection.has(section))
    {
        let Ok(name) = seen.path.strip_prefix(&file.base) else { continue };
        let is_matched =
            |list: &IgnoreList| list.last_match(&slashed(name), seen.is_folder) == Some(true);
        if findings.len() >= 20 || !is_matched(&any_case) {
            continue;
        }
        let position =
            lines.iter().rposition(|line| is_matched(&IgnoreList::new([line.as_str()], true)));
        if let Some(rule) = position.map(|position| &rules[position]) {
            let name = String::from_utf8_lossy(&slashed(name)).into_owned();
            let cause = format!("`{}` misses {name} only by letter case", rule.text);
            findings.push(about(
                rule,
                cause,
                format!("add `/{}` under {section}", crate::host::glob::escape(&name)),
            ));
        }
    }
    findings
}

fn unread_ignore_files(survey: &ProjectTree) -> impl Iterator<Item = Finding> {
    let included: Vec<PathBuf> =
        survey.files.iter().flat_map(|file| &file.includes).map(|path| real_path(path)).collect();
    survey.entries.iter().filter(|seen| !seen.is_folder).filter_map(move |seen| {
        let name = seen.path.file_name()?.to_str()?;
        let is_misnamed = [".readignore.txt", ".read-ignore"].contains(&name);
        let cure = match name {
            _ if is_misnamed => "rename it to .readignore".to_owned(),
            _ if !FOREIGN_IGNORE_FILES.contains(&name) => return None,
            _ => format!("add `!include {name}` to a .readignore beside it, before any header"),
        };
        let real = real_path(&seen.path);
        let is_read = included.contains(&real)
            || survey.files.iter().any(|file| real_path(&file.path) == real);
        (!is_read).then(|| {
            Finding::warning(
                &seen.path,
                "no policy reads this ignore file, so it is not enforced",
                cure,
            )
        })
    })
}
