//! Kubernetes' settings, in which a user's secret and its server stand in separate lists.
//!
//! `kubectl` trusts only its cluster's own authority, and may log in with a client certificate. In
//! the twin it falls back to the system's roots and sends a token, and the broker does the rest.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::{Yaml, YamlEmitter, YamlLoader};

use crate::broker::credential::Placement;
use crate::broker::endpoint::{Endpoint, Protocol};
use crate::broker::net::tls::{ClientCertificate, OwnTls, Verification};
use crate::broker::substitution::Withheld;
use crate::broker::value::Value;
use crate::host::files;
use crate::secrets::{Judging, Secrecy, judge_value};

const LARGEST_FILE: usize = 1 << 20;
/// YAML's loader recurses.
const MOST_LEVELS: usize = 32;
/// Their values name things, however random they look.
#[rustfmt::skip]
const NAMING_KEYS: [&str; 14] = [
    "apiVersion", "args", "certificate-authority", "certificate-authority-data",
    "client-certificate", "client-key", "cluster", "command", "current-context", "kind", "name",
    "namespace", "server", "user",
];
const SECRET_OPTION_WORDS: [&str; 4] = ["key", "password", "secret", "token"];

pub struct Kubeconfig {
    /// The file as programs are to see it, but still with its secrets.
    pub text: String,
    logins: Vec<Login>,
}

/// One context's way into its cluster.
struct Login {
    secret: String,
    server: Endpoint,
    tls: OwnTls,
}

impl Kubeconfig {
    /// None for any other file.
    pub fn parse(path: &Path, text: &str) -> Option<Self> {
        if text.len() > LARGEST_FILE || !text.contains("clusters") || !is_plain_tree(text) {
            return None;
        }
        let [real] = <[Yaml; 1]>::try_from(YamlLoader::load_from_str(text).ok()?).ok()?;
        if real["kind"].as_str() != Some("Config") || !real["clusters"].is_array() {
            return None;
        }
        let (mut shown, mut logins) = (real.clone(), Vec::new());
        for context in real["contexts"].as_vec().into_iter().flatten() {
            let position = |list: &str, kind: &str| {
                let wanted = &context["context"][kind];
                real[list].as_vec()?.iter().position(|entry| entry["name"] == *wanted)
            };
            if let Some(cluster) = position("clusters", "cluster")
                && let Some(user) = position("users", "user")
                && let Some(login) = Login::of(
                    path,
                    &real["clusters"][cluster]["cluster"],
                    &real["users"][user]["user"],
                )
            {
                let authority = ["certificate-authority", "certificate-authority-data"];
                remove(&mut shown["clusters"][cluster]["cluster"], authority);
                if login.tls.client.is_some() {
                    let user = &mut shown["users"][user]["user"];
                    remove(user, ["client-certificate-data", "client-key-data"]);
                    let token = Yaml::String(login.secret.clone());
                    user.as_mut_hash()?.insert(Yaml::String("token".to_owned()), token);
                }
                logins.push(login);
            }
        }
        let mut text = String::new();
        YamlEmitter::new(&mut text).dump(&shown).ok()?;
        Some(Self { text, logins })
    }

    /// A stand-in for a context's name, or for a word of a login plugin, would break the file.
    pub fn judge_again(values: &mut [Value]) {
        let mut follows_secret_option = false;
        for value in values {
            let option = value.text.split('=').next().filter(|it| it.starts_with('-'));
            let is_secret_option =
                option.is_some_and(|it| SECRET_OPTION_WORDS.iter().any(|word| it.contains(word)));
            let has_own_value = value.text.contains('=');
            if follows_secret_option || is_secret_option && has_own_value {
                value.secrecy = Secrecy::Whole;
            } else if NAMING_KEYS.contains(&value.name()) {
                value.secrecy = judge_value("name", &value.text, Judging::NamesAndShapes);
            }
            follows_secret_option = is_secret_option && !has_own_value;
        }
    }

    pub fn add_servers(&self, secret: &mut Withheld) {
        let credential = &mut secret.credential;
        let logins = self.logins.iter().filter(|login| login.secret == credential.real);
        secret.suggested = logins.clone().map(|login| login.server.clone()).collect();
        credential.own_tls =
            logins.map(|login| (login.server.clone(), login.tls.clone())).collect();
        if credential.own_tls.iter().any(|(_, tls)| tls.client.is_some()) {
            credential.placement = Placement::Signature;
        }
    }
}

impl Login {
    /// None where the file holds no secret for it, as with a login plugin.
    fn of(file: &Path, cluster: &Yaml, user: &Yaml) -> Option<Self> {
        let decoded = |data: &Yaml| BASE64_STANDARD.decode(data.as_str()?).ok();
        let in_file = |name: &Yaml| {
            files::read(&file.parent()?.join(name.as_str()?), LARGEST_FILE).ok().flatten()
        };
        let authority = decoded(&cluster["certificate-authority-data"])
            .or_else(|| in_file(&cluster["certificate-authority"]));
        let verification = match authority {
            Some(certificates) => Verification::Against(certificates),
            None if cluster["insecure-skip-tls-verify"] == Yaml::Boolean(true) => {
                Verification::None
            }
            None => Verification::Full,
        };
        let client = decoded(&user["client-certificate-data"])
            .zip(decoded(&user["client-key-data"]))
            .map(|(chain, key)| ClientCertificate { chain, key });
        let keys = if client.is_some() { &["client-key-data"][..] } else { &["token", "password"] };
        Some(Self {
            secret: keys.iter().find_map(|&key| user[key].as_str())?.to_owned(),
            server: Endpoint::parse(cluster["server"].as_str()?, Protocol::Https)?,
            tls: OwnTls { verification, client },
        })
    }
}

/// Whether the text can be loaded within bounds: it is shallow, and no alias multiplies it.
fn is_plain_tree(text: &str) -> bool {
    let (mut parser, mut levels) = (Parser::new_from_str(text), 0);
    while levels <= MOST_LEVELS {
        match parser.next_token() {
            Ok((Event::StreamEnd, _)) => return true,
            Ok((Event::MappingStart(..) | Event::SequenceStart(..), _)) => levels += 1,
            Ok((Event::MappingEnd | Event::SequenceEnd, _)) => levels -= 1,
            Ok((Event::Alias(_), _)) | Err(_) => return false,
            Ok(_) => {}
        }
    }
    false
}

fn remove(table: &mut Yaml, keys: [&str; 2]) {
    if let Some(table) = table.as_mut_hash() {
        table.retain(|key, _| !key.as_str().is_some_and(|key| keys.contains(&key)));
    }
}
