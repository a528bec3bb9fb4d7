//! Writes the twins of JSON, TOML and settings in code, whose text is kept but for its comments.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::broker::stand_in;
use crate::broker::value::Value;
use crate::secrets::formats::{Document, Format};
use crate::secrets::{Judging, judge_value};

const LINE_COMMENT: (&str, &str) = ("//", "\n");
const BLOCK_COMMENT: (&str, &str) = ("/*", "*/");
const HASH_COMMENT: (&str, &str) = ("#", "\n");
const QUOTES: [&str; 4] = ["\"\"\"", "'''", "\"", "'"];

type Comments = &'static [(&'static str, &'static str)];

pub fn structured(text: &str, document: &Document, shown: &[String]) -> Option<String> {
    let comments: Comments = match document.format {
        Format::Toml => &[HASH_COMMENT],
        _ => &[LINE_COMMENT, BLOCK_COMMENT],
    };
    let mut scalars = Vec::new();
    for ((node, scalar), shown) in document.scalars().zip(shown) {
        scalars.push((document.nodes[node].extent.as_ref()?.value.clone(), &scalar.text, shown));
    }
    // TOML's tables need not stand in the order of the tree.
    scalars.sort_by_key(|(range, ..)| range.start);
    let (mut twin, mut copied) = (String::new(), 0);
    for (range, real, shown) in scalars {
        twin += &rewrite(&text[copied..range.start], comments, |key| key.to_owned())?;
        let written = &text[range.clone()];
        if shown == real {
            twin += written;
        } else if written == real && shown.bytes().all(|byte| byte.is_ascii_digit()) {
            twin += shown;
        } else {
            twin += &serde_json::Value::from(shown.as_str()).to_string();
        }
        copied = range.end;
    }
    Some(twin + &rewrite(&text[copied..], comments, |key| key.to_owned())?)
}

/// PHP, Python and Terraform. A string that is neither a key nor plainly a setting is a secret.
pub fn code(
    path: &Path,
    text: &str,
    values: &[Value],
    shown: &FxHashMap<&str, &str>,
) -> Option<String> {
    let comments: Comments = match path.extension()?.to_str()? {
        "py" => &[HASH_COMMENT],
        // A heredoc's text is in no quotes.
        "php" | "tfvars" if !text.contains("<<") => &[HASH_COMMENT, LINE_COMMENT, BLOCK_COMMENT],
        _ => return None,
    };
    let keys: FxHashSet<&str> =
        values.iter().flat_map(|it| &it.names).map(String::as_str).collect();
    rewrite(text, comments, |string| match shown.get(string) {
        Some(shown) => (*shown).to_owned(),
        None if keys.contains(string) => string.to_owned(),
        None if judge_value("", string, Judging::DoubtIsSecret).holds_secret() => {
            stand_in::make(b"", string)
        }
        None => string.to_owned(),
    })
}

/// Drops comments, and passes what each pair of quotes holds through `string`. None if a quote or
/// a comment is not closed.
fn rewrite(text: &str, comments: Comments, string: impl Fn(&str) -> String) -> Option<String> {
    let (mut twin, mut rest) = (String::new(), text);
    while let Some(next) = rest.chars().next() {
        if let Some((start, end)) = comments.iter().find(|(start, _)| rest.starts_with(start)) {
            rest = match *end {
                "\n" => rest.find(end).map_or("", |at| &rest[at..]),
                _ => rest[start.len()..].split_once(end)?.1,
            };
        } else if let Some(quote) = QUOTES.into_iter().find(|quote| rest.starts_with(quote)) {
            let inside = &rest[quote.len()..];
            let is_escaped = |at: usize| {
                inside[..at].bytes().rev().take_while(|byte| *byte == b'\\').count() % 2 == 1
            };
            let (end, _) = inside.match_indices(quote).find(|(at, _)| !is_escaped(*at))?;
            twin += &format!("{quote}{}{quote}", string(&inside[..end]));
            rest = &inside[end + quote.len()..];
        } else {
            twin.push(next);
            rest = &rest[next.len_utf8()..];
        }
    }
    Some(twin)
}
