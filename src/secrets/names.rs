//! What a key's name says about its value, and whether the name itself may be shown.

use super::issuers::issuer_of;
use super::secret::Judging;
use super::vocabulary::{
    COMMON, DESCRIPTIVE, IDENTIFYING, LOOKUPS, NAMING, POSSIBLE, SECRET, WRAPPERS,
};
use super::words::{WordSet, is_number, listed, odd_pairs, segments, words};

/// What a name says of its value, from the least secret to the most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hint {
    /// A host, path or identifier, or something declared public.
    Identifier,
    /// A user's name, or another that someone chose.
    Name,
    /// Some other property, such as a type or a role.
    Ordinary,
    /// Nothing: the value is a secret if it looks generated.
    Silent,
    /// Nothing, where doubt means secret: it is one unless it is plainly a setting.
    Doubtful,
    /// `key` or `auth`, which also name things that are not secret.
    Possible,
    Secret,
}

impl Hint {
    /// What a keyed value's hint counts for.
    pub fn weighed(self, name: &str, judging: Judging) -> Self {
        match (judging, self) {
            (Judging::DoubtIsSecret, Self::Name) => Self::Silent,
            (Judging::DoubtIsSecret, Self::Ordinary | Self::Silent) => Self::Doubtful,
            // Programs keep ids and hashes under any name, but people put them in no variable.
            (Judging::NamesAndShapes, Self::Silent) if !is_variable(name) => Self::Ordinary,
            _ => self,
        }
    }
}

/// Whether a name is written as an environment variable's is.
pub fn is_variable(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_uppercase())
        && name
            .bytes()
            .all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_')
}

/// For names written without separators, such as `PGPASSWORD` and `BINDPW`.
const SECRET_ENDINGS: [&str; 14] = [
    "password",
    "passwd",
    "passphrase",
    "pass",
    "pwd",
    "pw",
    "secret",
    "token",
    "apikey",
    "authkey",
    "masterkey",
    "secretkey",
    "accesskey",
    "privatekey",
];

fn is_secret_word(word: &str) -> bool {
    SECRET.has(word)
        || SECRET_ENDINGS.iter().any(|end| word.ends_with(end))
            && !listed(" askpass bypass compass multipass oldpwd overpass ", word)
}

/// Whether a name says that its value is a secret, or may be one.
pub fn is_secret_name(name: &str) -> bool {
    hint(name) >= Hint::Possible
}

/// Whether a name says that its value is a setting, as `PORT` and `DB_HOST` do.
pub fn is_setting_name(name: &str) -> bool {
    hint(name) <= Hint::Ordinary
}

/// A quick test that every name passes whose [`hint`] is `Secret`, and most others fail.
pub fn may_name_secret(name: &str) -> bool {
    let is_secret =
        |word: &str| SECRET.has(word) || POSSIBLE.has(word) || word.eq_ignore_ascii_case("code");
    let has_ending = |word: &str| {
        let ends_with = |end: &&str| {
            word.len().checked_sub(end.len()).is_some_and(|at| word[at..].eq_ignore_ascii_case(end))
        };
        SECRET_ENDINGS.iter().chain(&["key"]).any(ends_with)
    };
    segments(name).any(|word| is_secret(word) || has_ending(word))
}

/// Judges one name, such as `DB_PASSWORD` or `clientId`.
pub fn hint(name: &str) -> Hint {
    let mut words = words(name);
    while words.len() > 1 && words.last().is_some_and(|last| WRAPPERS.has(last)) {
        words.pop();
    }
    let Some(last) = words.last() else { return Hint::Silent };
    let is_secret_key =
        |pair: &[String]| matches!(&*pair[1], "key" | "keys") && !LOOKUPS.has(&pair[0]);
    let is_secret_code = |pair: &[String]| {
        pair[1] == "code" && listed(" access backup invite recovery security signup ", &pair[0])
    };
    let names_secret = words.iter().any(|word| is_secret_word(word))
        || words.windows(2).any(is_secret_key)
        || name == "KEY"
        || words.windows(2).any(is_secret_code);
    let has = |list| words.iter().any(|word| listed(list, word));
    if is_declared_public(&words) && !has(" password private secret ") || name == "signingkey" {
        Hint::Identifier
    } else if let Some(hint) = by_last_word(&words, names_secret) {
        hint
    } else if names_secret
        && (is_secret_word(last)
            || last.starts_with("key")
            || last == "code"
            || has(" password passwd "))
    {
        Hint::Secret
    } else if names_secret || words.iter().any(|word| POSSIBLE.has(word)) || last.ends_with("key") {
        Hint::Possible
    } else {
        Hint::Silent
    }
}

/// `PUBLIC_KEY` and `NEXT_PUBLIC_TOKEN` are, but `PUB_SUB_TOKEN` and `PUBLIC_API_TOKEN` are not.
fn is_declared_public(words: &[String]) -> bool {
    let is_public = |pair: &[String]| match (&*pair[0], &*pair[1]) {
        ("next" | "expo" | "nuxt", "public") => true,
        (first, "key" | "keys") => matches!(first, "pub" | "public" | "site"),
        _ => false,
    };
    words.windows(2).any(is_public)
        || words.iter().any(|word| matches!(&**word, "pubkey" | "publishable" | "sitekey"))
        || words.last().is_some_and(|last| matches!(&**last, "pub" | "public"))
}

/// The hint of a name whose last word describes something, as in `TOKEN_URL` and `PASSWORD_HASH`.
fn by_last_word(words: &[String], names_secret: bool) -> Option<Hint> {
    let has = |list| words.iter().any(|word| listed(list, word));
    let last = words.last()?.as_str();
    let own = match last {
        _ if IDENTIFYING.has(last) => Hint::Identifier,
        _ if NAMING.has(last) => Hint::Name,
        _ if DESCRIPTIVE.has(last) => Hint::Ordinary,
        _ => return None,
    };
    Some(match last {
        "url" | "uri" if has(" healthcheck heartbeat hook ping secret webhook ") => Hint::Possible,
        "hash" if has(" api app ") => Hint::Possible,
        "hash" if has(" asset build commit content git source ") => Hint::Identifier,
        "id" if has(" session ") => Hint::Name,
        _ if !names_secret => own,
        "id" if has(" key ") && !has(" access private ") => own,
        "id" if has(" secret ") => Hint::Possible,
        "id" | "user" | "account" => Hint::Silent,
        "database" | "db" | "hash" | "login" | "root" | "server" => Hint::Possible,
        _ if has(" for ") => Hint::Possible,
        _ => own,
    })
}

/// Whether a name such as `value` leaves it to the name above it to say what is held.
pub fn is_wrapper(name: &str) -> bool {
    WRAPPERS.has(name)
}

/// Whether a table of this name may well have secrets as its keys.
pub fn lists_secrets(name: &str) -> bool {
    words(name)
        .last()
        .is_some_and(|last| listed(" apikeys codes keys passwords pins sessions tokens ", last))
}

/// Whether some word of a name is one that settings use.
pub fn is_familiar(name: &str) -> bool {
    words(name).iter().any(|word| is_vocabulary(word))
}

fn is_vocabulary(word: &str) -> bool {
    DESCRIPTIVE.has(word)
        || IDENTIFYING.has(word)
        || NAMING.has(word)
        || SECRET.has(word)
        || POSSIBLE.has(word)
        || LOOKUPS.has(word)
        || WRAPPERS.has(word)
        || listed(" access admin api app client service ", word)
}

static SHORT_WORDS: WordSet<128> = WordSet::new(
    "age ai all at aws by cli cpu css cwd dns for gcp git gpu html http https in is jdbc js json \
     ldap llm log max mcp min ms no npm of on per rpc sdk smtp sql ssh ssl tcp tls to ui use web \
     xml",
);
static WITH_DIGITS: WordSet<128> = WordSet::new(
    "2fa a11y argon2 auth0 b2 b2b b2c b64 base64 context7 d1 db2 e2e ec2 ed25519 ga4 gpt4 h2 \
     http2 i18n ipv4 ipv6 k8s l10n log4j md5 mp3 mp4 n8n neo4j o365 oauth1 oauth2 p12 p8 pkcs12 \
     pop3 r2 route53 s3 sha1 sha256 sha512 socks5 sqlite3 utf8 web3 x509",
);

/// Whether a key reads as a name that a programmer chose, and not as a token, password or address.
pub fn is_showable(name: &str) -> bool {
    let is_variable = name.contains('_') && !name.contains(char::is_lowercase);
    let reads = |part: &str| match part.contains(|c: char| c.is_ascii_digit()) {
        true => is_numbered_name(part, is_variable) && !is_number(name),
        false => is_variable && odd_pairs(part) * 3 <= part.len() + 6 || is_words(part),
    };
    (1..=80).contains(&name.len())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-. /:$".contains(c))
        && name.matches(' ').count() <= 1
        && !name[1..].contains('$')
        && issuer_of(name).is_none()
        && name.split(|c: char| !c.is_ascii_alphanumeric()).all(reads)
}

/// Whether letters are one word, or several in `camelCase`.
fn is_words(letters: &str) -> bool {
    let lower = letters.to_ascii_lowercase();
    if segments(letters).nth(1).is_none() {
        let unknown =
            SECRET_ENDINGS.iter().find_map(|end| lower.strip_suffix(end)).unwrap_or(&lower);
        return unknown.len() <= 5
            || odd_pairs(unknown) <= unknown.len().div_ceil(9)
            || is_vocabulary(&lower);
    }
    let is_word = |word: &str| {
        let lower = word.to_ascii_lowercase();
        word.len() >= 4 && odd_pairs(word) <= word.len() / 7
            || SHORT_WORDS.has(word)
            || COMMON.has(word)
            || is_vocabulary(&lower)
    };
    let strange: Vec<&str> = segments(letters).filter(|word| !is_word(word)).collect();
    let is_known = |word: &str| {
        let singular = word.strip_suffix('s').unwrap_or(word);
        is_vocabulary(&word.to_ascii_lowercase())
            || singular.len() > 4 && (COMMON.has(singular) || DESCRIPTIVE.has(singular))
    };
    match strange[..] {
        [] => true,
        // An abbreviation or a product's name, as in `gcpProject`.
        [word] => word.len() <= 8 && segments(letters).any(|word| word.len() > 2 && is_known(word)),
        _ => false,
    }
}

/// Whether a word with digits is like `S3` or `host2`, and unlike `hunter2`.
fn is_numbered_name(word: &str, is_in_variable: bool) -> bool {
    let lower = word.to_ascii_lowercase();
    let stem = lower.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_counted = lower.len() - stem.len() <= 2 && !stem.contains(|c: char| c.is_ascii_digit());
    let is_known = |length: usize| {
        let (known, rest) = lower.split_at(length);
        WITH_DIGITS.has(known) && (rest.is_empty() || is_vocabulary(rest))
    };
    (2..=lower.len().min(8)).any(is_known)
        || is_counted
            && (stem.len() <= 1
                || is_vocabulary(stem) && !SECRET.has(stem)
                || is_in_variable && is_words(stem))
}
