//! Secrets that the policy misses, or that git carries past it.

use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::Finding;
use super::lint::{Survey, git_line};
use crate::host::paths::slashed;
use crate::install::git_ignore::literal_glob;
use crate::policy::{IgnoreList, Policy, PolicyFile, Section};

/// Names that are secret often enough to ask about, but not to protect unasked.
const ALSO_SUSPECT: &str = "[read]
*.env
!{example,sample,template}.env
.dev.vars
.git-credentials
.htpasswd
.npmrc
.pgpass
*.{kdbx,ppk,p8}
{secret,secrets,credentials}.{json,yml,yaml,toml}
client_secret*.json
terraform.tfvars
";

pub fn exposure(policy: &Policy, survey: &Survey) -> Vec<Finding> {
    let listed = |finding: Finding, items: Vec<String>| {
        (!items.is_empty()).then_some(Finding { items, ..finding })
    };
    let (root, own_policy) = (&survey.root, survey.root.join(".readignore"));
    let tracked = Finding::warning(
        &own_policy,
        "git tracks protected files, and no sandbox hides what is in its history",
        "replace the secrets in them, and `git rm --cached` these:",
    );
    let unignored = Finding::warning(
        &root.join(".gitignore"),
        "git does not ignore protected files, so they may be committed",
        "add these lines:",
    );
    let uncovered =
        Finding::warning(&own_policy, "no rule covers files that look secret", "add under [read]:");
    let as_rule = |name: &String| format!("/{}", literal_glob(name.as_ref()));
    let untracked = secrets_in_git(policy, root, &["--others", "--exclude-standard"]);
    let findings = [
        listed(tracked, secrets_in_git(policy, root, &["--cached"])),
        listed(unignored, untracked.iter().map(as_rule).collect()),
        listed(uncovered, suspects(policy, survey).iter().map(as_rule).collect()),
    ];
    findings.into_iter().flatten().collect()
}

/// The `[read]` files among those that `git ls-files` lists.
fn secrets_in_git(policy: &Policy, root: &Path, selection: &[&str]) -> Vec<String> {
    let listing = crate::host::git(root).args(["ls-files", "-z"]).args(selection).output();
    let names = listing
        .map(|listing| String::from_utf8_lossy(&listing.stdout).into_owned())
        .unwrap_or_default();
    let is_secret =
        |name: &&str| policy.protection(&root.join(name), false).is_ok_and(|it| it.is_unreadable());
    names.split_terminator('\0').filter(is_secret).map(str::to_owned).collect()
}

fn suspects(policy: &Policy, survey: &Survey) -> Vec<String> {
    let (root, text) = (&survey.root, [crate::policy::STARTER, ALSO_SUSPECT].concat());
    let Ok(usual) =
        PolicyFile::parse(&text, &root.join(".readignore"), root, &policy.places().home)
    else {
        return Vec::new();
    };
    let exceptions = survey.files.iter().flat_map(|file| file.rules()).filter(|rule| rule.negated);
    let exceptions: Vec<String> = exceptions.map(|rule| git_line(&rule)).collect();
    let deliberate = IgnoreList::new(exceptions.iter().map(String::as_str), false);
    let open =
        survey.entries.iter().filter(|seen| !seen.is_folder && !seen.protection.is_unreadable());
    open.filter(|seen| {
        let is_listed = |section| usual.matching(&seen.path, false, section).is_some();
        Section::UNREADABLE.into_iter().any(is_listed) && may_hold_secret(&seen.path)
    })
    .filter_map(|seen| seen.path.strip_prefix(root).ok().map(slashed))
    .filter(|name| deliberate.last_match(name, false).is_none())
    .map(|name| String::from_utf8_lossy(&name).into_owned())
    .collect()
}

/// Most `.pem` files are certificates, and most `.npmrc` files only name a registry.
fn may_hold_secret(path: &Path) -> bool {
    let start = || {
        let mut bytes = Vec::new();
        let _ = File::open(path).and_then(|file| file.take(64 << 10).read_to_end(&mut bytes));
        crate::host::decode_text(&bytes).into_owned()
    };
    match path.file_name().and_then(OsStr::to_str) {
        _ if !path.is_file() => false,
        Some(".npmrc") => {
            start().lines().any(|line| line.contains("_auth") && !line.contains("${"))
        }
        Some(name) if name.ends_with(".pem") => {
            !start().contains("CERTIFICATE") || start().contains("PRIVATE KEY")
        }
        _ => true,
    }
}
