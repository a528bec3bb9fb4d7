//! Joins the parts of a path that code puts together into one string, with holes for variables.

use super::tokens::Token::{self, Backquoted, Mark, Name, Text};
use super::tokens::{HOLE, hole, tokens};
use crate::shell::error::LONGEST_PATH;
use crate::shell::state::ShellState;

/// Calls that give back their arguments joined into a path.
const PATH_BUILDERS: &[&str] = &[
    "Path",
    "PurePath",
    "PosixPath",
    "Pathname",
    "join",
    "resolve",
    "abspath",
    "realpath",
    "expanduser",
    "normalize",
    "normpath",
    "str",
    "expand_path",
];

pub fn folded_tokens<'a>(code: &'a str, state: &ShellState) -> Vec<Token<'a>> {
    let mut folded = Vec::new();
    let mut upcoming = tokens(code).peekable();
    while let Some(token) = upcoming.next() {
        folded.push(if token == Name("__dirname") { Text(".".to_owned()) } else { token });
        // A name that is called or indexed is not a value yet.
        let is_value = !matches!(
            (folded.last(), upcoming.peek()),
            (Some(Name(_)), Some(Mark('(' | '.' | '[')))
        );
        while let Some((length, value)) = is_value
            .then(|| fold(&folded, state))
            .flatten()
            .filter(|(_, value)| value.len() < LONGEST_PATH)
        {
            folded.truncate(folded.len() - length);
            folded.push(Text(value));
        }
    }
    folded
}

fn part(token: &Token) -> Option<String> {
    match token {
        Text(text) | Backquoted(text) => (text.len() < LONGEST_PATH).then(|| text.clone()),
        Name(name) => Some(hole(name)),
        Mark(_) => None,
    }
}

/// How many of the last tokens make a value, and that value.
fn fold(tokens: &[Token], state: &ShellState) -> Option<(usize, String)> {
    let variable = |length, name: &str| Some((with_qualifiers(tokens, length), state.value(name)?));
    match tokens {
        [.., Name("environ" | "ENV" | "env"), Mark('[' | '{'), Text(name), Mark(']' | '}')]
        | [.., Name("getenv"), Mark('('), Text(name), Mark(')')] => variable(4, name),
        [.., Name("env"), Mark('.'), Name(name)] => variable(3, name),
        [.., Name("cwd" | "getcwd"), Mark('('), Mark(')')] => {
            Some((with_qualifiers(tokens, 3), ".".to_owned()))
        }
        [.., Name("home" | "homedir"), Mark('('), Mark(')')] => {
            Some((with_qualifiers(tokens, 3), "~".to_owned()))
        }
        [.., Text(format), Mark('%'), value] if format.contains("%s") => {
            Some((3, format.replacen("%s", &part(value)?, 1)))
        }
        [.., Text(left), Mark('.'), Text(right)] => Some((3, format!("{left}{right}"))),
        [.., left, Mark(operator @ ('+' | '/')), right]
            if matches!(left, Text(_)) || matches!(right, Text(_)) =>
        {
            let joined = |left: String| {
                Some(format!("{left}{}{}", if *operator == '/' { "/" } else { "" }, part(right)?))
            };
            match left {
                // What a call gives is not known.
                Mark(')' | ']') if !part(right)?.starts_with(HOLE) => Some((1, joined(hole(""))?)),
                _ => Some((with_qualifiers(tokens, 3), joined(part(left)?)?)),
            }
        }
        [before @ .., Mark(')')] => {
            let count = before
                .iter()
                .rev()
                .take_while(|token| !matches!(token, Mark(mark) if *mark != ','))
                .count();
            let (before, arguments) = before.split_at(before.len() - count);
            let path = Some(arguments.iter().filter_map(part).collect::<Vec<_>>().join("/"))
                .filter(|path| !path.is_empty())?;
            match before {
                [.., Text(format), Mark('.'), Name("format"), Mark('(')] => {
                    Some((count + 5, format.replacen("{}", &path, 1)))
                }
                [.., Text(start), Mark('.'), Name("joinpath"), Mark('(')] => {
                    Some((count + 5, format!("{start}/{path}")))
                }
                [.., Text(_) | Mark(']'), Mark('.'), Name("join"), Mark('(')] => None,
                [.., Name(name), Mark('(')] => {
                    PATH_BUILDERS.contains(name).then(|| (with_qualifiers(tokens, count + 3), path))
                }
                [.., Mark(')' | ']'), Mark('(')] => None,
                [.., Mark('(')] => matches!(arguments, [Text(_)]).then_some((3, path)),
                _ => None,
            }
        }
        _ => None,
    }
}

/// Extends a count of final tokens over the `os.path.` or `require('path').` in front of them.
fn with_qualifiers(tokens: &[Token], mut length: usize) -> usize {
    loop {
        length += match &tokens[..tokens.len() - length] {
            [.., Name("require"), Mark('('), Text(_), Mark(')'), Mark('.')] => 5,
            [.., Name(_), Mark('.')] => 2,
            _ => return length,
        };
    }
}
