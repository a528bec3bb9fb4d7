//! Settings that are written as code: Terraform's variables, and Python's and PHP's settings files.
//! Only the assignments at the top level are read, and nothing is run.

use super::document::{Content, Document, Flaw, Format, Scalar};
use super::lexer::{Lexeme, lexemes};
use super::syntax::range_in;
use crate::secrets::names;

const MOST_DEPTH: usize = 32;

pub(super) fn read(text: &str, document: &mut Document) {
    let (mut lexemes, unclosed) = lexemes(text, document.format);
    lexemes.retain(|lexeme| !matches!(lexeme, Lexeme::Comment(_)));
    let mut reader = Reader { text, rest: &lexemes, document, depth: 0 };
    while !reader.rest.is_empty() {
        reader.statement();
    }
    if let Some(line) = unclosed {
        document.flaws.push(Flaw { line, cause: "a quote is not closed" });
        document.unsure_from = Some(0);
    }
}

struct Reader<'a, 'text> {
    text: &'text str,
    rest: &'a [Lexeme<'text>],
    document: &'a mut Document,
    depth: usize,
}

impl Reader<'_, '_> {
    fn statement(&mut self) {
        use Lexeme::{Mark, Text, Word};
        let format = self.document.format;
        let (name, rest): (Option<&str>, _) = match (format, self.rest) {
            (Format::Php, [Word("define"), Mark("("), Text(name, _), Mark(","), rest @ ..]) => {
                (Some(&name.text), rest)
            }
            (Format::Php, [Word("return"), rest @ ..]) if opening(rest).is_some() => (None, rest),
            (Format::Php, [Word("const"), Word(name), Mark("="), rest @ ..]) => (Some(name), rest),
            (Format::Python, [Word(name), Mark(":"), Word(_), Mark("="), rest @ ..]) => {
                (Some(name), rest)
            }
            (_, [Word(name), Mark("="), rest @ ..]) => (Some(name.trim_start_matches('$')), rest),
            (_, [Word(name), Mark("["), Text(_, _), Mark("]"), ..]) => return self.indexed(name),
            _ => return self.skip_statement(),
        };
        self.rest = rest;
        self.value(None, name);
        self.skip_statement();
    }

    /// `$config['db']['password'] = ...`.
    fn indexed(&mut self, name: &str) {
        let (mut keys, mut rest) = (vec![name.trim_start_matches('$')], &self.rest[1..]);
        while let [Lexeme::Mark("["), Lexeme::Text(key, _), Lexeme::Mark("]"), after @ ..] = rest {
            keys.push(&key.text);
            rest = after;
        }
        if let ([Lexeme::Mark("="), value @ ..], Some((last, tables))) = (rest, keys.split_last()) {
            let add =
                |parent, name: &&str| Some(self.document.add(parent, Some(name), Content::Table));
            let parent = tables.iter().fold(None, add);
            self.rest = value;
            self.value(parent, Some(last));
        }
        self.skip_statement();
    }

    /// Passes over the rest of a statement, with the blocks in it.
    fn skip_statement(&mut self) {
        let mut depth = 0usize;
        while let Some((first, rest)) = self.rest.split_first() {
            self.rest = rest;
            match first {
                Lexeme::Mark("(" | "[" | "{") => depth += 1,
                Lexeme::Mark("}") if depth == 1 && self.document.format == Format::Php => return,
                Lexeme::Mark(")" | "]" | "}") => depth = depth.saturating_sub(1),
                Lexeme::End if depth == 0 => return,
                _ => {}
            }
        }
    }

    fn value(&mut self, parent: Option<usize>, name: Option<&str>) {
        let length = value_length(self.rest);
        let (value, rest) = self.rest.split_at(length);
        match (value, opening(value)) {
            ([Lexeme::Text(scalar, written)], _) => {
                self.literal(parent, name, scalar.clone(), written)
            }
            ([Lexeme::Word(word)], _) if is_literal(word) => {
                let is_nothing = ["none", "null"].iter().any(|own| own.eq_ignore_ascii_case(word));
                let scalar = Scalar::new(if is_nothing { "" } else { word });
                self.literal(parent, name, scalar, word);
            }
            (_, Some(inside))
                if self.depth < MOST_DEPTH && value_length_inside(inside) + 1 == inside.len() =>
            {
                self.rest = &inside[..inside.len() - 1];
                self.collection(parent, name);
            }
            _ => self.computed(value, parent, name),
        }
        self.rest = rest;
    }

    fn literal(
        &mut self,
        parent: Option<usize>,
        name: Option<&str>,
        scalar: Scalar,
        written: &str,
    ) {
        self.document.add(parent, name, Content::Scalar(scalar));
        self.document.locate(range_in(self.text, written), range_in(self.text, written));
    }

    /// Reads all of `rest` as a table's or a list's items.
    fn collection(&mut self, parent: Option<usize>, name: Option<&str>) {
        let own = self.document.add(parent, name, Content::List);
        self.depth += 1;
        while !self.rest.is_empty() {
            match self.rest {
                [Lexeme::End | Lexeme::Mark("," | ")" | "]" | "}"), rest @ ..] => self.rest = rest,
                [
                    key @ (Lexeme::Text(_, _) | Lexeme::Word(_)),
                    Lexeme::Mark("=" | ":" | "=>"),
                    rest @ ..,
                ] => {
                    self.document.nodes[own].content = Content::Table;
                    self.rest = rest;
                    self.value(Some(own), Some(key.text()));
                }
                _ => self.value(Some(own), None),
            }
        }
        self.depth -= 1;
    }

    /// An expression counts for each string in it, such as the default in `env("NAME", "default")`.
    fn computed(&mut self, value: &[Lexeme], parent: Option<usize>, name: Option<&str>) {
        let count = self.document.nodes.len();
        for (index, lexeme) in value.iter().enumerate() {
            let is_looked_up =
                matches!(value[..index], [.., Lexeme::Word(_), Lexeme::Mark("(" | "[")]);
            if let Lexeme::Text(scalar, _) = lexeme
                && !(is_looked_up && names::is_showable(&scalar.text))
            {
                let scalar = Scalar { is_computed: true, ..scalar.clone() };
                self.document.add(parent, name, Content::Scalar(scalar));
            }
        }
        if self.document.nodes.len() == count {
            self.document.add(
                parent,
                name,
                Content::Scalar(Scalar { is_computed: true, ..Scalar::default() }),
            );
        }
    }
}

/// What follows the bracket, if `lexemes` start with a list or a table.
fn opening<'a, 'text>(lexemes: &'a [Lexeme<'text>]) -> Option<&'a [Lexeme<'text>]> {
    match lexemes {
        [Lexeme::Mark("(" | "[" | "{"), inside @ ..]
        | [Lexeme::Word("array" | "dict"), Lexeme::Mark("("), inside @ ..] => Some(inside),
        _ => None,
    }
}

/// How many lexemes come before the end of the value that they start with.
fn value_length(lexemes: &[Lexeme]) -> usize {
    length_until(lexemes, |lexeme| matches!(lexeme, Lexeme::End | Lexeme::Mark(",")))
}

/// How many lexemes come before the bracket that closes what they are in.
fn value_length_inside(lexemes: &[Lexeme]) -> usize {
    length_until(lexemes, |_| false)
}

fn length_until(lexemes: &[Lexeme], ends: fn(&Lexeme) -> bool) -> usize {
    let mut depth = 0;
    let is_end = |lexeme: &Lexeme| {
        match lexeme {
            Lexeme::Mark("(" | "[" | "{") => depth += 1,
            Lexeme::Mark(")" | "]" | "}") => depth -= 1,
            _ => {}
        }
        depth < 0 || depth == 0 && ends(lexeme)
    };
    lexemes.iter().position(is_end).unwrap_or(lexemes.len())
}

fn is_literal(word: &str) -> bool {
    word.trim_start_matches('-').starts_with(|c: char| c.is_ascii_digit())
        || ["true", "false", "none", "null"].iter().any(|own| own.eq_ignore_ascii_case(word))
}
