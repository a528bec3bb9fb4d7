//! The options of a builtin, which are single letters and come before its operands.

use crate::shell::arguments::Arg;

pub struct BuiltinArguments<'a> {
    /// Each letter, with its value if it takes one.
    options: Vec<(char, &'a str)>,
    pub operands: &'a [Arg],
}

impl<'a> BuiltinArguments<'a> {
    /// `valued` are the options that take a value.
    pub fn parse(mut args: &'a [Arg], valued: &[char]) -> Self {
        let mut options = Vec::new();
        while let [first, rest @ ..] = args
            && let Some(letters) =
                first.text.strip_prefix('-').filter(|letters| !letters.is_empty())
        {
            args = rest;
            if letters == "-" {
                break;
            }
            let mut letters = letters.chars();
            while let Some(letter) = letters.next() {
                if valued.contains(&letter) {
                    let value = match letters.as_str() {
                        "" => args.split_off_first().map_or("", |value| &value.text),
                        attached => attached,
                    };
                    options.push((letter, value));
                    break;
                }
                options.push((letter, ""));
            }
        }
        Self { options, operands: args }
    }

    pub fn has(&self, letter: char) -> bool {
        self.value(letter).is_some()
    }

    pub fn has_any(&self, letters: &[char]) -> bool {
        letters.iter().any(|&letter| self.has(letter))
    }

    pub fn value(&self, letter: char) -> Option<&'a str> {
        self.options.iter().rev().find(|(given, _)| *given == letter).map(|(_, value)| *value)
    }
}
