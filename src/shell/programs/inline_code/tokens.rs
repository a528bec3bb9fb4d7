//! Splits code in any of the usual scripting languages into strings, names and punctuation.

use rustc_hash::FxHashMap;

use crate::shell::escapes::unescape;
use crate::shell::marks::UNKNOWN;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Token<'a> {
    Text(String),
    /// In backquotes: a command in Perl, Ruby and PHP, and a string in JavaScript.
    Backquoted(String),
    Name(&'a str),
    Mark(char),
}

use Token::{Backquoted, Mark, Name, Text};

/// Calls that give back their arguments joined into a path.
const PATH_BUILDERS: &str = "Path PurePath PosixPath Pathname join joinpath resolve abspath realpath expanduser normalize normpath str expand_path";
/// Calls that stand for the working folder or the home folder.
const FOLDERS: [(&str, &str); 5] =
    [("cwd", "."), ("getcwd", "."), ("pwd", "."), ("home", "~"), ("homedir", "~")];

/// Paths that are built from constant parts, and variables that hold them, come out as one string.
pub fn tokenize(code: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut variables, mut rest) = (Vec::new(), FxHashMap::default(), code);
    // The code inside strings is read after the rest.
    let mut embedded = Vec::new();
    loop {
        let before = rest;
        let Some(token) = next_token(&mut rest) else {
            let Some(next) = embedded.pop() else { return tokens };
            rest = next;
            tokens.push(Mark('\n'));
            continue;
        };
        if matches!(token, Text(_) | Backquoted(_)) {
            embedded.extend(embedded_code(before[..before.len() - rest.len()].trim_start()));
        }
        if matches!(token, Mark('\n' | ';'))
            && let [.., Name(name), Mark('='), Text(value)] = tokens.as_slice()
        {
            variables.insert(*name, value.clone());
        }
        let is_member = tokens.last() == Some(&Mark('.'));
        let is_assigned = rest.trim_start().starts_with('=') && !rest.trim_start().starts_with("==");
        tokens.push(match token {
            Name("__dirname") => Text(".".to_owned()),
            Name(name) if !is_member && !is_assigned => variables.get(name).cloned().map_or(Name(name), Text),
            Text(text) if text.contains('{') => Text(interpolate(&text, &variables)),
            Backquoted(text) => Backquoted(interpolate(&text, &variables)),
            other => other,
        });
        while fold(&mut tokens) {}
    }
}

/// The calls in an f-string's `{...}`, or in another string's `${...}` or `#{...}`.
fn embedded_code(literal: &str) -> impl Iterator<Item = &str> {
    let openings = literal
        .match_indices('{')
        .filter(|&(at, _)| literal.starts_with(['f', 'F']) || literal[..at].ends_with(['$', '#']));
    openings
        .filter_map(|(at, _)| literal[at + 1..].split(['{', '}']).next())
        .filter(|code| code.contains('('))
}

fn next_token<'a>(rest: &mut &'a str) -> Option<Token<'a>> {
    loop {
        let text = rest.trim_start_matches([' ', '\t', '\r', '$']);
        let first = text.chars().next()?;
        let after_space = text.len() < rest.len() && !rest.starts_with('$');
        let is_comment = first == '#' && !rest.starts_with('$')
            || text.starts_with("// ") && (after_space || text.len() == rest.len());
        let (token, length) = match first {
            _ if is_comment => (None, text.find('\n').unwrap_or(text.len())),
            '\'' | '"' | '`' => {
                quoted(text, first).map_or((Some(Mark(first)), 1), |(token, length)| (Some(token), length))
            }
            _ if first.is_alphanumeric() || first == '_' => {
                let length = text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len());
                let is_prefix = length <= 2
                    && text[..length].chars().all(|c| "rbfuRBF".contains(c))
                    && text[length..].starts_with(['\'', '"']);
                ((!is_prefix).then(|| Name(&text[..length])), length)
            }
            _ => (Some(Mark(first)), first.len_utf8()),
        };
        *rest = &text[length..];
        if token.is_some() {
            return token;
        }
    }
}

/// `None` for a quote that is not closed on its line, such as one in a regular expression.
fn quoted(text: &str, quote: char) -> Option<(Token<'_>, usize)> {
    let delimiter =
        if text.chars().take(3).filter(|&c| c == quote).count() == 3 { &text[..3] } else { &text[..1] };
    let body = &text[delimiter.len()..];
    let mut characters = body.char_indices();
    while let Some((at, character)) = characters.next() {
        match character {
            '\\' => drop(characters.next()),
            '\n' if delimiter.len() == 1 && quote != '`' => return None,
            _ if character == quote && body[at..].starts_with(delimiter) => {
                let value = unescape(&body[..at]);
                return Some((
                    if quote == '`' { Backquoted(value) } else { Text(value) },
                    at + 2 * delimiter.len(),
                ));
            }
            _ => {}
        }
    }
    None
}

/// Fills in `{name}`, `${name}` and `#{name}`.
fn interpolate(text: &str, variables: &FxHashMap<&str, String>) -> String {
    let mut parts = text.split('{');
    let mut filled = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        match part
            .split_once('}')
            .and_then(|(name, after)| Some((variables.get(name).filter(|_| filled.len() < 4096)?, after)))
        {
            Some((value, after)) => {
                filled = format!("{}{value}{after}", filled.strip_suffix(['$', '#']).unwrap_or(&filled))
            }
            None => filled.extend(["{", part]),
        }
    }
    filled
}

/// Replaces a constant expression at the end by its value.
fn fold(tokens: &mut Vec<Token>) -> bool {
    let (length, value) = match tokens.as_slice() {
        [.., Text(left), Mark(operator @ ('+' | '.' | '/')), Text(right)]
            if left.len() + right.len() < 4096 =>
        {
            (3, format!("{left}{}{right}", if *operator == '/' { "/" } else { "" }))
        }
        // What comes before it is not known, so neither is the path.
        [.., Name(_) | Mark(')' | ']'), Mark('+' | '/'), Text(right)] if !right.starts_with(UNKNOWN) => {
            (1, format!("{UNKNOWN}{right}"))
        }
        [.., Name(name), Mark('('), Mark(')')] => match FOLDERS.iter().find(|(function, _)| function == name)
        {
            Some((_, folder)) => (with_qualifiers(tokens, 3), (*folder).to_owned()),
            None => return false,
        },
        [.., Mark(')')] => {
            let inside = tokens
                .iter()
                .rev()
                .skip(1)
                .take(32)
                .take_while(|token| matches!(token, Text(_) | Mark(',')))
                .count();
            let (before, arguments) = tokens[..tokens.len() - 1].split_at(tokens.len() - 1 - inside);
            let parts: Vec<_> = arguments
                .iter()
                .filter_map(|token| if let Text(part) = token { Some(part.as_str()) } else { None })
                .collect();
            match before {
                [.., Mark(']'), Mark('.'), Name("join"), Mark('(')]
                | [.., Text(_), Mark('.'), Name("join"), Mark('(')] => return false,
                _ if parts.is_empty() => return false,
                [.., Text(start), Mark('.'), Name("joinpath"), Mark('(')] => {
                    (inside + 5, format!("{start}/{}", parts.join("/")))
                }
                [.., Name(name), Mark('(')] if crate::shell::arguments::is_listed(PATH_BUILDERS, name) => {
                    (with_qualifiers(tokens, inside + 3), parts.join("/"))
                }
                [.., Name(_) | Mark(')' | ']'), Mark('(')] => return false,
                [.., Mark('(')] if inside == 1 => (3, parts.concat()),
                _ => return false,
            }
        }
        _ => return false,
    };
    tokens.truncate(tokens.len() - length);
    tokens.push(Text(value));
    true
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
