//! Shell patterns, matched against text and expanded against the real tree.
//!
//! In a pattern, whatever was quoted has a backslash in front of it.

use std::path::Path;

use super::error::{Error, MOST_WORDS, Result};
use super::state::GlobOptions;
use super::system::{FileKind, Folders};
use crate::host::glob::{brace_list, matches_text};
use crate::host::paths::native;
use crate::host::unicode::composed;

/// Appends text so that it matches only itself. Text that is `expanded` still globs.
pub fn push_literal(pattern: &mut String, text: &str, is_quoted: bool) {
    let special: &[char] = if is_quoted {
        &['\\', '{', '}', ',', '*', '?', '[', ']', '(', ')', '|', '^', '#', '~']
    } else {
        &['\\', '{', '}', ',']
    };
    for part in text.split_inclusive(special) {
        let plain = part.strip_suffix(special).unwrap_or(part);
        pattern.push_str(plain);
        if plain.len() < part.len() {
            pattern.push('\\');
            pattern.push_str(&part[plain.len()..]);
        }
    }
}

pub fn without_escapes(pattern: &str) -> String {
    let (mut text, mut rest) = (String::with_capacity(pattern.len()), pattern);
    while let Some((plain, escaped)) = rest.split_once('\\') {
        let mut characters = escaped.chars();
        text.push_str(plain);
        text.push(characters.next().unwrap_or('\\'));
        rest = characters.as_str();
    }
    text + rest
}

/// The offset and value of each byte that is not escaped.
fn active_bytes(pattern: &str) -> impl Iterator<Item = (usize, u8)> {
    let mut is_escaped = false;
    pattern.bytes().enumerate().filter(move |&(_, byte)| {
        let was_escaped = is_escaped;
        is_escaped = !was_escaped && byte == b'\\';
        !was_escaped && !is_escaped
    })
}

/// The parts between the places where a byte stands unescaped.
pub fn split_active(pattern: &str, separator: u8) -> Vec<&str> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for (at, _) in active_bytes(pattern).filter(|&(_, byte)| byte == separator) {
        parts.push(&pattern[start..at]);
        start = at + 1;
    }
    parts.push(&pattern[start..]);
    parts
}

pub fn has_wildcards(pattern: &str) -> bool {
    let last_bracket = pattern.rfind(']');
    active_bytes(pattern).any(|(at, byte)| {
        matches!(byte, b'*' | b'?' | b'(') || byte == b'[' && Some(at) < last_bracket
    })
}

/// Whether a whole text matches. `*` crosses `/`.
pub fn matches(pattern: &str, text: &str, ignores_case: bool) -> bool {
    let plain = |pattern: &str, text: &str| {
        // The matcher's `?` is one byte, and the shell's is one character.
        if !text.is_ascii() && pattern.contains('?') {
            return matches_text(
                pattern.replace('?', "?*").as_bytes(),
                text.as_bytes(),
                ignores_case,
            );
        }
        matches_text(pattern.as_bytes(), text.as_bytes(), ignores_case)
    };
    let Some((before, kind, choices, after)) = extended_group(pattern) else {
        return plain(pattern, text);
    };
    let cuts = || (0..=text.len()).filter(|&at| text.is_char_boundary(at));
    let is_choice = |part: &str| choices.iter().any(|choice| matches(choice, part, ignores_case));
    let is_repeated = |part: &str| {
        let mut reached = vec![0];
        for end in (1..=part.len()).filter(|&end| part.is_char_boundary(end)) {
            if reached.iter().any(|&start| is_choice(&part[start..end])) {
                reached.push(end);
            }
        }
        reached.last() == Some(&part.len())
    };
    cuts().filter(|&start| plain(before, &text[..start])).any(|start| {
        cuts().filter(|&end| end >= start && matches(after, &text[end..], ignores_case)).any(
            |end| match (kind, &text[start..end]) {
                (b'!', part) => !is_choice(part),
                (b'?' | b'*', "") => true,
                (b'*' | b'+', part) if !part.is_empty() => is_repeated(part),
                (_, part) => is_choice(part),
            },
        )
    })
}

/// The shells of macOS match a name in either normal form. Elsewhere that can only add a namesake.
fn matches_name(pattern: &str, name: &str, ignores_case: bool) -> bool {
    matches(pattern, name, ignores_case)
        || !name.is_ascii() && matches(&composed(pattern), &composed(name), ignores_case)
}

/// Splits a pattern at its first group, such as `!(a|b)`.
fn extended_group(pattern: &str) -> Option<(&str, u8, Vec<&str>, &str)> {
    let mut bytes = active_bytes(pattern);
    let (open, _) = bytes
        .find(|&(at, byte)| byte == b'(' && pattern[..at].ends_with(['?', '*', '+', '@', '!']))?;
    let (mut choices, mut start, mut depth) = (Vec::new(), open + 1, 0);
    for (at, byte) in bytes {
        match byte {
            b'(' => depth += 1,
            b')' if depth > 0 => depth -= 1,
            b'|' | b')' if depth == 0 => {
                choices.push(&pattern[start..at]);
                start = at + 1;
                if byte == b')' {
                    return Some((
                        &pattern[..open - 1],
                        pattern.as_bytes()[open - 1],
                        choices,
                        &pattern[start..],
                    ));
                }
            }
            _ => {}
        }
    }
    None
}

/// The paths that a pattern matches, spelled as the shell would. `**` descends, as in zsh.
pub fn matching_paths(
    pattern: &str,
    cwd: &Path,
    options: GlobOptions,
    files: &mut dyn Folders,
) -> Result<Vec<String>> {
    let mut found = vec![String::new()];
    let mut parts = pattern.split('/').peekable();
    while let Some(part) = parts.next() {
        let slash = if parts.peek().is_some() { "/" } else { "" };
        let is_in_any_case =
            options.ignores_case && slash.is_empty() && !matches!(part, "" | "." | "..");
        let mut next = Vec::new();
        while let Some(folder) = found.pop() {
            if !has_wildcards(part) && !is_in_any_case {
                next.push(format!("{folder}{}{slash}", without_escapes(part)));
                continue;
            }
            let descends = part == "**";
            for (name, kind) in files.list(&cwd.join(native(&folder)))? {
                let is_shown = options.matches_dots
                    || !name.starts_with('.')
                    || part.starts_with('.')
                    || part.contains("(.")
                    || part.contains("|.");
                if !is_shown || !matches_name(part, &name, options.ignores_case) {
                    continue;
                }
                let is_entered = descends && kind == FileKind::Folder;
                if is_entered {
                    found.push(format!("{folder}{name}/"));
                }
                if slash.is_empty() || !is_entered && kind != FileKind::File {
                    next.push(format!("{folder}{name}{slash}"));
                }
            }
            if descends && !slash.is_empty() {
                next.push(folder);
            }
            if next.len() > MOST_WORDS {
                return Err(Error::TooMany("words"));
            }
        }
        found = next;
    }
    if !pattern.rsplit('/').next().is_some_and(has_wildcards) {
        found.retain(|path| files.may_exist(&cwd.join(native(path))));
    }
    found.sort();
    Ok(found)
}

/// Expands `{a,b}` and `{1..3}`.
pub fn expand_braces(pattern: String) -> Result<Vec<String>> {
    let (mut pending, mut expanded, mut size) = (vec![pattern], Vec::new(), 0);
    while let Some(pattern) = pending.pop() {
        let list = brace_list(&pattern).map(|(before, items, after)| {
            (before, items.into_iter().map(str::to_owned).collect(), after)
        });
        let Some((before, items, after)) = list.or_else(|| sequence(&pattern)) else {
            expanded.push(pattern);
            continue;
        };
        size += items.len() * (pattern.len() + 16);
        if size > super::error::LONGEST_TEXT {
            return Err(Error::TooMany("words"));
        }
        pending.extend(items.iter().rev().map(|item| format!("{before}{item}{after}")));
    }
    Ok(expanded)
}

fn sequence(pattern: &str) -> Option<(&str, Vec<String>, &str)> {
    active_bytes(pattern).filter(|&(_, byte)| byte == b'{').find_map(|(open, _)| {
        let length = pattern[open..].bytes().take(64).position(|byte| byte == b'}')?;
        let mut bounds = pattern[open + 1..open + length].split("..");
        let (first, last) = (bounds.next()?, bounds.next()?);
        let step =
            bounds.next().map_or(Some(1), |step| step.parse::<isize>().ok())?.unsigned_abs().max(1);
        let letter = |bound: &str| {
            Some(i64::from(
                *bound
                    .as_bytes()
                    .first()
                    .filter(|byte| bound.len() == 1 && byte.is_ascii_alphabetic())?,
            ))
        };
        let letters = letter(first).zip(letter(last));
        let (from, to) = letters.or_else(|| first.parse().ok().zip(last.parse().ok()))?;
        let width = [first, last]
            .iter()
            .filter(|bound| bound.starts_with('0'))
            .map(|bound| bound.len())
            .max()
            .unwrap_or(0);
        let values = (0..=from.abs_diff(to)).step_by(step).take(MOST_WORDS * 2);
        let spell = |distance: u64| {
            let value = if from <= to {
                from.wrapping_add_unsigned(distance)
            } else {
                from.wrapping_sub_unsigned(distance)
            };
            if letters.is_some() {
                char::from(value as u8).to_string()
            } else {
                format!("{value:0width$}")
            }
        };
        Some((&pattern[..open], values.map(spell).collect(), &pattern[open + length + 1..]))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn extended_groups_match_as_in_bash() {
        for (pattern, yes, no) in [
            ("!(*.md)", "a.key", "a.md"),
            ("a+(b|c)d", "abcbd", "ad"),
            ("?(x)y", "y", "xxy"),
            (r"\(a*", "(ab", "a"),
        ] {
            assert!(matches(pattern, yes, false) && !matches(pattern, no, false), "{pattern}");
        }
    }

    #[test]
    fn braces_expand_as_in_bash() {
        let expand = |pattern: &str| expand_braces(pattern.to_owned()).unwrap().join(" ");
        assert_eq!(expand("a{b,{c..e..2}}{,.x}"), "ab ab.x ac ae ac.x ae.x");
        assert_eq!(expand("{03..1}"), "03 02 01");
        assert_eq!(expand(r"{} {a} \{b,c}"), r"{} {a} \{b,c}");
        assert!(expand_braces("{a,b}".repeat(40)).is_err());
    }
}
