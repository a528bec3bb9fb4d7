//! The regular expressions of grep, sed and find, for use on lists of file names.

use regex_lite::{Regex, RegexBuilder};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Basic,
    Extended,
    Fixed,
}

/// In `regex-lite`'s syntax.
pub fn translate(pattern: &str, syntax: Syntax) -> String {
    if syntax == Syntax::Fixed {
        return regex_lite::escape(pattern);
    }
    let (mut translated, mut characters) = (String::new(), pattern.chars());
    while let Some(character) = characters.next() {
        let (is_escaped, character) = if character == '\\' {
            (true, characters.next().unwrap_or('\\'))
        } else {
            (false, character)
        };
        // Basic syntax escapes these to make them special.
        let is_swapped = syntax == Syntax::Basic && "(){}|+?".contains(character);
        if is_escaped != is_swapped {
            translated.push('\\');
        }
        translated.push(character);
    }
    translated
}

/// `None` for what this engine cannot express, such as back-references.
pub fn compile(translated: &str, ignores_case: bool) -> Option<Regex> {
    RegexBuilder::new(translated)
        .case_insensitive(ignores_case)
        .multi_line(true)
        .size_limit(1 << 20)
        .build()
        .ok()
}
