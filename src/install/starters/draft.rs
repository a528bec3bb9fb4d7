//! A policy as `setup` would write it: the starter, the user's lines, and what the files hold.

use std::path::{Path, PathBuf};

use super::additions::{Addition, added_to};
use super::texts::{self, Starter};
use crate::agents::plan::{Scope, Target};
use crate::install::changes::{Changes, Phase, read_bytes, real_path};
use crate::install::contents::{Examined, Holdings, Placement, advise};
use crate::install::error::Error;
use crate::install::lines;
use crate::policy::{POLICY_FILE_NAMES, PolicyFile, Protection, Rule, Section};

/// Each line costs every hook call a little. `doctor` names what is past this.
const MOST_ADDITIONS: usize = 200;

pub struct Draft {
    pub path: PathBuf,
    /// `None` if there is no such file yet.
    pub before: Option<String>,
    pub text: String,
    /// Whether an older starter's lines move to their new sections.
    pub is_migrated: bool,
    /// Why nothing may be added to it, as in "is empty".
    pub obstacle: Option<&'static str>,
    /// Each file that gets a line, by its name from the project's root or the home folder.
    pub advised: Vec<(String, Placement)>,
    /// The files that `[use]` will match, as far as they were looked at.
    pub use_files: Vec<PathBuf>,
}

impl Draft {
    /// For the project's or the user's policy, as the target's scope says.
    pub fn of(target: &Target, contents: &Holdings) -> Result<Self, Error> {
        let path = policy_path(target);
        let left_alone = |obstacle| {
            let draft = Self::unchanged(path.clone(), Some(String::new()));
            Ok(Self { obstacle: Some(obstacle), ..draft })
        };
        // A checkout chooses both the link and the names that would be written through it.
        if target.scope == Scope::Project && !real_path(&path).starts_with(real_path(&target.root))
        {
            return left_alone("is a link out of the project");
        }
        let before = match read_bytes(&path)?.map(String::from_utf8) {
            None => None,
            Some(Ok(text)) if text.trim().is_empty() => return left_alone("is empty, to opt out"),
            Some(Ok(text)) => Some(text),
            Some(Err(_)) => return left_alone("is not saved as UTF-8"),
        };
        let starter = Starter::of(target);
        let has_other_policy = target.scope == Scope::Project
            && POLICY_FILE_NAMES.iter().any(|name| target.root.join(name).is_file());
        let migrated = before.as_deref().and_then(|text| starter.in_place_of_older(text));
        let is_migrated = migrated.is_some();
        let text = match (migrated, &before) {
            (Some(text), _) => text,
            (None, Some(text)) => text.replace("\r\n", "\n"),
            (None, None) if has_other_policy => String::new(),
            (None, None) => starter.text(),
        };
        let mut draft = Self { text, is_migrated, ..Self::unchanged(path, before) };
        draft.fit_to(target, contents)?;
        if let Some(before) = &draft.before {
            let is_same = draft.text == before.replace("\r\n", "\n");
            draft.text = if is_same {
                before.clone()
            } else {
                draft.text.replace('\n', lines::ending(before))
            };
        }
        Ok(draft)
    }

    /// As for a project with no policy, whatever it has.
    pub fn afresh(target: &Target, contents: &Holdings) -> Result<Self, Error> {
        let text = Starter::of(target).text();
        let mut draft = Self { text, ..Self::unchanged(policy_path(target), None) };
        draft.fit_to(target, contents)?;
        Ok(draft)
    }

    fn unchanged(path: PathBuf, before: Option<String>) -> Self {
        let text = before.clone().unwrap_or_default();
        Self {
            path,
            before,
            text,
            is_migrated: false,
            obstacle: None,
            advised: Vec::new(),
            use_files: Vec::new(),
        }
    }

    pub fn changes_anything(&self) -> bool {
        self.text != self.before.as_deref().unwrap_or("")
    }

    pub fn changes(&self, target: &Target) -> Result<Changes, Error> {
        let mut changes = Changes::new(target);
        match &self.before {
            _ if !self.changes_anything() => {}
            None => changes.write(&self.path, &self.text, false)?,
            Some(before) => {
                changes.disclose(before);
                changes.disclose(&self.text);
                changes.edit(&self.path, self.text.clone(), Phase::Main)?;
            }
        }
        Ok(changes)
    }

    fn fit_to(&mut self, target: &Target, contents: &Holdings) -> Result<(), Error> {
        let own = self.parsed(target)?;
        let exceptions = DeliberateExceptions::in_files([&own]);
        let (mut additions, mut closed) = (Vec::new(), Vec::new());
        for file in &contents.files {
            let protection = with_rules_of(&own, file);
            let closed_by = closing_rule(&own, &file.path);
            let advice = match advise(file, protection) {
                Some(Placement::Open) if closed_by.as_ref().is_some_and(texts::is_starters) => {
                    Some(Placement::Open)
                }
                Some(Placement::List(section)) if !exceptions.open(&file.path) => {
                    Some(Placement::List(fitted(section, file, target.scope)))
                }
                _ => None,
            };
            match advice {
                Some(Placement::List(Section::Mask)) if protection.has(Section::Mask) => {}
                Some(advice) => additions.push(Addition { file, advice, closed_by }),
                None if protection.is_unreadable() => closed.push(file),
                None => {}
            }
        }
        // What matters most, should there be too many: the shallowest files that git lacks.
        additions
            .sort_by_key(|it| (it.file.versioning.is_tracked(), it.file.name.matches('/').count()));
        let mut listed = 0;
        additions.retain(|it| {
            listed += usize::from(it.advice != Placement::Open);
            listed <= MOST_ADDITIONS || it.advice == Placement::Open
        });

        let start = if target.scope == Scope::Project { "/" } else { "~/" };
        self.text = added_to(&self.text, &additions, start, &closed);
        self.advised = additions.iter().map(|it| (it.file.name.clone(), it.advice)).collect();
        let own = self.parsed(target)?;
        for file in &contents.files {
            if closing_rule(&own, &file.path).is_some_and(|rule| rule.section == Section::Use) {
                self.use_files.push(file.path.clone());
            }
        }
        Ok(())
    }

    fn parsed(&self, target: &Target) -> Result<PolicyFile, Error> {
        let base = if target.scope == Scope::Project { &target.root } else { Path::new("/") };
        Ok(PolicyFile::parse(&self.text, &self.path, base, &target.places.home)?)
    }
}

/// The `!` rules that a person wrote. A file that one of them opens is meant to be open.
pub struct DeliberateExceptions(Vec<Rule>);

impl DeliberateExceptions {
    pub fn in_files<'a>(files: impl IntoIterator<Item = &'a PolicyFile>) -> Self {
        let rules: Vec<Rule> = files.into_iter().flat_map(PolicyFile::rules).collect();
        // `setup` opens a committed file and lists it under [mask]; a person only opens it.
        let is_masked = |rule: &Rule| {
            rules
                .iter()
                .any(|it| it.section == Section::Mask && !it.negated && it.glob == rule.glob)
        };
        let is_deliberate = |rule: &&Rule| {
            let opens = rule.negated && Section::MASKED.contains(&rule.section);
            opens && !texts::is_starters(rule) && !is_masked(rule)
        };
        Self(rules.iter().filter(is_deliberate).cloned().collect())
    }

    pub fn open(&self, path: &Path) -> bool {
        self.0.iter().any(|rule| {
            let subject = match rule.anchored {
                true => path.strip_prefix(&rule.base).ok(),
                false => path.file_name().map(Path::new),
            };
            subject.is_some_and(|subject| {
                let subject = crate::host::paths::slashed(subject);
                crate::host::glob::matches_path(rule.glob.as_bytes(), &subject, false)
            })
        })
    }
}

fn policy_path(target: &Target) -> PathBuf {
    match target.scope {
        Scope::Project => target.root.join(".readignore"),
        Scope::User | Scope::System => target.places.user_config.join("policy"),
    }
}

fn with_rules_of(own: &PolicyFile, file: &Examined) -> Protection {
    // On disk the same file may still be an older starter, with other sections.
    let is_closed = closing_rule(own, &file.path).is_some();
    let mut protection = if is_closed { Protection::default() } else { file.protection };
    for section in Section::MASKED {
        if own.matching(&file.path, false, section).is_some() {
            protection.add(section);
        }
    }
    protection
}

fn closing_rule(own: &PolicyFile, path: &Path) -> Option<Rule> {
    Section::UNREADABLE.into_iter().find_map(|section| own.matching(path, false, section))
}

/// In the home folder, a program's settings stay editable unless they are there for its secrets.
fn fitted(section: Section, file: &Examined, scope: Scope) -> Section {
    let is_settings = scope != Scope::Project && section == Section::Use && !file.is_store();
    if is_settings { Section::Mask } else { section }
}
