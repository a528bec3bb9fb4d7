//! Cmd's text, as the PowerShell tree that does the same.

use super::cursor::{Cursor, is_name_part};
use super::tree::{Argument, Block, Expression, Stage, Statement};
use crate::shell::error::{OUT_OF_PLACE, Result};

/// Programs whose names PowerShell gives to cmdlets.
const SHADOWED: [&str; 4] = ["fc", "sc", "sort", "where"];

/// Whether a `)` ends the commands at hand. Elsewhere it is text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Level {
    Top,
    InParentheses,
}

impl Cursor<'_> {
    pub fn cmd_block(&mut self, level: Level) -> Result<Block> {
        let mut statements = Vec::new();
        loop {
            let separator = self.take_while(|c| c.is_whitespace() || c == '&' || c == '|');
            if self.rest.is_empty() || level == Level::InParentheses && self.take(")") {
                return Ok(statements.into());
            }
            let statement = self.nested(|this| this.cmd_statement(level))?;
            statements.push(if separator.contains("&&") || separator.contains("||") {
                Statement::Perhaps { subject: None, body: [statement].into() }
            } else {
                statement
            });
        }
    }

    fn cmd_statement(&mut self, level: Level) -> Result<Statement> {
        self.take_while(|c| c == '@' || c == ' ');
        if self.take_keyword("if") {
            return self.cmd_if(level);
        }
        if self.take_keyword("for") {
            return self.cmd_for(level);
        }
        if self.take_keyword("rem") || self.take("::") {
            self.take_while(|c| c != '\n');
            return Ok(Statement::Count);
        }
        let mut stages = vec![self.cmd_stage(level)?];
        while !self.rest.starts_with("||") && self.take("|") {
            stages.push(self.cmd_stage(level)?);
        }
        Ok(Statement::Pipeline(stages))
    }

    fn cmd_body(&mut self, level: Level) -> Result<Block> {
        Ok([self.nested(|this| this.cmd_statement(level))?].into())
    }

    /// Only `exist` is worked out.
    fn cmd_if(&mut self, level: Level) -> Result<Statement> {
        self.take_keyword("/i");
        let is_negated = self.take_keyword("not");
        let mut condition = Expression::Variable("?".to_owned());
        if self.take_keyword("exist") {
            condition = Expression::Group(command("test-path", vec![self.cmd_word(level)?]));
        } else {
            let _ = self.take_keyword("defined") || self.take_keyword("errorlevel");
            self.cmd_word(level)?;
            let operators = ["==", "equ", "neq", "lss", "leq", "gtr", "geq"];
            if operators.into_iter().any(|operator| self.take_keyword(operator)) {
                self.cmd_word(level)?;
            }
        }
        if is_negated {
            condition = Expression::Not(Box::new(condition));
        }
        let condition = [Statement::Pipeline(vec![Stage::of(condition, None)])].into();
        let mut clauses = vec![(Some(condition), self.cmd_body(level)?)];
        if self.take_keyword("else") {
            clauses.push((None, self.cmd_body(level)?));
        }
        Ok(Statement::If(clauses))
    }

    /// `/f` goes through lines, and `/r` through a tree.
    fn cmd_for(&mut self, level: Level) -> Result<Statement> {
        let (takes_lines, is_recursive) = (self.take_keyword("/f"), self.take_keyword("/r"));
        self.take_through("%")?;
        self.take("%");
        let variable = self.take_while(is_name_part).to_lowercase();
        self.take_through("(")?;
        let source = if takes_lines && self.take("'") {
            let line = self.take_through("')")?.replace('^', "");
            Cursor::new(&line, None).cmd_block(Level::Top)?
        } else {
            let mut words = Vec::new();
            while !self.take_keyword(")") {
                words.push(self.cmd_word(Level::InParentheses)?);
            }
            let names = Expression::List(words);
            match (takes_lines, is_recursive) {
                (true, _) => command("get-content", vec![names]),
                (_, true) => command("get-childitem", vec![names, Expression::Bare("/s".into())]),
                _ => command("get-item", vec![names]),
            }
        };
        self.take_keyword("do");
        let sets_environment =
            self.rest.trim_start_matches([' ', '@', '(']).to_lowercase().starts_with("set ");
        Ok(Statement::Foreach { variable, source, body: self.cmd_body(level)?, sets_environment })
    }

    fn cmd_stage(&mut self, level: Level) -> Result<Stage> {
        self.take_keyword("call");
        let mut group = None;
        if self.take("(") {
            group = Some(self.nested(|this| this.cmd_block(Level::InParentheses))?);
        }
        let (mut words, mut redirections) = (Vec::new(), Vec::new());
        loop {
            self.take_while(|c| c.is_whitespace() && c != '\n');
            if let Some(redirection) = self.redirection_to(|this| this.cmd_word(level))? {
                redirections.extend(redirection);
            } else if group.is_some() || self.peek().is_none_or(|next| ends_command(next, level)) {
                break;
            } else {
                words.push(self.cmd_word(level)?);
            }
        }
        let mut words = words.into_iter();
        let head = match (group, words.next()) {
            (Some(block), _) => {
                return Ok(Stage { redirections, ..Stage::of(Expression::Group(block), None) });
            }
            (_, Some(Expression::Bare(name))) if SHADOWED.contains(&&*name.to_lowercase()) => {
                Expression::Bare(name + ".exe")
            }
            (_, head) => head.ok_or(OUT_OF_PLACE)?,
        };
        Ok(Stage { redirections, ..Stage::of(head, Some(words.map(Argument::Value).collect())) })
    }

    fn cmd_word(&mut self, level: Level) -> Result<Expression> {
        self.take_while(|c| c == ' ' || c == '\t');
        let (start, mut parts, mut is_quoted) = (self.rest.len(), Vec::new(), false);
        let mut text = String::new();
        while let Some(next) = self.peek() {
            let ends = next.is_whitespace() || "<>".contains(next) || ends_command(next, level);
            if next == '\n' || ends && !is_quoted {
                break;
            }
            self.take_character();
            match next {
                '"' => is_quoted = !is_quoted,
                '^' if !is_quoted => text.extend(self.take_character()),
                '%' => {
                    parts.extend([Expression::Bare(std::mem::take(&mut text)), self.cmd_variable()])
                }
                other => text.push(other),
            }
        }
        if self.rest.len() == start {
            return Err(OUT_OF_PLACE);
        }
        if parts.is_empty() {
            return Ok(Expression::Bare(text));
        }
        parts.push(Expression::Bare(text));
        Ok(Expression::Joined(parts))
    }

    /// From after its `%`: `%NAME%`, or a loop's `%f`, `%%f` or `%~nxf`.
    fn cmd_variable(&mut self) -> Expression {
        let before = self.rest;
        let name = self.take_while(is_name_part);
        if !name.is_empty() && self.take("%") {
            return Expression::Variable(format!("env:{}", name.to_lowercase()));
        }
        self.rest = before;
        self.take("%");
        let letter = if self.take("~") {
            self.take_while(char::is_alphabetic).chars().last()
        } else {
            self.peek().filter(|next| next.is_alphabetic()).and_then(|_| self.take_character())
        };
        match letter {
            Some(letter) => Expression::Variable(letter.to_lowercase().collect()),
            None => Expression::Bare("%".to_owned()),
        }
    }

    /// Takes the blanks, and then this word if it comes next, in any letter case.
    fn take_keyword(&mut self, keyword: &str) -> bool {
        self.take_while(|c| c == ' ' || c == '\t');
        let Some((word, rest)) = self.rest.split_at_checked(keyword.len()) else { return false };
        let is_whole = !keyword.ends_with(is_name_part) || rest.starts_with([' ', '\t', '(']);
        let is_next = word.eq_ignore_ascii_case(keyword) && is_whole;
        if is_next {
            self.rest = rest.trim_start_matches([' ', '\t']);
        }
        is_next
    }
}

fn ends_command(character: char, level: Level) -> bool {
    "&|\n".contains(character) || character == ')' && level == Level::InParentheses
}

fn command(name: &str, values: Vec<Expression>) -> Block {
    let arguments = values.into_iter().map(Argument::Value).collect();
    [Statement::Pipeline(vec![Stage::of(Expression::Bare(name.to_owned()), Some(arguments))])]
        .into()
}
