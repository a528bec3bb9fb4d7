//! What a value looks like, whatever its key.

use super::words::{is_number, listed, odd_pairs, segments, words};

/// How well-known issuers start their secret tokens.
const ISSUER_PREFIXES: [&str; 26] = [
    "AGE-SECRET-KEY-",
    "AKIA",
    "ASIA",
    "GOCSPX-",
    "SG.",
    "dop_v1_",
    "gho_",
    "ghp_",
    "ghr_",
    "ghs_",
    "ghu_",
    "github_pat_",
    "glpat-",
    "hf_",
    "hvs.",
    "npm_",
    "pypi-",
    "rk_live_",
    "sb_secret_",
    "shpat_",
    "sk-",
    "sk_",
    "whsec_",
    "xapp-",
    "xoxb-",
    "xoxp-",
];
const PUBLIC_PREFIXES: [&str; 9] = [
    "age1",
    "arn:",
    "ecdsa-sha2-",
    "pk_live_",
    "pk_test_",
    "price_",
    "sb_publishable_",
    "sha256:",
    "ssh-",
];

/// Defaults, switches and the words of placeholders. A value made of these alone is no secret.
const COMMONPLACE: &str = " a access add admin an anonymous api app auth auto bar basic bcrypt be bearer change changeit \
    changeme client config database db debug default demo dev development disabled docker dummy elastic empty \
    enabled enter env example fake false fill fixme foo goes guest here id in info insert is it jwt key keys local \
    localhost main mariadb me minio minioadmin mock mongo mongodb my mysql name nil no none not null off on optional \
    oracle pass passwd password placeholder please postgres postgresql private prod production public put rabbitmq read \
    redacted redis refresh replace required root sa sample secret server service set some staging string tbd test \
    testing the this to todo token true undefined unset user username value with write yes your ";

/// What libraries' own examples use, and so is public.
const TUTORIAL_SECRETS: &str = " keyboard_cat shhhhh shhhhhh your-256-bit-secret ";

pub fn has_issuer_prefix(value: &str) -> bool {
    let is_token = |rest: &str| rest.len() >= 16 && !is_wordlike(rest) && !is_placeholder(rest);
    ISSUER_PREFIXES.iter().filter_map(|prefix| value.strip_prefix(prefix)).any(is_token)
}

/// Keys and identifiers that are made to be published.
pub fn is_public(value: &str) -> bool {
    PUBLIC_PREFIXES.iter().any(|prefix| value.starts_with(prefix))
        || value.ends_with(".apps.googleusercontent.com")
}

/// Whether some stretch of a value was drawn by a generator, and not written by a person.
pub fn looks_random(value: &str) -> bool {
    value.len() >= 12 && (is_uuid(value) || value.split(is_separator).any(is_random_run))
}

/// Generators use the other punctuation too, so it counts against being words.
fn is_separator(character: char) -> bool {
    !character.is_ascii_alphanumeric() && !"+!#$%&*^?~".contains(character)
}

/// Whether a value with no telling name is a generated token, and no code, location or pinned commit.
pub fn is_token(value: &str) -> bool {
    let is_pinned = value
        .rsplit_once('@')
        .is_some_and(|(_, version)| is_hex(version) || version.starts_with("sha"));
    // A password generator's brackets are rarely in pairs.
    let is_code = ["()", "[]", "{}", "<>"]
        .iter()
        .any(|pair| pair.chars().all(|bracket| value.contains(bracket)))
        || value.matches('`').count() > 1;
    let generated: usize =
        value.split(is_separator).filter(|run| is_random_run(run)).map(str::len).sum();
    // `riscv64gc-unknown-linux-gnu` is a name with one odd part.
    (generated >= 16 || generated * 2 > value.len() && value.len() >= 12 || is_uuid(value))
        && !is_location(value)
        && !is_pinned
        && !(is_code && odd_pairs(value) * 10 < value.len() * 7)
}

fn is_random_run(run: &str) -> bool {
    if run.len() < 8 {
        return false;
    }
    let odd = odd_pairs(run);
    // Letters of one case are odd less often, and so are `a` to `f`.
    let is_one_case = !run.contains(char::is_lowercase) || !run.contains(char::is_uppercase);
    let least_percent = match run.len() {
        24.. if is_hex(run) => 10,
        20.. if is_one_case => 28,
        20.. => 33,
        _ if is_one_case && run.bytes().all(|byte| byte.is_ascii_alphabetic()) => 55,
        _ => 40,
    };

    odd * 100 >= run.len() * least_percent && variety(run.as_bytes()) >= 6
}

/// About how many different bytes there are.
pub fn variety(bytes: &[u8]) -> u32 {
    bytes.iter().fold(0u128, |seen, byte| seen | 1 << (byte % 128)).count_ones()
}

/// Whether a value is shaped like a record's or a commit's identifier.
pub fn is_identifier(value: &str) -> bool {
    is_uuid(value) || value.len() == 40 && is_hex(value)
}

fn is_uuid(value: &str) -> bool {
    value.len() == 36
        && value.split('-').map(str::len).eq([8, 4, 4, 4, 12])
        && value.split('-').all(is_hex)
}

fn is_hex(value: &str) -> bool {
    value.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Whether a value is words and separators alone, as `created_at` and `X-Api-Key` are.
pub fn is_wordlike(value: &str) -> bool {
    value.chars().all(|c| c.is_alphabetic() || "-_./: ,".contains(c))
        && segments(value)
            .all(|word| word.len() <= 5 || word.len() <= 20 && odd_pairs(word) * 4 <= word.len())
        && !looks_random(value)
}

/// Whether a value stands in for a secret: `changeme`, `<token>`, `${TOKEN}`, `xxxx`.
pub fn is_placeholder(value: &str) -> bool {
    let is_wrapped = [("<", ">"), ("${", "}"), ("$(", ")"), ("{{", "}}"), ("%(", ")s"), ("[", "]")]
        .iter()
        .any(|(open, close)| value.starts_with(open) && value.ends_with(close));
    let is_variable = |name: &str| name.chars().all(|c| c.is_ascii_uppercase() || c == '_');
    let is_filler = |word: &str| word.bytes().all(|byte| byte == b'x');
    if value.chars().all(|c| value.starts_with(c))
        || value.strip_prefix('$').is_some_and(is_variable)
        || listed(TUTORIAL_SECRETS, &value.replace(' ', "_"))
    {
        return true;
    }
    if is_wrapped {
        let is_name = |c: char| c.is_ascii_alphabetic() || " _-.:".contains(c);
        return !looks_random(value)
            && (!value.starts_with('[') || value.trim_matches(['[', ']']).chars().all(is_name));
    }
    if value.len() > 64 || !value.chars().all(|c| c.is_ascii_alphabetic() || "-_. ".contains(c)) {
        return listed(" 1234 12345 123456 ", value);
    }
    let words = words(value);
    listed(COMMONPLACE, &value.to_ascii_lowercase())
        || words.iter().all(|word| listed(COMMONPLACE, word) || is_filler(word))
        || words.len() > 2
            && (words[0] == "your" || words.last().is_some_and(|last| last == "here"))
}

/// Whether a value says where something is: a path, a host or a mail address.
pub fn is_location(value: &str) -> bool {
    let is_rooted = ["/", "./", "../", "~/"].iter().any(|root| value.starts_with(root))
        || value.get(1..3) == Some(":\\");
    let host =
        value.rsplit_once(':').filter(|(_, port)| is_number(port)).map_or(value, |(host, _)| host);
    let is_dotted = host.rsplit_once('.').is_some_and(|(_, ending)| {
        let is_ending =
            (2..=8).contains(&ending.len()) && ending.bytes().all(|byte| byte.is_ascii_lowercase());
        is_ending
            && host
                .chars()
                .all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || "-_./@".contains(c))
    });
    // One base64 key in 64 starts with a slash.
    is_dotted || is_rooted && (value.contains(['.', '-', '_']) || !looks_random(value))
}

/// Whether a value is a file's path or name.
pub fn is_file(value: &str) -> bool {
    let ending = value.rsplit_once('.').map_or("", |(_, ending)| ending);
    value.contains(['/', '\\']) && is_location(value)
        || listed(" crt enc jks json key p12 p8 pem pfx txt yaml yml ", ending)
}

/// Whether a value is a version or a range of them, as the package named `cookie` has.
pub fn is_version(value: &str) -> bool {
    let bare = value.trim_start_matches(['^', '~', '>', '<', '=', 'v', ' ']);
    let core = bare.split(['-', '+', ' ', ',']).next().unwrap_or_default();
    let is_part = |part: &str| is_number(part) && part.len() <= 3 || part == "x" || part == "*";
    let least_dots = if bare.len() < value.len() { 1 } else { 2 };
    core.matches('.').count() >= least_dots && core.split('.').all(is_part) && !looks_random(value)
}

/// Whether a value is a number, version, date, address or duration.
pub fn is_quantity(value: &str) -> bool {
    let digits =
        value.trim_start_matches(['v', '-']).trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let unit = value.rsplit(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default();
    digits.starts_with(|c: char| c.is_ascii_digit())
        && digits.chars().all(|c| c.is_ascii_digit() || ".:-+T /".contains(c))
        && (unit.is_empty() || listed(" d gb h kb m mb min ms s z ", &unit.to_ascii_lowercase()))
}

/// The stretches of `text` that a token could be.
pub fn tokens(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && !"-_+/.~".contains(c))
        .map(|token| token.trim_matches('.'))
        .filter(|token| token.len() >= 16)
}
