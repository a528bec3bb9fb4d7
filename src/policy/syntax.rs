//! One line of a policy file: git's syntax, plus the ways in which people really type it.

use super::rule::{Protection, Section};
use crate::host::glob::brace_list;

/// The matcher stops recursing here, and would miss silently.
const MOST_STARS: usize = 63;
const MOST_ALTERNATIVES: usize = 1024;
const LONGEST_PATTERN: usize = 4096;

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Line<'a> {
    Blank,
    Header(Protection),
    Include(&'a str),
    Pattern(&'a str),
}

/// A line's cause and cure.
pub(super) type Fault = (String, &'static str);

/// Numbered lines, whichever of LF, CRLF and CR ends them.
pub(super) fn lines(text: &str) -> impl Iterator<Item = (u32, &str)> {
    (1..).zip(text.lines().flat_map(|line| line.split('\r')))
}

pub(super) fn read_line(line: &str) -> Result<Line<'_>, Fault> {
    let line = trim(line);
    if line.is_empty() || line.starts_with('#') {
        return Ok(Line::Blank);
    }
    let text = without_comment(line, true);
    if text.contains('\0') || (!text.is_ascii() && text.contains(char::REPLACEMENT_CHARACTER)) {
        return Err(("this line is not valid text".into(), "save the whole file as UTF-8"));
    }
    if text.len() > LONGEST_PATTERN
        || text.bytes().filter(|&byte| byte == b'*').count() > MOST_STARS
    {
        let cause =
            format!("a pattern may hold {LONGEST_PATTERN} bytes and {MOST_STARS} stars at most");
        return Err((cause, "shorten it"));
    }
    if let Some(sections) = header(text)? {
        return Ok(Line::Header(sections));
    }
    match text.strip_prefix("!include").filter(|rest| rest.starts_with([' ', '\t'])) {
        Some(file) => {
            Ok(Line::Include(without_comment(trim(file), false).trim_matches(['"', '\''])))
        }
        None => Ok(Line::Pattern(text)),
    }
}

fn trim(text: &str) -> &str {
    let is_blank = |c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}');
    let text = text.trim_start_matches(is_blank);
    let trimmed = text.trim_end_matches(is_blank);
    let keeps_escaped_space = trimmed.ends_with('\\') && text[trimmed.len()..].starts_with(' ');
    &text[..trimmed.len() + usize::from(keeps_escaped_space)]
}

/// With `only_spaced`, a `#` starts a comment only if a space follows it as well.
fn without_comment(text: &str, only_spaced: bool) -> &str {
    let starts_comment = |&at: &usize| {
        let (before, after) = (&text[..at], &text[at + 1..]);
        before.ends_with(char::is_whitespace)
            && !before.ends_with("\\ ")
            && (!only_spaced || after.chars().next().is_none_or(|c| c.is_whitespace() || c == '#'))
    };
    memchr::memchr_iter(b'#', text.as_bytes())
        .find(starts_comment)
        .map_or(text, |at| trim(&text[..at]))
}

fn header(text: &str) -> Result<Option<Protection>, Fault> {
    let Some(rest) = text.strip_prefix('[') else { return Ok(None) };
    let Some((name, after)) = rest.split_once(']') else {
        return match names_in(rest).next().and_then(sections_named) {
            Some(_) => Err(("this header is not closed".into(), "end it with `]`")),
            None => Ok(None),
        };
    };
    let stands_alone = matches!(after.trim_start().chars().next(), None | Some('#'));
    let is_word = name.len() > 1 && name.chars().all(char::is_alphabetic)
        || !name.starts_with(['!', '^', '['])
            && name.split(|c: char| !c.is_alphabetic()).any(|run| run.len() > 2);
    match sections_named(name) {
        Some(sections) if stands_alone => Ok(Some(sections)),
        Some(_) if after.trim_start_matches([' ', ',']).starts_with('[') => Err((
            format!("another header follows [{name}]"),
            "name both sections in one, as in [use, delete]",
        )),
        Some(_) if after.starts_with(|c: char| c.is_whitespace() || ":,;]".contains(c)) => Err((
            format!("text follows the header [{name}]"),
            "put the header on a line of its own",
        )),
        None if stands_alone && is_word => Err((
            format!("unknown header [{name}]"),
            "use [read], [use], [mask], [edit], [delete] or [hide], \
             or put `**/` in front if it is a pattern",
        )),
        _ => Ok(None),
    }
}

/// The sections in a header's text, such as `use, delete`. None if a name is unknown.
fn sections_named(text: &str) -> Option<Protection> {
    let mut sections = Protection::default();
    for name in names_in(text) {
        sections.add(Section::ALL.into_iter().find(|it| name.eq_ignore_ascii_case(it.name()))?);
    }
    (!sections.is_empty()).then_some(sections)
}

fn names_in(header: &str) -> impl Iterator<Item = &str> {
    header.split(|c: char| c == ',' || c.is_whitespace()).filter(|name| !name.is_empty())
}

/// Whether [`readings`] would give anything but the pattern itself.
pub(super) fn has_other_readings(pattern: &str) -> bool {
    memchr::memchr3(b'#', b'\\', b'{', pattern.as_bytes()).is_some()
}

/// Each git pattern that a typed one may mean. Where it is ambiguous (`a #1`, `cache\*`), git's
/// reading stands beside the other, so that neither guess drops protection.
pub(super) fn readings(pattern: &str) -> Result<Vec<String>, Fault> {
    let mut found = Vec::new();
    if memchr::memchr2(b'#', b'\\', pattern.as_bytes()).is_none() {
        expand_braces(pattern, &mut found)?;
        return Ok(found);
    }
    for text in [without_comment(pattern, false), pattern] {
        for text in [with_forward_slashes(text), text.to_owned()] {
            expand_braces(&text, &mut found)?;
        }
    }
    Ok(found)
}

fn with_forward_slashes(pattern: &str) -> String {
    let mut converted = String::new();
    let mut characters = pattern.chars();
    while let Some(character) = characters.next() {
        if character != '\\' {
            converted.push(character);
            continue;
        }
        match characters.next() {
            Some('\\') if !converted.is_empty() => converted.push('/'),
            Some(next) if " #![]?{},\\".contains(next) => converted.extend(['\\', next]),
            next => converted.extend(['/'].into_iter().chain(next)),
        }
    }
    converted
}

fn expand_braces(pattern: &str, found: &mut Vec<String>) -> Result<(), Fault> {
    let mut pending = vec![pattern.to_owned()];
    let mut expansions = 0;
    while let Some(pattern) = pending.pop() {
        let Some((before, items, after)) = brace_list(&pattern) else {
            if !found.contains(&pattern) {
                found.push(pattern);
            }
            continue;
        };
        expansions += items.len();
        if expansions > MOST_ALTERNATIVES {
            return Err((
                format!("its braces give over {MOST_ALTERNATIVES} patterns"),
                "use a wildcard instead",
            ));
        }
        pending.extend(items.iter().rev().map(|item| [before, item.trim(), after].concat()));
    }
    Ok(())
}
