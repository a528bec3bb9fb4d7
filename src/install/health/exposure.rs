//! Secrets that the policy misses, that the mask lacks, or that git carries past both.

use super::finding::Finding;
use super::lint::ProjectTree;
use crate::install::contents::{Examined, HeldSecret, Holdings, Placement, Versioning, advise};
use crate::install::starters::{DeliberateExceptions, pattern_for};
use crate::inventory::Listing;
use crate::policy::Policy;
use crate::secrets::{Collector, Gap, Mask};

const KEYS_SHOWN: usize = 4;

/// `home` is empty where no user policy is in use.
pub fn exposure(survey: &ProjectTree, project: &Holdings, home: &Holdings) -> Vec<Finding> {
    let deliberate = DeliberateExceptions::in_files(survey.files.iter().map(|file| &**file));
    let is_unlisted = |file: &&Examined| {
        file.protection.masked_as().is_none()
            && matches!(advise(file, file.protection), Some(Placement::List(_)))
            && !deliberate.open(&file.path)
    };
    let mut unlisted: Vec<_> = project.files.iter().filter(is_unlisted).map(described).collect();
    let in_home = home.files.iter().filter(is_unlisted);
    unlisted.extend(in_home.map(|file| format!("~/{}", described(file))));

    let (mut with_keys, mut tracked, mut unignored) = (Vec::new(), Vec::new(), Vec::new());
    for file in &project.files {
        let is_closed = file.protection.is_unreadable();
        match file.versioning {
            Versioning::Untracked if is_closed && survey.is_repository => {
                unignored.push(format!("/{}", pattern_for(&file.name)));
            }
            Versioning::Untracked | Versioning::Ignored => {}
            _ if is_closed && file.holds_secret() && advise(file, file.protection).is_none() => {
                tracked.push(file.name.clone());
            }
            _ if file.live_keys().next().is_some()
                && (file.is_template() || !file.is_for_tests()) =>
            {
                with_keys.push(with_secrets(file, file.live_keys()));
            }
            _ => {}
        }
    }

    let policy = survey.root.join(".readignore");
    let mut findings = vec![
        Finding::exposure(
            &policy,
            "no rule protects these secrets",
            "run `readignore setup`, which lists their files:",
        )
        .about(unlisted),
        Finding::exposure(
            &survey.root,
            "git tracks live keys, and only their shape hides them from an agent",
            "rotate them, and take them out of these files:",
        )
        .about(with_keys),
        Finding::warning(
            &policy,
            "git tracks protected files that hold secrets, and no sandbox hides its history",
            "rotate the secrets, and `git rm --cached` these:",
        )
        .about(tracked),
        Finding::warning(
            &survey.root.join(".gitignore"),
            "git does not ignore protected files, so they may be committed",
            "add these lines:",
        )
        .about(unignored),
    ];
    findings.retain(|finding| !finding.items.is_empty());
    findings.extend(project.failures.iter().map(|(path, cause)| {
        let cure = "list by name any file there that holds a secret";
        Finding::warning(path, format!("was not searched for secrets: {cause}"), cure)
    }));
    findings
}

/// The protected files whose values would not be masked if a program printed them.
pub fn gaps_in_the_mask(policy: &Policy, listing: &Listing) -> Vec<Finding> {
    let mut collector = Collector::new(policy);
    if let Err(error) = collector.add_listing(listing) {
        let cause = format!("the mask cannot be built, so output is withheld: {error}");
        return vec![Finding::error(policy.cwd(), cause, "fix what that names")];
    }
    let finding = |gap: &Gap| {
        let cure = "if it is mere bulk, move its rule to [hide]; else use `readignore run`";
        Finding::exposure(&gap.path, format!("the mask lacks its values: {}", gap.cause), cure)
    };
    Mask::from(collector).gaps().iter().map(finding).collect()
}

fn described(file: &Examined) -> String {
    with_secrets(file, file.secrets.iter())
}

/// As in `ops/blue.yaml: database.password, STRIPE (Stripe live key)`.
fn with_secrets<'a>(file: &Examined, secrets: impl Iterator<Item = &'a HeldSecret>) -> String {
    let mut names: Vec<_> = secrets
        .map(|secret| match (&secret.key, secret.issuer) {
            (Some(key), Some(issuer)) => format!("{key} ({issuer})"),
            (Some(key), None) => key.clone(),
            (None, Some(issuer)) => issuer.to_string(),
            (None, None) => "a secret".to_owned(),
        })
        .collect();
    names.dedup();
    if names.len() > KEYS_SHOWN {
        let more = names.drain(KEYS_SHOWN..).count();
        names.push(format!("{more} more"));
    }
    if names.is_empty() {
        file.name.clone()
    } else {
        format!("{}: {}", file.name, names.join(", "))
    }
}
