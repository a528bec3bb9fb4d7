//! Lets a test use a key that it has just made.

use std::path::Path;

use super::generated::Generated;
use super::rule::Rule;
use super::sources::Policy;
use crate::host::files;

const KEY_ENDINGS: [&str; 9] = ["pem", "key", "der", "p8", "p12", "pfx", "ppk", "jks", "keystore"];
const KEY_NAMES: [&str; 4] = ["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"];
const SCRATCH_WORDS: [&str; 12] = [
    "tmp", "temp", "test", "tests", "testing", "testdata", "pytest", "spec", "specs", "e2e",
    "fixture", "fixtures",
];

impl Policy {
    /// Whether a file is a test's own key, or will be once it is made. `rule` does not hold it.
    pub fn is_test_key(&self, path: &Path, rule: &Rule) -> bool {
        let Some(started) = self.work().and_then(|work| work.started) else { return false };
        if !self.is_place_for_test_key(path, rule) {
            return false;
        }
        // A key that was moved or linked here is as old as it was. In doubt, the rule holds.
        match files::link_metadata(path) {
            Ok(Some(file)) => file.is_file() && file.created().is_ok_and(|made| made >= started),
            Ok(None) => true,
            Err(_) => false,
        }
    }

    /// A quick test that is true of every test's own key.
    pub fn may_be_test_key(&self, path: &Path) -> bool {
        let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy();
        self.work().is_some_and(|work| work.started.is_some())
            && is_key_name(&name.to_ascii_lowercase())
    }

    /// Whether a file that appears at this path would be a test's own key: `rule` matches it by
    /// name alone, in a temporary or test folder below the project's root.
    pub fn is_place_for_test_key(&self, path: &Path, rule: &Rule) -> bool {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return false };
        let name = name.to_string_lossy();
        if !rule.matches_name(name.as_bytes()) || !is_key_name(&name.to_ascii_lowercase()) {
            return false;
        }
        let Some(root) = self.project_around(folder) else { return false };
        let is_scratch = |name: &std::ffi::OsStr| {
            let name = name.to_string_lossy().to_ascii_lowercase();
            Generated::of(name.as_bytes()) == Some(Generated::Cache)
                || name.starts_with(".tmp")
                || name.split(['-', '_', '.']).any(|word| SCRATCH_WORDS.contains(&word))
        };
        folder.strip_prefix(root).is_ok_and(|below| below.iter().any(is_scratch))
    }
}

fn is_key_name(name: &str) -> bool {
    let is_dotenv = name.contains(".env");
    let ending = name.rsplit_once('.').map_or("", |(_, ending)| ending);
    !is_dotenv && (KEY_ENDINGS.contains(&ending) || KEY_NAMES.contains(&name))
}
