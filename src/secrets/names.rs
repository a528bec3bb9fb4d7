//! What a key's name says about its value, and whether the name itself may be shown.

use super::looks;
use super::words::{is_number, listed, odd_pairs, segments, words};

/// What a name says, from the least secret to the most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hint {
    /// A host, path, identifier or the like, or something declared public.
    Ordinary,
    /// Nothing: the value's shape decides.
    Silent,
    /// `key` or `auth`, which also name things that are not secret.
    Possible,
    Secret,
}

const SECRET: &str = " apikey credential credentials creds mnemonic otp pass passcode passphrase passwd password \
    passwords pat pepper phrase pin psk pw pwd salt secret secrets token tokens totp ";
/// For names written without separators, such as `PGPASSWORD`.
const SECRET_ENDINGS: [&str; 9] = [
    "password",
    "passwd",
    "secret",
    "token",
    "apikey",
    "secretkey",
    "accesskey",
    "privatekey",
    "dbpass",
];
const POSSIBLE: &str = " auth authorization bearer cookie dsn hmac jwt key keys nonce private \
    seed session signature sig sk webhook ";
/// Words after which `key` means something to look up by.
const LOOKUPS: &str = " cache column composite config cookie dedup feature field flag foreign hash header hot id \
    idempotency index label lock lookup map name object partition primary project queue range redis routing row s \
    shard shortcut sort state tag topology translation unique ";
const PUBLIC: &str = " pub pubkey public publishable site sitekey ";
/// Last words that say how a value is stored, and not what it is.
const WRAPPERS: &str = " b base current data default dev development encoded hex live local new old plain \
    previous prod production raw staging str string test v val value values ";
const DESCRIPTIVE: &str = " account addr address agent alg algorithm alias arn aud audience author backend branch bucket \
    build ca cert certificate channel checksum class cluster color command commit count created database date \
    days db description digest dir directory domain driver email enabled endpoint env environment etag expiration \
    expires expiry field file filename fingerprint folder format from group hash hasher header host hostname hosts hours \
    id identifier ids image index instance integrity interval ip issuer kid kind label length level lifetime limit \
    locale location login machine mechanism message method minutes mode model ms name names namespace org organization \
    origin origins owner param path policy port prefix profile project provider queue realm ref region release \
    repo repository required revision role root rounds schema scheme scope scopes seconds sender server sha sid \
    size slug source status store strategy subject subscription suffix table tag team tenant thumbprint time timeout timezone \
    title topic ttl type uid uri url urls user username uuid version workspace zone ";
/// Descriptive words that leave a secret a secret, as in `secret_id` and `PASSWORD_ROOT`.
const QUALIFIERS: &str = " account database db hash id login root server user ";

/// Judges one name, such as `DB_PASSWORD` or `clientId`.
pub fn hint(name: &str) -> Hint {
    let mut words = words(name);
    while words.len() > 1 && words.last().is_some_and(|last| listed(WRAPPERS, last)) {
        words.pop();
    }
    let Some(last) = words.last() else { return Hint::Silent };
    let has = |list| words.iter().any(|word| listed(list, word));
    let is_secret = |word: &String| {
        listed(SECRET, word) || SECRET_ENDINGS.iter().any(|end| word.ends_with(end))
    };
    let is_secret_key =
        |pair: &[String]| listed(" key keys ", &pair[1]) && !listed(LOOKUPS, &pair[0]);
    let names_secret =
        words.iter().any(is_secret) || words.windows(2).any(is_secret_key) || name == "KEY";
    // A limit on a language model's tokens, or on a password's age.
    let is_limit = listed(" max min num ", &words[0]);
    let is_declared_public =
        words.iter().any(|word| listed(PUBLIC, word) && (word != "site" || last == "key"));
    if is_limit || is_declared_public && !has(" password private secret ") {
        Hint::Ordinary
    } else if listed(DESCRIPTIVE, last) {
        match (names_secret && (listed(QUALIFIERS, last) || has(" for ")), last.as_str()) {
            (_, "url" | "uri") if has(" hook secret webhook ") => Hint::Possible,
            (true, "id") if has(" key ") && !has(" access private ") => Hint::Ordinary,
            (true, "id" | "user" | "account") => Hint::Silent,
            (true, _) => Hint::Possible,
            (false, _) => Hint::Ordinary,
        }
    } else if names_secret
        && (is_secret(last) || last.starts_with("key") || has(" password passwd "))
    {
        Hint::Secret
    } else if names_secret || has(POSSIBLE) || last.ends_with("key") {
        Hint::Possible
    } else {
        Hint::Silent
    }
}

/// Whether a name such as `value` leaves it to the name above it to say what is held.
pub fn is_wrapper(name: &str) -> bool {
    name.len() < 16 && listed(WRAPPERS, &name.to_ascii_lowercase())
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
    [DESCRIPTIVE, SECRET, POSSIBLE, LOOKUPS, WRAPPERS, " access admin api app client service "]
        .iter()
        .any(|list| listed(list, word))
}

const SHORT_WORDS: &str = " age ai all at aws by for http https in is log max min ms no of on per smtp sql ssl tls to use web ";
const WITH_DIGITS: &str = " 2fa a11y argon2 auth0 b2 b2b b2c b64 base64 d1 db2 e2e ec2 ed25519 ga4 gpt4 h2 http2 \
    i18n ipv4 ipv6 k8s l10n log4j md5 mp3 mp4 neo4j o365 oauth1 oauth2 p12 p8 pkcs12 pop3 r2 route53 s3 sha1 \
    sha256 sha512 socks5 sqlite3 utf8 web3 x509 ";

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
        && !looks::has_issuer_prefix(name)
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
            || listed(SHORT_WORDS, &lower)
            || is_vocabulary(&lower)
    };
    let strange: Vec<&str> = segments(letters).filter(|word| !is_word(word)).collect();
    match strange[..] {
        [] => true,
        // An abbreviation or a product's name, as in `gcpProject`.
        [word] => {
            word.len() <= 8
                && segments(letters)
                    .any(|word| word.len() > 2 && is_vocabulary(&word.to_ascii_lowercase()))
        }
        _ => false,
    }
}

/// Whether a word with digits is like `S3` or `host2`, and unlike `hunter2`.
fn is_numbered_name(word: &str, is_in_variable: bool) -> bool {
    let lower = word.to_ascii_lowercase();
    let stem = lower.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_counted = lower.len() - stem.len() <= 2 && !stem.contains(|c: char| c.is_ascii_digit());
    let is_known = |known| {
        lower.strip_prefix(known).is_some_and(|rest| rest.is_empty() || is_vocabulary(rest))
    };
    WITH_DIGITS.split_whitespace().any(is_known)
        || is_counted
            && (stem.is_empty()
                || is_vocabulary(stem) && !listed(SECRET, stem)
                || is_in_variable && is_words(stem))
}
