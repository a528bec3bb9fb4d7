//! Which section fits a file, by what it holds and by whether git tracks it.

use super::holdings::{Examined, Holding};
use super::walk::Versioning;
use crate::policy::{Protection, Section};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Placement {
    /// It holds a secret, and belongs under this section.
    List(Section),
    /// A rule closes it by its name, but it is the team's settings or a test's key.
    Open,
}

/// `None` if the file is as it should be.
pub fn advise(file: &Examined, protection: Protection) -> Option<Placement> {
    if protection.is_unreadable() {
        let is_shared = file.versioning.is_tracked() && may_be_read(file, protection);
        return is_shared.then_some(Placement::Open);
    }
    let section = fitting_section(file)?;
    // Whoever listed a file under [mask] wants it editable, unless it is there for its secrets.
    let is_enough = protection.has(Section::Mask) && (section == Section::Mask || !file.is_store());
    (!is_enough).then_some(Placement::List(section))
}

fn may_be_read(file: &Examined, protection: Protection) -> bool {
    let name = file.file_name();
    let has_own_secret = file.versioning == Versioning::Modified && file.holds_secret();
    match file.body {
        Holding::Empty | Holding::Certificates if !file.holds_secret() => true,
        Holding::PrivateKey | Holding::Opaque | Holding::Word => file.is_for_tests(),
        _ if has_own_secret || file.live_keys().next().is_some() => false,
        _ if !protection.has(Section::Read) => true,
        // Nothing tells a secret in prose, so what lies in `secrets/` stays closed in doubt.
        _ => file.is_for_tests() || name.starts_with("readme") || name.starts_with(".git"),
    }
}

fn fitting_section(file: &Examined) -> Option<Section> {
    if !file.holds_secret() {
        return None;
    }
    let name = file.file_name();
    let needs_listing = file.secrets.iter().any(|secret| secret.issuer.is_none());
    match (file.versioning, file.body) {
        (Versioning::Committed, Holding::Settings)
            if !file.is_template() && !file.is_for_tests() =>
        {
            let is_own = file.secrets.iter().any(|it| it.looks_generated && it.issuer.is_none());
            is_own.then_some(Section::Mask)
        }
        (Versioning::Committed, _) => None,
        (Versioning::Modified, Holding::Settings) => Some(Section::Mask),
        (_, Holding::PrivateKey) if file.is_for_tests() && file.versioning.is_tracked() => None,
        (_, Holding::PrivateKey | Holding::Settings | Holding::Word) if file.is_disposable() => {
            Some(Section::Mask)
        }
        (_, Holding::PrivateKey) => Some(Section::Read),
        (Versioning::Modified, _) if file.is_for_tests() => None,
        _ if file.is_template() => Some(Section::Mask),
        (Versioning::Ignored | Versioning::Untracked, Holding::Word) => Some(Section::Use),
        (Versioning::Untracked, Holding::Settings) if file.is_store() => Some(Section::Use),
        (Versioning::Ignored, Holding::Settings) if !is_edited_often(&name) => Some(Section::Use),
        // The mask knows an issuer's token by its shape, and need not read a log on every call.
        _ if name.ends_with(".log") && !needs_listing => None,
        _ => Some(Section::Mask),
    }
}

/// Settings that are mostly not secrets. XML has no twin, so the sandbox would deny it.
fn is_edited_often(name: &str) -> bool {
    ["compose", "mcp", ".envrc", ".xml", ".plist"].iter().any(|part| name.contains(part))
}
