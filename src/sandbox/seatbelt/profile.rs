//! The policy as a Seatbelt profile: expressions for the rules, so that files which appear later
//! are overmounted with no delay, and paths for what only a survey can find.

use std::collections::BTreeSet;
use std::fmt;
use std::path::PathBuf;

use super::filter::Filter;
use super::regex;
use crate::guard::HookFileKind;
use crate::host::paths::resolve;
use crate::policy::{POLICY_FILE_NAMES, Policy, Section};
use crate::sandbox::daemons;
use crate::sandbox::error::Result;
use crate::sandbox::hard_links::{HardLinks, warn_of_unfound};
use crate::sandbox::plan::{Plan, Restriction, Role, Target};
use crate::sandbox::request::Request;
use crate::sandbox::rules::{CERTIFICATE_BUNDLES, Rules};
use crate::sandbox::survey::Survey;

/// Package managers must be able to write any name in these.
const PACKAGE_FOLDERS: [&str; 2] = ["node_modules", "site-packages"];

/// What is denied. Everything else is allowed.
#[derive(Debug, Clone)]
pub struct Profile {
    pub unreadable: Option<Filter>,
    pub unwritable: Option<Filter>,
    /// Folders that may be neither renamed nor removed.
    pub pinned: Option<Filter>,
    /// Folders in which nothing may be looked up.
    pub closed: Option<Filter>,
}

impl Profile {
    pub fn new(policy: &Policy, request: &Request) -> Result<Self> {
        let rules = Rules::new(policy, request)?;
        let mut plan = survey(policy, &rules)?;
        let holders = folders_that_hold_secrets(&plan);
        // Tools must be able to remove these, and the expressions keep them unreadable.
        plan.targets.retain(|target| target.role != Role::Disposable);
        let files = policy.loaded_files();
        let section =
            |section| files.iter().filter_map(move |file| Filter::of_section(file, section));
        let listed = |file| Filter::of_section(file, Section::Read);
        let real = |path: &PathBuf| resolve(path, policy.cwd(), true).path;
        let logins = || rules.logins.iter().map(real).map(Filter::Literal);
        let secret = || {
            Section::UNREADABLE
                .into_iter()
                .flat_map(section)
                .chain(rules.distrusted.iter().filter_map(listed))
        };

        let readable = (rules.allowed.iter().filter_map(listed))
            .chain(plan.exceptions.iter().cloned().map(Filter::Literal))
            .chain(CERTIFICATE_BUNDLES.map(|name| named(&format!("site-packages/**/{name}"))))
            .chain(logins())
            .chain([Filter::IsFolder]);
        let unreadable = Filter::any(secret().chain(found(&plan, policy, Restriction::Twin)));

        let ours = rules.hook_files.all.iter().filter(|file| file.kind == HookFileKind::Ours);
        let ours = ours.map(|file| file.path.trim_matches('/')).chain(POLICY_FILE_NAMES).map(named);
        let by_name = Filter::any(secret().chain(section(Section::Edit)).chain(ours))
            .map(|filter| filter.unless(Filter::any(PACKAGE_FOLDERS.map(named))));
        let settings = policy.places().config_folders();
        let by_path = found(&plan, policy, Restriction::ReadOnly)
            .chain(settings.iter().map(real).map(Filter::Subpath));
        let unwritable = Filter::any(by_name.into_iter().chain(by_path));

        let mut pinned: BTreeSet<_> = plan.pinned.iter().cloned().collect();
        pinned.extend(holders);
        Ok(Self {
            unreadable: unreadable.map(|filter| filter.unless(Filter::any(readable))),
            unwritable: unwritable.map(|filter| filter.unless(Filter::any(logins()))),
            closed: Filter::any(
                daemons::folders(request, policy.places()).iter().map(real).map(Filter::Subpath),
            ),
            pinned: Filter::any(pinned.into_iter().map(Filter::Literal)),
        })
    }
}

/// Whatever a glob matches in any folder, and all below it.
fn named(glob: &str) -> Filter {
    Filter::Regex(format!("^/{}(/|$)", regex::of_glob(&format!("**/{glob}"), true)))
}

/// The targets that the expressions may miss: folders, and the names that links give.
fn found(plan: &Plan, policy: &Policy, restriction: Restriction) -> impl Iterator<Item = Filter> {
    let is_matched = |target: &Target| {
        let Ok(found) = policy.protection(&target.path, false) else { return false };
        let is_named = found.is_unreadable()
            || restriction == Restriction::ReadOnly && found.has(Section::Edit);
        is_named && target.metadata.is_file() && target.path == target.name
    };
    let missed = plan
        .targets
        .iter()
        .filter(|target| target.restriction >= restriction && !is_matched(target));
    let mut paths: Vec<_> = missed.map(|target| target.path.clone()).collect();
    paths.sort();
    paths.dedup_by(|later, earlier| later.starts_with(earlier));
    paths.into_iter().map(Filter::Subpath)
}

fn survey(policy: &Policy, rules: &Rules) -> Result<Plan> {
    let mut survey = Survey::new(policy, rules, &|_| Ok(()));
    survey.everything()?;
    let (mut plan, mut other_names) = (survey.plan, Vec::new());
    warn_of_unfound(&HardLinks::default().find(&plan, &mut other_names, policy, &rules.root));
    plan.targets.append(&mut other_names);
    Ok(plan)
}

/// Seatbelt judges a file by its present path, so moving any of these would take a secret out of
/// its rule's reach. What packages bring is nobody's secret.
fn folders_that_hold_secrets(plan: &Plan) -> BTreeSet<PathBuf> {
    let is_in_package = |target: &Target| {
        target.path.iter().any(|part| PACKAGE_FOLDERS.iter().any(|name| part == *name))
    };
    let mut folders = BTreeSet::new();
    for target in &plan.targets {
        if target.restriction > Restriction::ReadOnly && !is_in_package(target) {
            for folder in target.path.ancestors().skip(1) {
                if !folders.insert(folder.to_owned()) {
                    break;
                }
            }
        }
    }
    folders
}

impl fmt::Display for Profile {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        writeln!(formatter, "(version 1)\n(allow default)")?;
        let denials = [
            ("file-read-data file-clone", &self.unreadable),
            ("file-write* file-link", &self.unwritable),
            ("file-write-unlink", &self.pinned),
            ("file-read* file-write*", &self.closed),
        ];
        for (operations, filter) in denials {
            filter
                .iter()
                .try_for_each(|filter| writeln!(formatter, "(deny {operations}\n  {filter})"))?;
        }
        Ok(())
    }
}
