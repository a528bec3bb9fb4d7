//! Reads files, and keeps what may be said of their secrets. No value leaves this file.

use std::path::{Path, PathBuf};

use super::walk::{Candidates, Versioning};
use crate::host::files::{self, Kind};
use crate::host::paths::slashed;
use crate::policy::{Policy, Protection};
use crate::secrets::formats::{Content, Format};
use crate::secrets::{Collector, Issued, JudgedFile, Judging, KeyMode, Masker, Secrecy, as_text};

/// A larger file is data. In output, tokens of a known shape are masked wherever they stand.
const LARGEST_EXAMINED: usize = 2 << 20;
const LARGEST_COMMITTED_SETTINGS: usize = 32 << 10;
const LARGEST_IN_HOME: u64 = 64 << 10;
const MOST_BYTES_EXAMINED: usize = 512 << 20;

/// Endings of files that hold settings, beside those whose format `secrets` knows by name.
const OTHER_SETTINGS_ENDINGS: [&str; 9] =
    ["conf", "cfg", "cnf", "config", "properties", "tfvars", "xml", "plist", "xcconfig"];
/// Source code holds settings if its name has one of these.
const SETTINGS_WORDS: [&str; 5] = ["config", "settings", "secret", "credential", "env"];
const STORE_WORDS: [&str; 8] =
    ["secret", "credential", "key", "token", "pass", "auth", ".env", "tfvars"];
const SCRIPT_ENDINGS: [&str; 3] = ["py", "php", "rb"];
const TRANSLATION_WORDS: [&str; 6] = ["lang", "locale", "locales", "i18n", "l10n", "translations"];
const SCRATCH_FOLDERS: [&str; 6] = ["tmp", "temp", "cache", "debug", "release", ".terraform"];
const ENCRYPTED_ENDINGS: [&str; 4] = [".enc", ".gpg", ".age", ".asc"];
/// Words in the path of what is made up for tests and documentation.
#[rustfmt::skip]
const TEST_WORDS: [&str; 22] = [
    "test", "tests", "testing", "testdata", "spec", "specs", "e2e", "fixture", "fixtures", "mock",
    "mocks", "example", "examples", "sample", "samples", "demo", "docs", "dummy", "fake",
    "localhost", "snakeoil", "dev",
];

/// One file. Links are followed.
#[derive(Debug)]
pub struct Examined {
    pub path: PathBuf,
    /// From the project's root or the home folder, with forward slashes.
    pub name: String,
    pub versioning: Versioning,
    /// Under the policy files that are on disk.
    pub protection: Protection,
    /// Those that a name or a shape makes certain.
    pub secrets: Vec<HeldSecret>,
    pub body: Holding,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Holding {
    Empty,
    /// Keys and values.
    Settings,
    PrivateKey,
    /// Certificates or public keys, and no private key.
    Certificates,
    /// One word and nothing else, as a file that holds a password has.
    Word,
    Text,
    /// Binary, too large, or not to be read.
    Opaque,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct HeldSecret {
    pub key: Option<String>,
    pub issuer: Option<Issued>,
    /// Not a password such as `postgres`, which a repository ships for development.
    pub looks_generated: bool,
}

#[derive(Debug, Default)]
pub struct Holdings {
    pub files: Vec<Examined>,
    /// Each place that was not looked at, with the reason.
    pub failures: Vec<(PathBuf, String)>,
}

impl Holdings {
    /// `tick` is called for each file.
    pub fn of_project(policy: &Policy, root: &Path, tick: &mut dyn FnMut()) -> Self {
        if policy.places().home.starts_with(root) {
            return Self::default();
        }
        Self::read(policy, root, Candidates::of_project(root, tick), tick)
    }

    pub fn of_home(policy: &Policy) -> Self {
        let home = &policy.places().home;
        let mut walk = Candidates::of_home(home);
        // Histories and logs are judged when they are printed.
        walk.files.retain(|(path, _)| {
            let name = lower_name(path);
            !name.contains("hist")
                && ![".log", ".jsonl", "info"].iter().any(|it| name.ends_with(it))
        });
        // Every call would read a listed file, and a large one is a program's state.
        walk.files.retain(|(path, _)| match files::metadata(path) {
            Ok(Some(file)) => file.len() <= LARGEST_IN_HOME,
            Ok(None) | Err(_) => true,
        });
        Self::read(policy, home, walk, &mut || ())
    }

    fn read(policy: &Policy, top: &Path, mut walk: Candidates, tick: &mut dyn FnMut()) -> Self {
        let mut contents = Self { files: Vec::new(), failures: walk.failures };
        let (shapes, mut bytes_left) = (Collector::new(policy).finish(), MOST_BYTES_EXAMINED);
        walk.files.sort_by_cached_key(|(path, _)| !is_named_as_settings(path));
        for (path, versioning) in walk.files {
            tick();
            // The inventory reports a folder whose policy is broken.
            let Ok(protection) = policy.protection(&path, false) else { continue };
            let name = slashed(path.strip_prefix(top).unwrap_or(&path));
            let name = String::from_utf8_lossy(&name).into_owned();
            let (secrets, body) = (Vec::new(), Holding::Opaque);
            let mut file = Examined { path, name, versioning, protection, secrets, body };
            if bytes_left > 0 {
                bytes_left = bytes_left.saturating_sub(file.read(&shapes, &mut contents.failures));
                if bytes_left == 0 {
                    let cause =
                        format!("only its first {} MiB were read", MOST_BYTES_EXAMINED >> 20);
                    contents.failures.push((top.to_owned(), cause));
                }
            }
            contents.files.push(file);
        }
        contents.files.sort_by(|one, other| one.name.cmp(&other.name));
        contents
    }
}

impl Examined {
    /// Gives what that cost, in bytes.
    fn read(&mut self, shapes: &Masker, failures: &mut Vec<(PathBuf, String)>) -> usize {
        const COST_OF_OPENING: usize = 4096;
        let read = files::metadata(&self.path).and_then(|metadata| match metadata {
            Some(it) if Kind::from(it.file_type()) == Kind::File => {
                let is_small = it.len() <= LARGEST_EXAMINED as u64;
                if is_small { files::read(&self.path, LARGEST_EXAMINED) } else { Ok(None) }
            }
            _ => Ok(None),
        });
        let bytes = match read {
            Ok(Some(bytes)) => bytes,
            Err(error) if !error.is_denied() => {
                failures.push((error.path, error.cause.to_string()));
                return COST_OF_OPENING;
            }
            _ => return COST_OF_OPENING,
        };
        if let Some(text) = as_text(&bytes) {
            self.judge(&text, shapes);
        }
        COST_OF_OPENING + bytes.len()
    }

    fn judge(&mut self, text: &str, shapes: &Masker) {
        self.body = match text.trim() {
            "" => Holding::Empty,
            text if text.starts_with("-----BEGIN") && text.contains("PRIVATE KEY") => {
                Holding::PrivateKey
            }
            text if text.contains("-----BEGIN") && !text.contains("PRIVATE KEY") => {
                Holding::Certificates
            }
            _ if ENCRYPTED_ENDINGS.iter().any(|it| self.name.ends_with(it)) => return,
            _ if is_named_as_settings(&self.path) => Holding::Settings,
            text if !text.contains(char::is_whitespace) => Holding::Word,
            _ => Holding::Text,
        };
        if self.versioning == Versioning::Committed && !self.may_be_own_settings(text) {
            // In committed source code and data a name says little, so only a shape counts.
            for found in shapes.find(text.as_bytes()) {
                if let issuer @ Some(_) = found.source.issuer {
                    self.secrets.push(HeldSecret { key: None, issuer, looks_generated: true });
                }
            }
        } else {
            let judged = JudgedFile::new(&self.path, text, Judging::NamesAndShapes);
            let looks_generated = |node: usize| {
                let Content::Scalar(scalar) = &judged.document.nodes[node].content else {
                    return false;
                };
                match judged.secrecy(node) {
                    Secrecy::Parts(parts) => {
                        parts.into_iter().filter_map(|it| scalar.text.get(it)).any(looks_generated)
                    }
                    _ => looks_generated(&scalar.text),
                }
            };
            for secret in judged.secrets().into_iter().filter(|secret| secret.is_certain) {
                let looks_generated = secret.node.is_some_and(looks_generated);
                let (key, issuer) = (secret.key, secret.issuer);
                self.secrets.push(HeldSecret { key, issuer, looks_generated });
            }
        }
        self.secrets.dedup();
    }

    fn may_be_own_settings(&self, text: &str) -> bool {
        let is_settings =
            self.body == Holding::Settings && text.len() <= LARGEST_COMMITTED_SETTINGS;
        self.body == Holding::Word || is_settings && !self.has_word_in_path(&TRANSLATION_WORDS)
    }

    fn has_word_in_path(&self, words: &[&str]) -> bool {
        let name = self.name.to_ascii_lowercase();
        name.split(|c: char| !c.is_ascii_alphanumeric()).any(|word| words.contains(&word))
    }

    pub fn holds_secret(&self) -> bool {
        !self.secrets.is_empty() || self.body == Holding::PrivateKey
    }

    /// The issuers' keys in it that are not for tests.
    pub fn live_keys(&self) -> impl Iterator<Item = &HeldSecret> {
        let is_live = |issued: Issued| issued.mode != Some(KeyMode::Test);
        self.secrets.iter().filter(move |secret| secret.issuer.is_some_and(is_live))
    }

    pub fn is_for_tests(&self) -> bool {
        self.has_word_in_path(&TEST_WORDS)
    }

    /// Whether it lies in a folder that tools fill and people empty.
    pub fn is_disposable(&self) -> bool {
        let mut folders = self.name.rsplit('/').skip(1);
        folders.any(|folder| SCRATCH_FOLDERS.iter().any(|it| folder.eq_ignore_ascii_case(it)))
    }

    pub fn is_template(&self) -> bool {
        crate::secrets::is_template(&self.file_name())
    }

    /// Whether its name says that it is there to hold secrets.
    pub fn is_store(&self) -> bool {
        let name = self.file_name();
        name != ".envrc" && STORE_WORDS.iter().any(|word| name.contains(word))
    }

    pub fn file_name(&self) -> String {
        lower_name(&self.path)
    }
}

fn lower_name(path: &Path) -> String {
    path.file_name().map(|name| name.to_string_lossy().to_ascii_lowercase()).unwrap_or_default()
}

fn is_named_as_settings(path: &Path) -> bool {
    let name = lower_name(path);
    let (stem, ending) = name.rsplit_once('.').unwrap_or((&name, ""));
    if SCRIPT_ENDINGS.contains(&ending) {
        return SETTINGS_WORDS.iter().any(|word| stem.contains(word));
    }
    OTHER_SETTINGS_ENDINGS.contains(&ending) || Format::by_name(path).is_some_and(Format::has_keys)
}

fn looks_generated(value: &str) -> bool {
    let has = |class: fn(&u8) -> bool| value.as_bytes().iter().any(class);
    let is_one_word = !value.contains(|c: char| c.is_whitespace() || "{}<>".contains(c));
    is_one_word && value.len() >= 10 && has(u8::is_ascii_digit) && has(u8::is_ascii_alphabetic)
}
