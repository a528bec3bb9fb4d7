//! Splits a command line into operators and words, and limits how deeply it nests.

use brush_parser::Token;

use super::lifted::{END_OF_TEST, EXTENDED_TEST, Lifted};
use super::scanner::{Open, Scanner, number_range};
use crate::shell::dialect::Dialect;
use crate::shell::error::{Error, Result};

/// Longest first.
const OPERATORS: [&str; 23] = [
    "&>>", "<<<", "<<-", ";;&", "&&", "||", ";;", ";&", "|&", "<<", ">>", "<&", ">&", "<>", ">|",
    "&>", "<", ">", "|", "&", ";", "(", ")",
];

/// Zsh's further operators, longest first, and bash's for the same.
const ZSH_OPERATORS: [(&str, &str); 11] = [
    (">>&", "&>>"),
    (">>!", ">>"),
    (">>|", ">>"),
    (">&!", "&>"),
    (">&|", "&>"),
    ("&>!", "&>"),
    ("&>|", "&>"),
    (">!", ">"),
    ("&!", "&"),
    ("&|", "&"),
    (";|", ";;&"),
];

/// Words after which a command may start.
const BEFORE_COMMAND: [&str; 15] = [
    "{", "}", "!", "if", "then", "elif", "else", "fi", "while", "until", "do", "done", "esac",
    "time", "coproc",
];

pub(super) fn tokenize(
    text: &str,
    start: usize,
    dialect: Dialect,
) -> Result<(Vec<Token>, Vec<Lifted>)> {
    let mut scanner = Scanner::new(text, start, 0, dialect == Dialect::Zsh);
    scanner.scan()?;
    Ok((scanner.tokens, scanner.lifted))
}

impl Scanner<'_> {
    /// Moves past the `)` that ends a substitution, and gives the offset of that `)`.
    pub fn skip_substitution(&mut self) -> Result<usize> {
        let mut inner = Self {
            in_substitution: true,
            ..Self::new(self.text, self.at, self.depth, self.is_zsh)
        };
        inner.deepen(1)?;
        inner.scan()?;
        self.at = inner.at + 1;
        Ok(inner.at)
    }

    fn scan(&mut self) -> Result<()> {
        loop {
            self.skip_blanks();
            let rest = self.rest();
            if rest.is_empty() {
                let is_complete = !self.in_substitution && self.open.is_empty();
                return if is_complete {
                    Ok(())
                } else {
                    Err(Error::Syntax("a bracket or block is not closed"))
                };
            } else if rest.starts_with(')') && self.in_substitution && self.open.is_empty() {
                return Ok(());
            } else if rest.starts_with('\n') {
                self.at += 1;
                self.push_operator("\n", self.at - 1);
                (self.starts_command, self.in_loop_head) = (true, false);
                self.read_documents()?;
            } else if !self.scan_arithmetic_command()? {
                match self.operator() {
                    Some(_) if self.is_zsh && self.starts_zsh_pattern() => self.scan_word()?,
                    Some(operator) => self.scan_operator(operator)?,
                    None => self.scan_word()?,
                }
            }
        }
    }

    pub fn skip_blanks(&mut self) {
        loop {
            self.at += match self.rest().as_bytes() {
                [b' ' | b'\t', ..] => 1,
                [b'\\', b'\n', ..] => 2,
                comment @ [b'#', ..] => memchr::memchr(b'\n', comment).unwrap_or(comment.len()),
                _ => return,
            };
        }
    }

    fn operator(&self) -> Option<&'static str> {
        let rest = self.rest();
        let is_possible = rest.starts_with(['&', '|', ';', '<', '>', '(', ')'])
            && !matches!(rest.get(..2), Some("<(" | ">("));
        if !is_possible {
            return None;
        }
        let of_zsh = if self.is_zsh { &ZSH_OPERATORS[..] } else { &[] };
        of_zsh
            .iter()
            .map(|(typed, _)| *typed)
            .chain(OPERATORS)
            .find(|operator| rest.starts_with(operator))
    }

    /// Whether a `(` or `<` starts a word, as in `(a|b).txt` and `<1-9>.txt`.
    fn starts_zsh_pattern(&self) -> bool {
        let rest = self.rest();
        if !rest.starts_with('(') {
            return number_range(rest).is_some();
        }
        match self.open.last() {
            // Otherwise it is the `(` that may come before the whole pattern.
            Some(Open::Pattern) => rest
                .split_whitespace()
                .next()
                .is_some_and(|word| word.matches(')').count() > word.matches('(').count()),
            _ if rest.starts_with("()")
                || self.in_loop_head
                || self.text[..self.at].ends_with('=') =>
            {
                false
            }
            Some(Open::Array) => true,
            _ => !self.starts_command,
        }
    }

    /// `((...))` becomes `: $((...))`, and the head of `for ((...))` becomes `_ in $((...));`.
    fn scan_arithmetic_command(&mut self) -> Result<bool> {
        let (start, is_loop) = (self.at, self.last_is("for"));
        if !self.rest().starts_with("((") || !(self.starts_command || is_loop) {
            return Ok(false);
        }
        let Some(expression) = self.arithmetic(2)? else { return Ok(false) };
        for word in if is_loop { "_ in" } else { ":" }.split(' ').chain([expression.as_str()]) {
            self.push_word(word.to_owned(), start);
        }
        self.skip_blanks();
        self.in_loop_head = false;
        if self.is_zsh && !is_loop {
            self.push_operator(END_OF_TEST, start);
        }
        if is_loop && !self.rest().starts_with(';') {
            self.push_operator(";", start);
        }
        self.starts_command = is_loop || self.is_zsh;
        Ok(true)
    }

    fn scan_operator(&mut self, operator: &'static str) -> Result<()> {
        let start = self.at;
        self.at += operator.len();
        let operator = ZSH_OPERATORS
            .iter()
            .find(|(typed, _)| *typed == operator)
            .map_or(operator, |(_, same)| same);
        let in_loop_head = std::mem::take(&mut self.in_loop_head);
        match (operator, self.open.last()) {
            ("<<" | "<<-", _) => return self.scan_document_start(operator == "<<-", start),
            ("(", Some(Open::Pattern)) => {}
            ("(", _) => {
                let is_array = in_loop_head || self.text[..start].ends_with('=');
                if self.last_is("(") {
                    // The grammar would take any two opening parentheses for arithmetic.
                    self.push_operator("\n", start);
                }
                self.enter(if is_array { Open::Array } else { Open::Parenthesis })?;
            }
            (")", Some(Open::Parenthesis | Open::Array | Open::Pattern)) => self.leave(),
            (")", _) => return Err(Error::Syntax("a `)` closes nothing")),
            (";;" | ";&" | ";;&", Some(Open::Case)) => self.enter(Open::Pattern)?,
            _ => {}
        }
        self.starts_command = !operator.contains(['<', '>']);
        self.push_operator(operator, start);
        Ok(())
    }

    fn scan_word(&mut self) -> Result<()> {
        let start = self.at;
        let is_command =
            self.starts_command && !matches!(self.open.last(), Some(Open::Array | Open::Pattern));
        // In zsh, `{echo a}` is a group.
        let opens_group =
            self.is_zsh && self.rest().starts_with('{') && !self.rest().starts_with("{}");
        let mut word = if is_command && (self.rest().starts_with("!(") || opens_group) {
            self.at += 1;
            self.text[start..self.at].to_owned()
        } else {
            self.word()?
        };
        if self.is_zsh && word.len() > 1 && closes_group(&word) {
            word.pop();
            self.at -= 1;
        }
        let names_function = self.last_is("function");
        let opens_patterns = (word == "in" || self.is_zsh && word == "{")
            && self.open.last() == Some(&Open::Case)
            && self.subject_of_case_is_last();
        let ends_patterns = (word == "esac" || self.is_zsh && word == "}")
            && self.starts_command
            && self.open.last() == Some(&Open::Pattern);
        self.starts_command = names_function || opens_patterns;
        if opens_patterns {
            self.enter(Open::Pattern)?;
        } else if ends_patterns {
            self.leave();
            self.leave();
        } else if is_command {
            match word.as_str() {
                "[[" => return self.scan_test(start),
                "select" => word = "for".to_owned(),
                _ => {}
            }
            self.follow_keyword(&word)?;
        } else {
            let ends_loop_head = word == "do"
                && self.tokens.iter().rev().nth(1).is_some_and(|token| token.to_str() == "for");
            let ends_zsh_head = matches!(&*word, "{" | "}") || self.last_is("repeat");
            self.starts_command |= ends_loop_head || self.is_zsh && ends_zsh_head;
        }
        self.in_loop_head &= word != "in" && !self.starts_command;
        let is_descriptor = word.bytes().all(|byte| byte.is_ascii_digit())
            || word.starts_with('{') && word.ends_with('}');
        if is_descriptor
            && word.len() > 2
            && !word.contains(',')
            && self.rest().starts_with(['<', '>'])
        {
            word = "9".to_owned();
        }
        self.push_word(word, start);
        Ok(())
    }

    /// Follows the blocks that a command's first word opens and closes.
    fn follow_keyword(&mut self, word: &str) -> Result<()> {
        self.starts_command = BEFORE_COMMAND.contains(&word);
        match word {
            "case" => self.enter(Open::Case)?,
            "esac" if self.open.last() == Some(&Open::Case) => self.leave(),
            // Zsh's short forms have no closing word. Rewriting them limits their depth.
            _ if self.is_zsh => self.in_loop_head = matches!(word, "for" | "foreach"),
            "for" | "{" | "if" | "while" | "until" => self.enter(Open::Block)?,
            "}" | "fi" | "done" if self.open.last() == Some(&Open::Block) => self.leave(),
            _ => {}
        }
        Ok(())
    }

    fn subject_of_case_is_last(&self) -> bool {
        let mut words =
            self.tokens.iter().rev().map(Token::to_str).skip_while(|token| *token == "\n");
        words.nth(1) == Some("case")
    }

    /// `[[ ... ]]` becomes a simple command, with its operators quoted.
    fn scan_test(&mut self, start: usize) -> Result<()> {
        self.push_word(EXTENDED_TEST.to_owned(), start);
        loop {
            self.at = self.text.len() - self.rest().trim_start_matches([' ', '\t', '\n']).len();
            let start = self.at;
            let continuation = self.rest().starts_with("\\\n").then_some("\\\n");
            if let Some(operator) = self.operator().or(continuation) {
                self.at += operator.len();
                self.push_word(format!("'{operator}'"), start);
                continue;
            }
            match self.word()? {
                word if word.is_empty() => return Err(Error::Syntax("a `[[` is not closed")),
                word if word == "]]" => break,
                word => self.push_word(word, start),
            }
        }
        if self.is_zsh {
            self.push_operator(END_OF_TEST, start);
        }
        self.starts_command = true;
        Ok(())
    }
}

/// Whether a word ends in a `}` that it has not opened.
fn closes_group(word: &str) -> bool {
    let (mut bytes, mut quote, mut depth) = (word.bytes(), None, 0_usize);
    while let Some(byte) = bytes.next() {
        match (byte, quote) {
            (_, Some(open)) if byte == open => quote = None,
            (b'\\', None | Some(b'"')) => drop(bytes.next()),
            (b'\'' | b'"', None) => quote = Some(byte),
            (b'{', None) => depth += 1,
            (b'}', None) if depth == 0 && bytes.len() == 0 => return true,
            (b'}', None) => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    false
}
