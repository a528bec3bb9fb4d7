//! What a value looks like, whatever its key.

use std::ops::Range;

use super::alphabet::{DOT, TILDE, UNPADDED64};
use super::formats::syntax::range_in;
use super::issuers::{Attempt, issuer_of, token_at};
use super::vocabulary::{COMMON, COMMONPLACE, STOCK};
use super::words::{is_number, listed, odd_pairs, segments};

/// How keys and identifiers start that are made to be published.
const PUBLIC_PREFIXES: [&str; 12] = [
    "acct_1",
    "arn:",
    "ecdsa-sha2-",
    "phc_",
    "pk.eyJ",
    "pk_live_",
    "pk_test_",
    "price_1",
    "sb_publishable_",
    "sha256:",
    "ssh-ed25519 ",
    "ssh-rsa ",
];

/// What libraries' own examples use, and so is public.
const TUTORIAL_SECRETS: [&str; 4] = ["keyboard cat", "shhhhh", "shhhhhh", "your-256-bit-secret"];

/// Whether a value has an issuer's shape, or the prefix that many give their secret keys.
pub fn is_issued(value: &str) -> bool {
    let is_generated = |rest: &str| looks_random(rest) && !is_placeholder(rest);
    match issuer_of(value) {
        Some(issued) => {
            variety(&value.as_bytes()[issued.prefix.len()..]) > 5
                && !is_wordlike(value)
                && !value.contains("EXAMPLE")
        }
        None => {
            ["sk-", "sk_"].iter().filter_map(|prefix| value.strip_prefix(prefix)).any(is_generated)
        }
    }
}

/// Keys and identifiers that are made to be published.
pub fn is_public(value: &str) -> bool {
    // As in `subnet-0a1b2c3d4e5f67890`.
    let is_resource = value.split_once('-').is_some_and(|(kind, number)| {
        matches!(number.len(), 8 | 17)
            && is_hex(number)
            && listed(
                " acl ami eipalloc eni fs i igw lt nat rtb sg sgr snap subnet vol vpc vpce ",
                kind,
            )
    });
    is_resource
        || PUBLIC_PREFIXES.iter().any(|prefix| value.starts_with(prefix))
        || value.starts_with("age1") && value.len() == 62
        || value.ends_with(".apps.googleusercontent.com")
}

/// The stretch of a value that is neither an issuer's prefix nor words around it.
pub fn generated_part(value: &str) -> Range<usize> {
    let shared = match token_at(value.as_bytes(), true) {
        // Stripe's secret and publishable keys both go on with the account's id.
        Attempt::Token { issued, .. } if issued.name == "Stripe" && value.len() > 100 => {
            issued.prefix.len() + 17
        }
        Attempt::Token { issued, .. } => return issued.prefix.len()..value.len(),
        _ if is_uuid(value) => return 0..value.len(),
        _ => 0,
    };
    let runs = value[shared..]
        .split(is_separator)
        .filter(|run| !is_plain_run(run) || is_number(run) && run.len() > 8);
    let mut ranges = runs.map(|run| range_in(value, run));
    let Some(first) = ranges.next() else { return 0..0 };
    first.start..ranges.next_back().map_or(first.end, |last| last.end)
}

/// Whether a value is made of words, numbers and short names such as `utf8mb4`, or says where
/// something is. A password that a person chose, such as `Summer2024!`, is not.
pub fn is_plainly_setting(value: &str) -> bool {
    let is_colour =
        value.strip_prefix('#').is_some_and(|digits| digits.len() <= 8 && is_hex(digits));
    let is_long_number = |segment: &str| segment.len() >= 3 && is_number(segment);
    let ends_in_year = || {
        let stem = value.trim_end_matches(|c: char| c.is_ascii_digit());
        let word = stem.strip_suffix(['-', '_', '.', '@']).unwrap_or_default();
        value.len() - stem.len() >= 2
            && word.len() >= 5
            && segments(word).count() == 1
            && word.starts_with(char::is_uppercase)
            && word.ends_with(char::is_lowercase)
    };
    value.len() < 6
        || is_quantity(value) && !(is_number(value) && value.len() >= 12)
        || is_colour
        || is_location(value)
        || is_version(value)
        || has_plain_runs(value) && !is_number(value) && !ends_in_year() && !is_serial(value)
        || is_pinned(value)
        || is_code(value) && !looks_random(value) && !segments(value).any(is_long_number)
        || value.starts_with('%') && has_plain_runs(&value.replace('%', " "))
}

/// Whether a value is like a licence's `K7QM-2XRD-9WPL-4TZB`.
fn is_serial(value: &str) -> bool {
    let width = value.find('-').unwrap_or(0);
    (4..=6).contains(&width)
        && value.split('-').count() >= 4
        && value.split('-').all(|group| group.len() == width && !group.contains(char::is_lowercase))
}

fn has_plain_runs(value: &str) -> bool {
    !is_uuid(value)
        && value
            .split(|c: char| c.is_whitespace() || "-_./\\:,;=@|+*'\"".contains(c))
            .all(is_plain_run)
}

fn is_plain_run(run: &str) -> bool {
    let is_word =
        |word: &str| word.len() <= 5 || word.len() <= 24 && odd_pairs(word) * 3 <= word.len();
    if !run.is_ascii() {
        return run.chars().all(|c| c.is_ascii_alphabetic() || !c.is_ascii());
    }
    if !run.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return false;
    }
    let (count, stem) = (segments(run).count(), run.trim_end_matches(|c: char| c.is_ascii_digit()));
    let are_words = |text: &str| {
        text.bytes().all(|byte| byte.is_ascii_alphabetic())
            && segments(text).all(is_word)
            // Generated letters fall into many short pieces.
            && (text.len() <= 6 || segments(text).count() * 3 <= text.len() && !is_random_run(text))
    };
    let is_versioned = run.len() - stem.len() <= 2
        && (stem.strip_suffix(['V', 'v']).is_some_and(are_words)
            || stem.starts_with(char::is_lowercase) && (COMMON.has(stem) || COMMONPLACE.has(stem)));
    let is_short_name = run.len() <= 9
        && count <= if run.len() < 8 { 4 } else { 3 }
        && segments(run).all(|part| part.len() <= 5)
        && !(run.len() >= 8 && run.starts_with(char::is_uppercase) && count <= 2);
    stem.is_empty() || are_words(run) || is_versioned || is_short_name
}

/// Whether a value is a wallet's recovery phrase, or an app password in four groups of four.
pub fn is_secret_phrase(value: &str) -> bool {
    let (words, count) = (value.split(' '), value.split(' ').count());
    let fits = |word: &str| (3..=8).contains(&word.len());
    value.bytes().all(|byte| byte == b' ' || byte.is_ascii_lowercase())
        && (matches!(count, 12 | 15 | 18 | 21 | 24) && words.clone().all(fits)
            || count == 4
                && words.clone().all(|word| word.len() == 4)
                && words.map(odd_pairs).sum::<usize>() >= 3)
}

/// Whether some stretch of a value was drawn by a generator, and not written by a person.
pub fn looks_random(value: &str) -> bool {
    value.len() >= 12 && (is_uuid(value) || value.split(is_separator).any(is_random_run))
}

/// Generators use the other punctuation too, so it counts against being words.
fn is_separator(character: char) -> bool {
    !character.is_ascii_alphanumeric() && !"+!#$%&*^?~".contains(character)
}

/// Whether a value is a generated token, and no code, location or pinned commit.
pub fn is_token(value: &str) -> bool {
    let generated: usize =
        value.split(is_separator).filter(|run| is_random_run(run)).map(str::len).sum();
    // `riscv64gc-unknown-linux-gnu` is a name with one odd part.
    (generated >= 16 || generated * 2 > value.len() && value.len() >= 12 || is_uuid(value))
        && !is_location(value)
        && !is_pinned(value)
        && !(is_code(value) && odd_pairs(value) * 10 < value.len() * 7)
}

fn is_pinned(value: &str) -> bool {
    let is_commit = |version: &str| version.len() == 40 && is_hex(version);
    value
        .rsplit_once('@')
        .is_some_and(|(_, version)| is_commit(version) || version.starts_with("sha256:"))
}

/// A password generator's brackets are rarely in pairs.
fn is_code(value: &str) -> bool {
    let is_paired = |[open, close]: &[char; 2]| {
        value.split_once(*open).is_some_and(|(_, rest)| rest.contains(*close))
    };
    [['(', ')'], ['[', ']'], ['{', '}'], ['<', '>']].iter().any(is_paired)
        || value.matches('`').count() > 1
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
    let is_wrapped = [
        ("<", ">"),
        ("${", "}"),
        ("$(", ")"),
        ("{{", "}}"),
        ("%(", ")s"),
        ("%env(", ")%"),
        ("[", "]"),
    ]
    .iter()
    .any(|(open, close)| value.starts_with(open) && value.ends_with(close));
    let is_variable = |name: &str| name.chars().all(|c| c.is_ascii_uppercase() || c == '_');
    let is_filler = |word: &str| word.bytes().all(|byte| byte == b'x' || byte == b'X');
    if value.chars().all(|c| value.starts_with(c))
        || value.strip_prefix('$').is_some_and(is_variable)
        || TUTORIAL_SECRETS.contains(&value)
        || ["op://", "vault://", "[readignore:"].iter().any(|start| value.starts_with(start))
    {
        return true;
    }
    if is_wrapped {
        let is_name = |c: char| c.is_ascii_alphabetic() || " _-.:".contains(c);
        return !looks_random(value)
            && (!value.starts_with('[') || value.trim_matches(['[', ']']).chars().all(is_name));
    }
    let value = value.strip_prefix('!').and_then(|rest| rest.strip_suffix('!')).unwrap_or(value);
    let is_name_part = |byte: u8| byte.is_ascii_alphabetic() || b"-_. ".contains(&byte);
    if value.len() > 64 || !value.bytes().all(is_name_part) {
        // SQL Server wants punctuation, so its manual has `yourStrong(!)Password`.
        return matches!(value, "1234" | "12345" | "123456") || value.ends_with("(!)Password");
    }
    let is_marked = ["test_", "test-", "dummy", "fake_", "fake-", "mock_", "mock-"]
        .iter()
        .any(|mark| value.starts_with(mark));
    if is_marked && is_wordlike(value) {
        return true;
    }
    let is_commonplace = |word: &str| COMMONPLACE.has(word);
    let is_edge =
        |word: Option<&str>, own: &str| word.is_some_and(|word| word.eq_ignore_ascii_case(own));
    let filler = segments(value).filter(|word| word.len() >= 8 && is_filler(word)).count();
    filler > 0
        || segments(value).all(|word| is_filler(word) || is_joined(word, &is_commonplace))
        || segments(value).count() > 2
            && (segments(value).take(2).any(|word| is_edge(Some(word), "your"))
                || is_edge(segments(value).last(), "here"))
}

/// Whether ASCII letters are one listed word, or several with nothing between.
fn is_joined(letters: &str, is_listed: &dyn Fn(&str) -> bool) -> bool {
    // Bit `n` says that the first `n` letters are whole words.
    let mut ends = 1u128;
    for start in 0..letters.len().min(64) {
        if ends >> start & 1 == 1 {
            for end in start + 2..=letters.len().min(start + 12) {
                ends |= u128::from(is_listed(&letters[start..end])) << end;
            }
        }
    }
    letters.len() <= 64 && ends >> letters.len() & 1 == 1 || is_listed(letters)
}

/// Whether a password is one that manuals and tests use: `hunter2`, `P@ssw0rd!`, `top-s3cret`.
pub fn is_stock_password(value: &str) -> bool {
    let is_stock = |word: &str| COMMONPLACE.has(word) || STOCK.has(word);
    let stem = value.replace("%40", "@");
    let stem = stem.trim_end_matches(|c: char| !c.is_ascii_alphabetic());
    let is_made_of_stock = |text: &str| {
        segments(text).all(|word| word.len() <= 4 && is_number(word) || is_joined(word, &is_stock))
    };
    let as_letter = |character| match character {
        '0' => 'o',
        '3' => 'e',
        '4' | '@' => 'a',
        '5' | '$' => 's',
        other => other,
    };
    let is_counting = "1234567890".starts_with(value);
    is_counting
        || value.len() - stem.len().min(value.len()) <= 6
            && !stem.is_empty()
            && stem.is_ascii()
            && (is_made_of_stock(stem)
                || is_made_of_stock(&stem.chars().map(as_letter).collect::<String>()))
}

/// Whether a value says where something is: a path, a host or a mail address.
pub fn is_location(value: &str) -> bool {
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
    is_dotted || is_path(value)
}

/// The folders that absolute paths start with.
const ROOTS: &str = " app applications bin data dev etc home lib library media mnt nix opt \
    private proc root run sbin snap srv system tmp users usr var volumes workspace workspaces ";

/// A password or a base64 key may start with a slash too.
pub fn is_path(value: &str) -> bool {
    let is_marked = ["./", "../", "~/", "$HOME/"].iter().any(|root| value.starts_with(root))
        || matches!(value.as_bytes(), [drive, b':', b'\\', ..] if drive.is_ascii_uppercase());
    is_marked
        || value.strip_prefix('/').and_then(|rest| rest.split_once('/')).is_some_and(|(root, _)| {
            listed(ROOTS, &root.to_ascii_lowercase()) || has_plain_runs(value)
        })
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

pub const LEAST_TOKEN_BYTES: usize = 16;

/// The stretches of `text` that a token could be.
pub fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let runs = text.as_bytes().split(|byte| !UNPADDED64.and(DOT).and(TILDE).has(*byte));
    runs.filter(|run| run.len() >= LEAST_TOKEN_BYTES)
        .filter_map(|run| Some(str::from_utf8(run).ok()?.trim_matches('.')))
        .filter(|token| token.len() >= LEAST_TOKEN_BYTES)
}
