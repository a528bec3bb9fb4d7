//! Where the commas and white space go when a JSON list or map gains or loses members.
//!
//! Removing what was appended restores the text exactly.

use std::ops::Range;

use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};
use serde::Serialize;
use serde_json::Value;
use serde_json::ser::{PrettyFormatter, Serializer};

use crate::install::lines;

/// New text for a range of the old.
pub type Splice = (Range<usize>, String);

/// A list's element, or a map's with its name.
pub type Member<'a> = (Option<&'a str>, Value);

/// A list or map in a text.
pub struct Container<'a> {
    pub text: &'a str,
    /// Between the brackets.
    pub inside: Range<usize>,
    /// In a map, each starts at its name.
    pub members: Vec<Range<usize>>,
    pub style: Style<'a>,
}

/// How a file is laid out.
#[derive(Clone, Copy)]
pub struct Style<'a> {
    /// One level of indentation. `None` in a file on one line.
    pub step: Option<&'a str>,
    pub ending: &'static str,
}

impl Style<'_> {
    /// A value whose first line is indented so, or that stays on one line.
    pub fn render(self, value: &Value, indent: Option<&str>) -> String {
        let (Some(step), Some(indent)) = (self.step, indent) else { return value.to_string() };
        let mut bytes = Vec::new();
        let formatter = PrettyFormatter::with_indent(step.as_bytes());
        value
            .serialize(&mut Serializer::with_formatter(&mut bytes, formatter))
            .expect("memory takes any JSON");
        String::from_utf8_lossy(&bytes).replace('\n', &format!("{}{indent}", self.ending))
    }
}

/// The white space that starts the line of an offset.
pub fn indent_at(text: &str, offset: usize) -> &str {
    let line = &text[text[..offset].rfind('\n').map_or(0, |newline| newline + 1)..offset];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

impl Container<'_> {
    /// What stands between the brackets, if it is only white space.
    pub fn blank(&self) -> Option<&str> {
        Some(&self.text[self.inside.clone()]).filter(|inside| inside.trim().is_empty())
    }

    pub fn append(&self, members: &[Member]) -> Vec<Splice> {
        let (ending, outer) = (self.style.ending, indent_at(self.text, self.inside.start));
        let indent = self.member_indent();
        let gap = indent.as_ref().map_or(" ".to_owned(), |indent| format!("{ending}{indent}"));
        let rendered = members.iter().map(|(name, value)| {
            let name = name.map(|name| format!("{}: ", Value::from(name))).unwrap_or_default();
            format!("{gap}{name}{}", self.style.render(value, indent.as_deref()))
        });
        let added = rendered.collect::<Vec<_>>().join(",");

        if self.blank().is_some() {
            let inside = if indent.is_some() {
                format!("{added}{ending}{outer}")
            } else {
                added[1..].to_owned()
            };
            return vec![(self.inside.clone(), inside)];
        }
        let mut end = self.text[..self.inside.end].trim_end().len();
        if indent.is_some() && self.text[end..self.inside.end].contains('\n') {
            // Spaces that trail a line stay on it.
            end = lines::around(self.text, end).end;
        }
        match self.members.last() {
            None => vec![(end..end, added)],
            Some(last) if self.comma_after(last).is_some() => vec![(end..end, added + ",")],
            Some(last) => vec![(last.end..last.end, ",".to_owned()), (end..end, added)],
        }
    }

    /// How far new members are indented, or `None` if they join the line.
    fn member_indent(&self) -> Option<String> {
        let inside = &self.text[self.inside.clone()];
        let deeper = || {
            format!("{}{}", indent_at(self.text, self.inside.start), self.style.step.unwrap_or(""))
        };
        match self.members.last() {
            Some(last) if self.text[self.inside.start..last.start].contains('\n') => {
                Some(indent_at(self.text, last.start).to_owned())
            }
            // What follows the last member may end in a line comment.
            Some(last) => self.text[last.end..self.inside.end].contains('\n').then(deeper),
            None if self.blank().is_some() => self.style.step.map(|_| deeper()),
            None => inside.contains('\n').then(deeper),
        }
    }

    /// Removes the members at these ascending indices. Comments stay.
    pub fn remove(&self, doomed: &[usize]) -> Vec<Splice> {
        let is_kept = |index: &usize| doomed.binary_search(index).is_err();
        let last_kept = (0..self.members.len()).rfind(is_kept);
        let mut cuts = Vec::new();
        for (index, member) in doomed.iter().map(|&index| (index, &self.members[index])) {
            let comma = self.comma_after(member);
            let end =
                comma.filter(|&comma| comma == member.end).map_or(member.end, |comma| comma + 1);
            cuts.push(
                self.with_leading_space(
                    member.start..end,
                    last_kept.is_none_or(|kept| kept < index),
                ),
            );
            let comma = comma.or_else(|| self.comma_after(&self.members[last_kept?]));
            cuts.extend(comma.filter(|&comma| comma != member.end).map(|comma| comma..comma + 1));
        }
        cuts.into_iter().map(|cut| (cut, String::new())).collect()
    }

    /// Widens a cut over the line break or spaces before it, unless that would join two lines.
    fn with_leading_space(&self, cut: Range<usize>, is_at_tail: bool) -> Range<usize> {
        let start = self.text[..cut.start].trim_end_matches([' ', '\t']).len();
        let before = &self.text[..start];
        let Some(line_end) = before.strip_suffix("\r\n").or_else(|| before.strip_suffix('\n'))
        else {
            return start..cut.end;
        };
        let rest = self.text[cut.end..].trim_start_matches([' ', '\t']);
        let closes = is_at_tail
            && rest.starts_with([']', '}'])
            && !self.ends_in_line_comment(line_end.len());
        if rest.starts_with(['\r', '\n']) || closes { line_end.len()..cut.end } else { cut }
    }

    fn ends_in_line_comment(&self, line_end: usize) -> bool {
        let mut scanner =
            Scanner::new(&self.text[self.inside.start..line_end], &ScannerOptions::default());
        let is_line_comment = || Some(matches!(scanner.scan().ok()??, Token::CommentLine(_)));
        std::iter::from_fn(is_line_comment).last().unwrap_or(false)
    }

    fn comma_after(&self, member: &Range<usize>) -> Option<usize> {
        let mut scanner =
            Scanner::new(&self.text[member.end..self.inside.end], &ScannerOptions::default());
        loop {
            match scanner.scan().ok()?? {
                Token::Comma => return Some(member.end + scanner.token_start()),
                Token::CommentLine(_) | Token::CommentBlock(_) => {}
                _ => return None,
            }
        }
    }
}
