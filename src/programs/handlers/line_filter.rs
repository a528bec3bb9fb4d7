//! The lines that a search keeps, for where they are file names.

use regex_lite::Regex;

use super::regex::{self, Syntax};
use super::walks::lines;
use crate::programs::spec::meaning::Meaning;
use crate::programs::spec::parse::Parsed;
use crate::shell::{Arg, marks};

/// A search's patterns, compiled only if its output is needed.
pub struct LineFilter {
    /// `None` where we cannot follow it, and so keep every line.
    pattern: Option<String>,
    /// The pattern, if it is plain text, which is found far faster.
    literal: Option<String>,
    ignores_case: bool,
    is_inverted: bool,
    only_matching: bool,
    separator: char,
}

impl LineFilter {
    pub fn new<'a>(
        parsed: &Parsed,
        patterns: impl Iterator<Item = &'a Arg>,
        syntax: Syntax,
    ) -> Self {
        let syntax = if parsed.has(Meaning::Fixed) { Syntax::Fixed } else { syntax };
        let mut filter = Self {
            pattern: None,
            literal: None,
            ignores_case: parsed.has(Meaning::IgnoreCase),
            is_inverted: parsed.has(Meaning::Invert),
            only_matching: parsed.has(Meaning::OnlyMatching),
            separator: if parsed.has(Meaning::NullInput) { '\0' } else { '\n' },
        };
        let translate = |pattern: &Arg| regex::translate(&pattern.text, syntax).replace('\n', "|");
        let choices = patterns.map(translate).collect::<Vec<_>>().join("|");
        let keeps_others = [Meaning::PatternFile, Meaning::Context, Meaning::ContextOrDepth];
        if marks::has_marks(&choices) || parsed.has_any(&keeps_others) {
            return filter;
        }
        let (start, end) = if parsed.has(Meaning::WholeLine) {
            ("^", "$")
        } else if parsed.has(Meaning::WholeWord) {
            (r"(?:^|\W)", r"(?:\W|$)")
        } else {
            ("", "")
        };
        filter.pattern = Some(format!("{start}(?:{choices}){end}"));
        let is_plain = choices.chars().all(|c| c.is_alphanumeric() || " _-/".contains(c));
        if is_plain && start.is_empty() && !filter.ignores_case {
            filter.literal = Some(choices);
        }
        filter
    }

    fn regex(&self) -> Option<Regex> {
        regex::compile(self.pattern.as_ref()?, self.ignores_case)
    }

    fn is_match(&self, regex: &Regex, text: &str) -> bool {
        self.literal.as_ref().map_or_else(|| regex.is_match(text), |literal| text.contains(literal))
    }

    /// A test of whether a whole text has a matching line, unless that cannot be told.
    pub fn text_matcher(&self) -> Option<impl Fn(&str) -> bool> {
        if self.is_inverted {
            return None;
        }
        let regex = self.regex()?;
        Some(move |text: &str| self.is_match(&regex, text))
    }

    pub fn lines_of(&self, text: &str) -> String {
        let Some(regex) = self.regex() else { return text.to_owned() };
        let mut kept = Vec::new();
        for line in text.split_terminator(self.separator) {
            if marks::has_marks(line) {
                kept.push(line);
            } else if self.only_matching {
                kept.extend(regex.find_iter(line).map(|found| found.as_str()));
            } else if self.is_match(&regex, line) != self.is_inverted {
                kept.push(line);
            }
        }
        lines(kept.into_iter().map(str::to_owned), self.separator == '\0')
    }
}
