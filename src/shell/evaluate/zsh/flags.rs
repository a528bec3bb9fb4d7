//! The flags in front of a parameter's name, as in `${(f)text}` and `$=words`.

use super::reading::{take, take_character, take_delimited};
use crate::shell::escapes::unescape;
use crate::shell::marks;

#[derive(Default)]
pub struct Flags {
    /// Those that take no argument.
    letters: String,
    pub split_at: Option<String>,
    pub join_with: Option<String>,
}

impl Flags {
    /// Takes `(...)` off the front if `in_braces`, and then `=`, `~`, `^`, `#` and `+`.
    pub fn take(rest: &mut &str, in_braces: bool) -> Self {
        let mut flags = Self::default();
        if in_braces && take(rest, "(") {
            while let Some(letter) = take_character(rest).filter(|&letter| letter != ')') {
                flags.add(letter, rest);
            }
        }
        let starts_name = |c: char| {
            c.is_alphanumeric() || "_@*=~^#+".contains(c) || in_braces && "$\"".contains(c)
        };
        while let Some(after) = rest.strip_prefix(['=', '~', '^', '#', '+'])
            && after.starts_with(starts_name)
        {
            flags.letters.push_str(&rest[..1]);
            *rest = after;
        }
        flags
    }

    fn add(&mut self, letter: char, rest: &mut &str) {
        let has_escapes = self.has('p');
        let mut argument = || {
            let text = take_delimited(rest);
            if has_escapes { unescape(text) } else { text.to_owned() }
        };
        match letter {
            's' => self.split_at = Some(argument()),
            'j' => self.join_with = Some(argument()),
            'f' => self.split_at = Some("\n".to_owned()),
            '0' => self.split_at = Some("\0".to_owned()),
            'F' => self.join_with = Some("\n".to_owned()),
            'l' | 'r' | 'Z' | 'I' | 'g' | '_' => {
                let opening = rest.chars().next();
                take_delimited(rest);
                while opening.is_some_and(|opening| rest.starts_with(opening)) {
                    take_delimited(rest);
                }
                self.letters.push(letter);
            }
            // These mean something else after the parentheses.
            '#' | '~' | '+' => {}
            _ => self.letters.push(letter),
        }
    }

    pub fn has(&self, letter: char) -> bool {
        self.letters.contains(letter)
    }

    /// Applies the flags that change each word, and then those that order them.
    pub fn finish(&self, words: &mut Vec<String>) {
        for word in words.iter_mut().filter(|word| !marks::has_marks(word)) {
            if self.has('L') {
                *word = word.to_lowercase();
            } else if self.has('U') {
                *word = word.to_uppercase();
            } else if self.has('Q') {
                *word = brush_parser::unquote_str(word);
            } else if self.letters.contains(['l', 'r', 't', '%', 'C']) {
                *word = marks::unknown();
            }
        }
        if self.has('u') {
            let mut seen = rustc_hash::FxHashSet::default();
            words.retain(|word| seen.insert(word.clone()));
        }
        if (self.has('o') || self.has('O')) && !self.has('a') {
            words.sort();
        }
        if self.has('O') {
            words.reverse();
        }
    }
}
