//! A file's twin: the same keys and plain settings, no comments, and a stand-in for each secret.

mod kubeconfig;
mod lines;
mod tokens;
mod yaml;

use std::path::Path;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use rustc_hash::FxHashMap;

use self::kubeconfig::Kubeconfig;
use super::endpoint::Endpoint;
use super::substitution::{Substitution, Withheld};
use super::value::Value;
use crate::secrets::formats::Format;
use crate::secrets::{JudgedFile, Judging, as_text};

pub const LARGEST_FILE: usize = 16 << 20;
/// A shorter secret, such as `postgres`, may also be a setting.
const SHORTEST_TELLING_BYTES: usize = 12;

/// Why a file has no twin, and is denied.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum TwinError {
    #[error("it is not a settings file")]
    NoSettings,
    #[error("line {0} cannot be parsed")]
    Flawed(usize),
    #[error("it is larger than {} MiB", LARGEST_FILE >> 20)]
    TooLarge,
    #[error("a secret of it also stands where no stand-in can go")]
    SecretRemains,
}

pub struct Twin {
    pub text: String,
    pub withheld: Vec<Withheld>,
}

impl Twin {
    pub fn new(path: &Path, bytes: &[u8]) -> Result<Self, TwinError> {
        if bytes.len() > LARGEST_FILE {
            return Err(TwinError::TooLarge);
        }
        let text = as_text(bytes).ok_or(TwinError::NoSettings)?;
        let twin = match lines::urls(&text) {
            Some(values) => {
                let Substitution { shown, withheld } =
                    Substitution::new(Some(path), &values, |_| None);
                Self { text: shown.join("\n") + "\n", withheld }
            }
            None => Self::of_settings(path, &text)?,
        };
        let secrets = twin.withheld.iter().map(|it| &it.credential);
        let telling = secrets
            .filter(|it| it.real.len() >= SHORTEST_TELLING_BYTES && it.real != it.stand_in)
            .map(|it| &it.real);
        // It searches once, so the kind that is quickest to build is the best.
        let kind = Some(AhoCorasickKind::NoncontiguousNFA);
        match AhoCorasick::builder().kind(kind).build(telling) {
            Ok(finder) if !finder.is_match(&twin.text) => Ok(twin),
            _ => Err(TwinError::SecretRemains),
        }
    }

    fn of_settings(path: &Path, text: &str) -> Result<Self, TwinError> {
        let kubeconfig = Kubeconfig::parse(path, text);
        let (text, name) = match &kubeconfig {
            Some(kubeconfig) => (kubeconfig.text.as_str(), Path::new("kubeconfig")),
            None => (text, path),
        };
        let file = JudgedFile::new(name, text, Judging::DoubtIsSecret);
        let document = &file.document;
        if let Some(flaw) = document.flaws.first() {
            return Err(TwinError::Flawed(flaw.line));
        }
        let mut values = Value::all_in(&file);
        if kubeconfig.is_some() {
            Kubeconfig::judge_again(&mut values);
        }
        let entry_of = |position| -> Option<Endpoint> {
            lines::server_of_entry(document.format, &values[..position])
        };
        let Substitution { shown, mut withheld } = Substitution::new(Some(path), &values, entry_of);
        if let Some(kubeconfig) = &kubeconfig {
            withheld.iter_mut().for_each(|secret| kubeconfig.add_servers(secret));
        }
        let written = match document.format {
            Format::Dotenv | Format::Ini => lines::entries(text, document, &shown),
            Format::Netrc => Some(lines::netrc(&values, &shown)),
            Format::Pgpass => Some(lines::pgpass(&values, &shown)),
            Format::Token => Some(shown.concat() + &text[text.trim_end().len()..]),
            Format::Yaml => yaml::write(text, &by_text(&values, &shown)),
            Format::Json | Format::Toml => tokens::structured(text, document, &shown),
            format @ (Format::Hcl | Format::Python | Format::Php) => {
                tokens::code(text, format, &values, &by_text(&values, &shown))
            }
            Format::Csv | Format::Pem | Format::Code | Format::Text | Format::Binary => None,
        };
        Ok(Self { text: written.ok_or(TwinError::NoSettings)?, withheld })
    }
}

/// What to show for each value's text. Where one text is both, it counts as a secret.
fn by_text<'a>(values: &'a [Value], shown: &'a [String]) -> FxHashMap<&'a str, &'a str> {
    let mut pairs: Vec<_> = values.iter().zip(shown).collect();
    pairs.sort_by_key(|(value, _)| value.secrecy.holds_secret());
    pairs.into_iter().map(|(value, shown)| (value.text.as_str(), shown.as_str())).collect()
}
