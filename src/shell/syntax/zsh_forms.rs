//! Rewrites zsh's short and alternate forms as the bash forms that mean the same.

use std::iter::Peekable;
use std::vec::IntoIter;

use brush_parser::{SourceSpan, Token};

use super::lifted::END_OF_TEST;
use crate::shell::error::{DEEPEST_NESTING, Error, OUT_OF_PLACE, Result};

/// What an anonymous function is called while it runs.
const ANONYMOUS: &str = "_anonymous_function";
const SEPARATORS: [&str; 3] = [";", "&", "\n"];
const CASE_ENDS: [&str; 3] = [";;", ";&", ";;&"];
const CLOSERS: [&str; 10] = ["}", ")", "do", "done", "then", "elif", "else", "fi", "esac", "end"];

pub fn as_bash(tokens: Vec<Token>) -> Result<Vec<Token>> {
    let mut forms =
        Forms { upcoming: tokens.into_iter().peekable(), written: Vec::new(), depth: 0 };
    forms.list(false)?;
    if forms.upcoming.peek().is_some() { Err(OUT_OF_PLACE) } else { Ok(forms.written) }
}

fn is_redirection(token: &Token) -> bool {
    matches!(token, Token::Operator(text, _) if text.contains(['<', '>']))
}

struct Forms {
    upcoming: Peekable<IntoIter<Token>>,
    written: Vec<Token>,
    depth: usize,
}

impl Forms {
    /// Empty at the end.
    fn peek(&mut self) -> &str {
        self.upcoming.peek().map_or("", Token::to_str)
    }

    fn next_word(&mut self) -> Option<Token> {
        self.upcoming.next_if(|token| matches!(token, Token::Word(word, _) if word != "}"))
    }

    fn skip(&mut self, text: &str) -> bool {
        self.upcoming.next_if(|token| token.to_str() == text).is_some()
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        if self.skip(text) { Ok(()) } else { Err(OUT_OF_PLACE) }
    }

    fn skip_separators(&mut self) {
        while self.skip(";") || self.skip("\n") {}
    }

    fn copy(&mut self) {
        self.written.extend(self.upcoming.next());
    }

    fn copy_words(&mut self) {
        while let Some(word) = self.next_word() {
            self.written.push(word);
        }
    }

    /// Writes the words and operators of a text, which has one space between them.
    fn write(&mut self, text: &str) {
        for part in text.split(' ') {
            let token =
                if matches!(part, "\n" | "(" | ")") { Token::Operator } else { Token::Word };
            self.written.push(token(part.to_owned(), SourceSpan::default()));
        }
    }

    /// Commands up to a closing word. A condition also ends where its body follows it directly.
    /// What is written is never empty, and ends in a separator.
    fn list(&mut self, is_condition: bool) -> Result<()> {
        let start = self.written.len();
        loop {
            self.skip_separators();
            let next = self.peek();
            if next.is_empty() || CLOSERS.contains(&next) || CASE_ENDS.contains(&next) {
                break;
            }
            self.chain()?;
            let is_separated = SEPARATORS.contains(&self.peek());
            if self.peek() == "&" {
                self.copy()
            } else {
                self.write("\n")
            }
            if !is_separated && is_condition {
                break;
            }
        }
        if self.written.len() == start {
            self.write(": \n");
        }
        Ok(())
    }

    /// Commands joined by `&&`, `||` and pipes.
    fn chain(&mut self) -> Result<()> {
        self.command()?;
        while matches!(self.peek(), "&&" | "||" | "|" | "|&") {
            self.copy();
            while self.skip("\n") {}
            self.command()?;
        }
        Ok(())
    }

    fn command(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth > DEEPEST_NESTING {
            return Err(Error::TooDeep);
        }
        while self.skip("time") || self.skip("coproc") || self.skip("nocorrect") {}
        if self.peek() == "!" {
            self.copy();
        }
        match self.peek() {
            "for" | "foreach" => self.for_loop()?,
            "while" | "until" => {
                self.copy();
                self.list(true)?;
                self.loop_body()?;
            }
            "repeat" => {
                self.upcoming.next();
                self.write("while :");
                let count = self.next_word().ok_or(OUT_OF_PLACE)?;
                self.written.push(count);
                self.write("\n");
                self.loop_body()?;
            }
            "if" => self.conditional()?,
            "case" => self.case()?,
            "{" => self.group()?,
            "(" => self.subshell()?,
            "function" => {
                self.upcoming.next();
                let mut names = Vec::new();
                while self.peek() != "{"
                    && let Some(name) = self.next_word()
                {
                    names.push(name);
                }
                if self.skip("(") {
                    self.expect(")")?;
                }
                self.function(names.into_iter().next())?;
            }
            _ => self.simple_command()?,
        }
        self.redirections();
        self.depth -= 1;
        Ok(())
    }

    fn redirections(&mut self) {
        loop {
            let next = self.peek();
            if next.len() <= 2 && next.parse::<u8>().is_ok() {
                self.copy();
            } else if self.upcoming.peek().is_some_and(is_redirection) {
                self.copy();
                self.copy();
            } else {
                return;
            }
        }
    }

    fn simple_command(&mut self) -> Result<()> {
        let start = self.written.len();
        loop {
            let length = self.written.len();
            self.copy_words();
            self.redirections();
            if self.skip(END_OF_TEST) {
                return Ok(());
            }
            if self.peek() == "("
                && self.written.last().is_some_and(|word| word.to_str().ends_with('='))
            {
                self.copy();
                self.words_in_parentheses()?;
                self.write(")");
            } else if self.skip("(") {
                self.expect(")")?;
                let name = self.written.drain(start..).next();
                return self.function(name);
            }
            if self.written.len() == length {
                return if length == start { Err(OUT_OF_PLACE) } else { Ok(()) };
            }
        }
    }

    /// From after the `(` to after the `)`, neither of which is written.
    fn words_in_parentheses(&mut self) -> Result<()> {
        self.copy_words();
        while self.skip("\n") {
            self.copy_words();
        }
        self.expect(")")
    }

    fn subshell(&mut self) -> Result<()> {
        self.expect("(")?;
        if self.skip(")") {
            return self.function(None);
        }
        self.write("( \n");
        self.list(false)?;
        self.write(")");
        self.expect(")")
    }

    /// From after its `()`. One with no name is called at once, with the words that follow it.
    fn function(&mut self, name: Option<Token>) -> Result<()> {
        let is_anonymous = name.is_none();
        match name {
            Some(name) => self.written.push(name),
            None => self.write(&format!("{{ {ANONYMOUS}")),
        }
        self.write("( ) {");
        self.skip_separators();
        self.command()?;
        self.write("\n }");
        if is_anonymous {
            self.write(&format!("\n {ANONYMOUS}"));
            self.copy_words();
            self.write("\n }");
        }
        Ok(())
    }

    /// `{ ... }`, whose braces are not written.
    fn braced_list(&mut self) -> Result<()> {
        self.expect("{")?;
        self.list(false)?;
        self.expect("}")
    }

    fn group(&mut self) -> Result<()> {
        self.write("{");
        self.braced_list()?;
        if self.skip("always") {
            self.braced_list()?;
        }
        self.write("}");
        Ok(())
    }

    /// Several variables become one word, with spaces between them.
    fn for_loop(&mut self) -> Result<()> {
        let runs_to_end = self.peek() == "foreach";
        self.upcoming.next();
        let mut names = vec![self.next_word().ok_or(OUT_OF_PLACE)?.to_str().to_owned()];
        while !matches!(self.peek(), "in" | "do" | "{")
            && let Some(name) = self.next_word()
        {
            names.push(name.to_str().to_owned());
        }
        self.write("for");
        self.written.push(Token::Word(names.join(" "), SourceSpan::default()));
        while self.skip("\n") {}
        if self.peek() == "in" {
            self.copy_words();
        } else if self.skip("(") {
            self.write("in");
            self.words_in_parentheses()?;
        }
        self.write("\n");
        self.skip_separators();
        if !runs_to_end || matches!(self.peek(), "do" | "{") {
            return self.loop_body();
        }
        self.write("do");
        self.list(false)?;
        self.write("done");
        self.expect("end")
    }

    fn loop_body(&mut self) -> Result<()> {
        self.skip_separators();
        self.write("do");
        if self.skip("do") {
            self.list(false)?;
            self.expect("done")?;
        } else {
            self.short_body()?;
        }
        self.write("done");
        Ok(())
    }

    fn short_body(&mut self) -> Result<()> {
        if self.peek() == "{" {
            return self.braced_list();
        }
        self.chain()?;
        self.write("\n");
        Ok(())
    }

    fn conditional(&mut self) -> Result<()> {
        let mut is_long = false;
        while !is_long && self.peek() == "if" || self.peek() == "elif" {
            self.copy();
            self.list(true)?;
            self.write("then");
            is_long = self.skip("then");
            if is_long {
                self.list(false)?
            } else {
                self.short_body()?
            }
            if self.peek() != "elif" {
                break;
            }
        }
        if self.peek() == "else" {
            self.copy();
            if is_long { self.list(false)? } else { self.short_body()? }
        }
        self.write("fi");
        if is_long { self.expect("fi") } else { Ok(()) }
    }

    fn case(&mut self) -> Result<()> {
        self.copy();
        self.copy();
        self.skip_separators();
        let closing = if self.skip("{") { "}" } else { self.expect("in").map(|()| "esac")? };
        self.write("in");
        loop {
            self.skip_separators();
            if self.skip(closing) {
                self.write("esac");
                return Ok(());
            }
            self.skip("(");
            self.copy_words();
            while self.peek() == "|" {
                self.copy();
                self.copy_words();
            }
            self.expect(")")?;
            self.write(")");
            self.list(false)?;
            if CASE_ENDS.contains(&self.peek()) {
                self.copy();
            }
        }
    }
}
