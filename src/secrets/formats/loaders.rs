//! How each loader reads one dotenv value. They disagree on `#`, `$`, quotes and backslashes, and a
//! program prints the value as its own loader read it.

use super::syntax::unquoted;

/// What a variable is set to by the file's earlier lines.
pub type EarlierLines<'a> = &'a dyn Fn(&str) -> Option<String>;

#[derive(Clone, Copy, PartialEq)]
enum References {
    Kept,
    /// `${NAME}` is filled in.
    Braced,
    /// So is `$NAME`, and `\$` is a dollar sign.
    All,
    /// So is `$NAME`, but not in single quotes, and `$$` is a dollar sign.
    AllButSingleQuoted,
}

struct Loader {
    /// Otherwise a comment starts only after a space.
    any_hash_starts_comment: bool,
    /// Whether a quote ends at the first one like it, even after a backslash.
    ends_at_first_quote: bool,
    /// The characters that a backslash escapes, in double quotes and in single ones.
    escapes: (&'static str, &'static str),
    references: References,
}

const NPM_DOTENV: Loader = Loader {
    any_hash_starts_comment: true,
    ends_at_first_quote: false,
    escapes: ("nr", ""),
    references: References::Kept,
};
const DOTENV_EXPAND: Loader = Loader { references: References::All, ..NPM_DOTENV };
const NODE_ENV_FILE: Loader =
    Loader { ends_at_first_quote: true, escapes: ("n", ""), ..NPM_DOTENV };
const PYTHON_DOTENV: Loader = Loader {
    any_hash_starts_comment: false,
    ends_at_first_quote: false,
    escapes: ("\\'\"abfnrtv", "\\'"),
    references: References::Braced,
};
const COMPOSE: Loader = Loader {
    escapes: ("\\\"$abfnrtv", "'"),
    references: References::AllButSingleQuoted,
    ..PYTHON_DOTENV
};

/// Each different value that some loader makes of `raw`, which is all that follows the `=`.
pub fn readings(raw: &str, variables: EarlierLines) -> Vec<String> {
    let raw = raw.trim();
    let is_disputed = |byte| {
        matches!(byte, b' ' | b'"'..=b'$' | b'&' | b'\'' | b';' | b'<' | b'>' | b'\\' | b'`' | b'|')
    };
    if !unquoted(raw).bytes().any(is_disputed) {
        return Vec::new();
    }
    let loaders = [NPM_DOTENV, DOTENV_EXPAND, NODE_ENV_FILE, PYTHON_DOTENV, COMPOSE];
    let mut readings: Vec<String> =
        loaders.iter().map(|loader| loader.read(raw, variables)).collect();
    readings.push(as_the_shell_reads(raw, variables));
    readings.sort_unstable();
    readings.dedup();
    readings
}

impl Loader {
    fn read(&self, raw: &str, variables: EarlierLines) -> String {
        let (text, quote) = self.unquote(raw);
        let escapes = match quote {
            Some('"') => self.escapes.0,
            Some('\'') => self.escapes.1,
            _ => "",
        };
        let references = match self.references {
            References::AllButSingleQuoted if quote == Some('\'') => References::Kept,
            references => references,
        };
        let (mut meant, mut rest) = (String::with_capacity(text.len()), text);
        while let Some(first) = rest.chars().next() {
            let second = rest[first.len_utf8()..].chars().next();
            let (character, length) = match (first, second, references) {
                ('\\', Some(second), _) if escapes.contains(second) => (unescaped(second), 2),
                ('\\', Some('$'), References::All)
                | ('$', Some('$'), References::AllButSingleQuoted) => ('$', 2),
                ('$', Some('{'), References::Braced)
                | ('$', _, References::All | References::AllButSingleQuoted) => {
                    rest = expand(rest, variables, &mut meant);
                    continue;
                }
                _ => (first, first.len_utf8()),
            };
            meant.push(character);
            rest = &rest[length..];
        }
        meant
    }

    fn unquote<'a>(&self, raw: &'a str) -> (&'a str, Option<char>) {
        if let Some(quote) = raw.chars().next().filter(|first| "\"'`".contains(*first)) {
            let inside = &raw[1..];
            let ends_value = |at: &usize| {
                let rest = inside[at + 1..].trim_start();
                self.ends_at_first_quote || rest.is_empty() || rest.starts_with('#')
            };
            if let Some(close) = inside.match_indices(quote).map(|(at, _)| at).find(ends_value) {
                return (&inside[..close], Some(quote));
            }
        }
        let comment = if self.any_hash_starts_comment { "#" } else { " #" };
        (raw.split(comment).next().unwrap_or(raw).trim_end(), None)
    }
}

fn unescaped(letter: char) -> char {
    match letter {
        'a' => '\x07',
        'b' => '\x08',
        'f' => '\x0c',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'v' => '\x0b',
        other => other,
    }
}

/// Appends what the `$` at the start of `text` stands for, and returns the rest. An unknown name
/// stands for nothing.
fn expand<'a>(text: &'a str, variables: EarlierLines, meant: &mut String) -> &'a str {
    let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    if let Some((inside, rest)) = text.strip_prefix("${").and_then(|rest| rest.split_once('}')) {
        let (name, default) = inside.split_once(":-").unwrap_or((inside, ""));
        meant.push_str(&variables(name).unwrap_or_else(|| default.to_owned()));
        rest
    } else if text[1..].starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') {
        let rest = text[1..].trim_start_matches(is_name);
        meant.extend(variables(&text[1..text.len() - rest.len()]));
        rest
    } else {
        meant.push('$');
        &text[1..]
    }
}

/// The first word, as `source` assigns it. The shell takes what follows for a command.
fn as_the_shell_reads(raw: &str, variables: EarlierLines) -> String {
    let (mut meant, mut rest, mut quote) = (String::with_capacity(raw.len()), raw, None);
    while let Some(first) = rest.chars().next() {
        let mut after = rest[first.len_utf8()..].chars();
        match (quote, first, after.clone().next()) {
            (None, '"' | '\'', _) => quote = Some(first),
            (Some(open), ..) if open == first => quote = None,
            (Some('\''), ..) => meant.push(first),
            (None, ' ' | '\t' | '&' | ';' | '|' | '<' | '>', _) => break,
            (None, '\\', _) | (_, '\\', Some('"' | '\\' | '$' | '`')) => meant.extend(after.next()),
            // A script's arguments, of which there are none.
            (_, '$', Some('1'..='9' | '@' | '*' | '!')) => _ = after.next(),
            (_, '$', _) => after = expand(rest, variables, &mut meant).chars(),
            _ => meant.push(first),
        }
        rest = after.as_str();
    }
    meant
}
