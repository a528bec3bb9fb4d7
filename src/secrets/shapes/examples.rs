//! Tells a real credential from what documentation and tests put in its place.

use crate::secrets::alphabet::{ALNUM, HEX};
use crate::secrets::looks;
use crate::secrets::words::odd_pairs;

/// Pieces of the credentials that issuers' own manuals and emulators use.
const PUBLISHED: [&str; 10] = [
    "16C7e42F292c6912", // GitHub
    "4eC39HqLyjWDarjt", // Stripe
    "BQokikJOvBiI2HlW", // Stripe
    "AAHdqTcvCH1vGWJx", // Telegram
    "C2y6yDjf5/R+ob0N", // The Cosmos DB emulator
    "Eby8vdM02xNOcqFl", // Azurite
    "QWxhZGRpbjpvcGVu", // RFC 7617
    "mF_9.B5f-4.1JqM",  // RFC 6750
    "SflKxwRJSMeKKF2Q", // jwt.io
    "TJVA95OrM7E2cBab", // jwt.io
];

/// Whether the part of a token after its prefix came from a generator, and from no manual.
pub fn is_real_token(body: &[u8]) -> bool {
    let Ok(text) = str::from_utf8(body) else { return false };
    // Counting and repeating, as in `abc123` and `xxxx`, is how people make up tokens.
    let is_fresh = |pair: &&[u8]| pair[1].wrapping_sub(pair[0]) > 1;
    let fresh = body.windows(2).filter(is_fresh).count();
    let is_made_up = fresh < 32 && fresh * 100 < body.len() * 55 || looks::variety(body) < 7;
    !is_made_up
        && !is_words(text)
        && !looks::is_wordlike(text)
        && !["EXAMPLE", "example", "Example", "REDACTED", "redacted", "xxxxxx", "XXXXXX"]
            .iter()
            .chain(&PUBLISHED)
            .any(|mark| text.contains(mark))
}

fn is_words(text: &str) -> bool {
    let runs = || text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|run| run.len() > 1);
    let is_hex = |run: &str| HEX.leading(run.as_bytes()) == run.len();
    let pairs: usize = runs().map(|run| run.len() - 1).sum();
    let odd: usize = runs().map(odd_pairs).sum();
    // Numbers beside a generated stretch, as in Slack's tokens, have no odd pairs.
    let is_generated = |run: &str| run.len() >= 20 && odd_pairs(run) * 3 >= run.len();
    odd * 4 < pairs && !runs().any(is_generated) && !runs().any(|run| run.len() >= 8 && is_hex(run))
}

/// Whether what stands in a password's place is one. `is_remote` says that it is for a real
/// host, where even a plain word counts.
pub fn is_real_password(password: &[u8], is_remote: bool) -> bool {
    let Ok(text) = str::from_utf8(password) else { return false };
    let is_plain =
        looks::is_wordlike(text) || text.len() < 8 && ALNUM.leading(password) == text.len();
    text.len() >= 6
        && !is_template(text)
        && !looks::is_path(text)
        && !looks::is_placeholder(text)
        && !looks::is_stock_password(text)
        && !PUBLISHED.iter().any(|mark| text.contains(mark))
        && (!is_plain || is_remote && !text.contains(['_', '.']))
}

/// Whether code or a format string has a value put in here, or someone has blotted one out.
fn is_template(text: &str) -> bool {
    let is_name =
        |name: &str| looks::is_wordlike(name.trim_end_matches(|c: char| c.is_ascii_digit()));
    let is_enclosed = ["{}", "<>", "[]", "()"].iter().any(|pair| {
        let (open, close) = pair.split_at(1);
        let inside = text.split_once(open).and_then(|(_, rest)| rest.split_once(close));
        inside.is_some_and(|(inside, _)| inside.len() > 2 && is_name(inside))
    });
    is_enclosed
        || text
            .strip_prefix(['$', '%', '@', ':'])
            .is_some_and(|rest| is_name(rest.trim_end_matches('%')))
        || [
            "${",
            "{{",
            "#{",
            "$(",
            "%(",
            "{}",
            "()",
            "***",
            "...",
            "[readignore:",
            "[^",
            ".*",
            "\\",
        ]
        .iter()
        .any(|mark| text.contains(mark))
}
