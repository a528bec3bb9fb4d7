//! Git's patterns as regular expressions, in the small dialect that Seatbelt shares with others:
//! groups, `|`, `*`, `?`, plain sets, and a backslash before punctuation.

use std::path::Path;

use crate::host::glob::matches_path;
use crate::policy::Rule;

/// An expression, with no end anchor, for the paths that a rule matches by themselves.
pub fn of_rule(rule: &Rule, base: &Path, ignore_case: bool) -> String {
    let mut regex = "^".to_owned();
    base.to_string_lossy()
        .trim_end_matches('/')
        .chars()
        .for_each(|c| push_literal(&mut regex, c, ignore_case));
    regex += if rule.anchored { "/" } else { "/(.*/)?" };
    regex + &translate(&rule.glob, rule.anchored, ignore_case)
}

/// An expression for a glob that is matched against a relative path.
pub fn of_glob(glob: &str, ignore_case: bool) -> String {
    translate(glob, true, ignore_case)
}

fn translate(glob: &str, is_path: bool, ignore_case: bool) -> String {
    let mut regex = String::new();
    let mut rest = glob;
    while let Some(first) = rest.chars().next() {
        let before = &glob[..glob.len() - rest.len()];
        let starts_part = before.is_empty() || before.ends_with('/');
        let mut length = first.len_utf8();
        match first {
            '*' => {
                length = rest.len() - rest.trim_start_matches('*').len();
                // Git strips a pattern's literal start first, so `a**/b` crosses folders too.
                let crosses = is_path
                    && length > 1
                    && (starts_part || !before.contains(['*', '?', '[', '\\']));
                regex += match &rest[length..] {
                    "" if crosses => ".*",
                    after if crosses && after.starts_with('/') => {
                        length += 1;
                        "(.*/)?"
                    }

                    _ => "[^/]*",
                };
            }
            '?' => regex += "[^/]",
            '[' => {
                length = set_length(rest).unwrap_or(rest.len());
                regex += &of_set(&rest[..length], ignore_case);
            }
            '\\' => match rest[1..].chars().next() {
                Some(escaped) => {
                    length += escaped.len_utf8();
                    push_literal(&mut regex, escaped, ignore_case);
                }
                None => regex += NOTHING,
            },
            literal => push_literal(&mut regex, literal, ignore_case),
        }
        rest = &rest[length..];
    }
    regex
}

/// No path holds this, as git's malformed patterns match none.
const NOTHING: &str = "///";

fn push_literal(regex: &mut String, literal: char, ignore_case: bool) {
    if ignore_case && literal.is_ascii_alphabetic() {
        regex.extend(['[', literal.to_ascii_lowercase(), literal.to_ascii_uppercase(), ']']);
    } else {
        if r"\.+*?()|[]{}^$".contains(literal) {
            regex.push('\\');
        }
        regex.push(literal);
    }
}

/// The length of the `[...]` at the start of a glob, if it is closed.
fn set_length(glob: &str) -> Option<usize> {
    let first = if glob[1..].starts_with(['!', '^']) { 2 } else { 1 };
    let mut at = first;
    loop {
        at += match glob.as_bytes().get(at..)? {
            [] => return None,
            [b']', ..] if at > first => return Some(at + 1),
            [b'\\', ..] => 2,
            [b'[', b':', ..] => {
                glob[at..].find(":]").filter(|&end| end > 1).map_or(1, |end| end + 2)
            }
            _ => 1,
        };
    }
}

/// Dialects differ most inside sets, so the matcher is asked for the members, and they are listed.
fn of_set(set: &str, ignore_case: bool) -> String {
    let has = |byte: u8| matches_path(set.as_bytes(), &[byte], ignore_case);
    let members = || (b' '..=b'~').filter(|&byte| byte != b'/' && has(byte)).map(char::from);
    let mut choices = Vec::new();
    let plain: String = members().filter(char::is_ascii_alphanumeric).collect();
    if !plain.is_empty() {
        choices.push(format!("[{plain}]"));
    }
    for member in members().filter(|member| !member.is_ascii_alphanumeric()) {
        choices.push(String::new());
        choices.last_mut().into_iter().for_each(|choice| push_literal(choice, member, false));
    }
    if (0x80..=0xff).any(has) {
        choices.push("[^ -~]".to_owned());
    }
    if choices.is_empty() { NOTHING.to_owned() } else { format!("({})", choices.join("|")) }
}
