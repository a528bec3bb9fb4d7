//! Writes the twins of JSON, TOML and settings in code, whose text is kept but for its comments.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::broker::stand_in;
use crate::broker::value::Value;
use crate::secrets::formats::{Document, Format, Scalar, strings_and_comments};
use crate::secrets::{Judging, judge_value};

pub fn structured(text: &str, document: &Document, shown: &[String]) -> Option<String> {
    let mut scalars = Vec::new();
    for ((node, scalar), shown) in document.scalars().zip(shown) {
        scalars.push((document.nodes[node].extent.as_ref()?.value.clone(), &scalar.text, shown));
    }
    // TOML's tables need not stand in the order of the tree.
    scalars.sort_by_key(|(range, ..)| range.start);
    // Between the values stand keys and comments, which Terraform's lexer tells apart in both.
    let between = |text| rewrite(text, Format::Hcl, |_| None);
    let (mut twin, mut copied) = (String::new(), 0);
    for (range, real, shown) in scalars {
        twin += &between(&text[copied..range.start])?;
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
    Some(twin + &between(&text[copied..])?)
}

/// PHP, Python and Terraform. A string that is neither a key nor plainly a setting is a secret.
pub fn code(
    text: &str,
    format: Format,
    values: &[Value],
    shown: &FxHashMap<&str, &str>,
) -> Option<String> {
    let keys: FxHashSet<&str> =
        values.iter().flat_map(|it| &it.names).map(String::as_str).collect();
    rewrite(text, format, |Scalar { text, .. }| match shown.get(text.as_str()) {
        Some(shown) if shown == text => None,
        Some(shown) => Some((*shown).to_owned()),
        None if keys.contains(text.as_str()) => None,
        None if judge_value("", text, Judging::DoubtIsSecret).holds_secret() => {
            Some(stand_in::make(b"", text))
        }
        None => None,
    })
}

/// Drops comments, and replaces the strings for which `replacement` gives one.
fn rewrite(
    text: &str,
    format: Format,
    replacement: impl Fn(&Scalar) -> Option<String>,
) -> Option<String> {
    let (mut twin, mut copied) = (String::new(), 0);
    for (range, string) in strings_and_comments(text, format)? {
        twin += &text[copied..range.start];
        match string.as_ref().map(&replacement) {
            // These languages all read a string as JSON writes it.
            Some(Some(new)) => twin += &serde_json::Value::from(new).to_string(),
            Some(None) => twin += &text[range.clone()],
            None => {}
        }
        copied = range.end;
    }
    Some(twin + &text[copied..])
}
