//! Blocks, keywords and pipelines.

use super::cursor::{Cursor, NOT_CLOSED, ends_word, is_name_part, is_quote};
use super::tree::{Argument, Block, Expression, Stage, Statement};
use crate::shell::error::{OUT_OF_PLACE, Result};

impl Cursor<'_> {
    /// Statements up to `closing`, which is taken too, or else to the end.
    pub fn block(&mut self, closing: Option<char>) -> Result<Block> {
        let (mut statements, mut is_conditional) = (Vec::new(), false);
        loop {
            self.skip_lines();
            if self.peek() == closing {
                self.take_character();
                return Ok(statements.into());
            }
            if self.rest.is_empty() {
                return Err(NOT_CLOSED);
            }
            if self.take("&&") || self.take("||") {
                is_conditional = true;
            } else if !self.take(";") {
                let length = self.rest.len();
                let statement = self.nested(Self::statement)?;
                statements.push(match std::mem::take(&mut is_conditional) {
                    true => Statement::Perhaps { subject: None, body: [statement].into() },
                    false => statement,
                });
                self.skip_blanks();
                if self.rest.len() == length {
                    return Err(OUT_OF_PLACE);
                }
                if !self.rest.starts_with("&&") {
                    self.take("&");
                }
            }
        }
    }

    /// A block in the brackets that come next, if they do.
    fn bracketed(&mut self, opening: &str, closing: char) -> Result<Option<Block>> {
        let before = self.rest;
        self.skip_lines();
        if self.take(opening) {
            return self.block(Some(closing)).map(Some);
        }
        self.rest = before;
        Ok(None)
    }

    fn body(&mut self) -> Result<Block> {
        self.bracketed("{", '}')?.ok_or(OUT_OF_PLACE)
    }

    pub fn statement(&mut self) -> Result<Statement> {
        let (start, keyword) = (self.rest, self.peek_word());
        self.skip_word();
        self.skip_blanks();
        let has_parentheses = self.rest.starts_with('(');
        match keyword.as_str() {
            "if" if has_parentheses => self.conditional(),
            "foreach" if has_parentheses => self.foreach(),
            "param" if has_parentheses => self.parameters(),
            "function" | "filter" => self.function(),
            "switch" => self.switch(),
            "while" | "until" | "for" if has_parentheses => {
                let parts = [self.bracketed("(", ')')?, self.bracketed("{", '}')?];
                let perhaps = |body| Statement::Perhaps { subject: None, body };
                Ok(Statement::Loop(parts.into_iter().flatten().map(perhaps).collect()))
            }
            "do" if self.rest.trim_start().starts_with('{') => self.body().map(Statement::Loop),
            "try" | "catch" | "finally" | "trap" | "begin" | "process" | "end"
                if self.rest.trim_start().starts_with(['{', '[']) =>
            {
                self.take_while(|c| c != '{');
                Ok(Statement::Perhaps { subject: None, body: self.body()? })
            }
            "return" | "throw" | "exit" if !self.is_at_end_of_command() => self.pipeline(),
            _ => {
                self.rest = start;
                self.pipeline()
            }
        }
    }

    fn conditional(&mut self) -> Result<Statement> {
        let mut clauses = Vec::new();
        loop {
            clauses.push((self.bracketed("(", ')')?, self.body()?));
            let before = self.rest;
            self.skip_lines();
            if !matches!(self.peek_word().as_str(), "else" | "elseif") {
                self.rest = before;
                return Ok(Statement::If(clauses));
            }
            self.skip_word();
        }
    }

    fn foreach(&mut self) -> Result<Statement> {
        self.take_through("$")?;
        let variable = self.take_while(is_name_part).to_lowercase();
        self.skip_lines();
        self.skip_word();
        let (source, start) = (self.block(Some(')'))?, self.rest);
        let body = self.body()?;
        let sets_environment = sets_environment(self.taken_since(start));
        Ok(Statement::Foreach { variable, source, body, sets_environment })
    }

    /// `switch -File name` goes through the file's lines.
    fn switch(&mut self) -> Result<Statement> {
        let mut subject = None;
        while self.rest.starts_with('-') {
            let reads_file = self.peek_word().starts_with("-f");
            self.skip_word();
            self.skip_blanks();
            if reads_file {
                let arguments = Some(vec![Argument::Value(self.argument()?)]);
                let stage = Stage::of(Expression::Bare("get-content".to_owned()), arguments);
                subject = Some([Statement::Pipeline(vec![stage])].into());
                self.skip_blanks();
            }
        }
        Ok(Statement::Perhaps {
            subject: subject.or(self.bracketed("(", ')')?),
            body: self.body()?,
        })
    }

    fn function(&mut self) -> Result<Statement> {
        let name = self.peek_word();
        self.skip_word();
        self.skip_blanks();
        if !self.rest.starts_with('(') {
            return Ok(Statement::Function { name, body: self.body()? });
        }
        let parts = [self.parameters()?, Statement::Perhaps { subject: None, body: self.body()? }];
        Ok(Statement::Function { name, body: parts.into() })
    }

    fn parameters(&mut self) -> Result<Statement> {
        self.take("(");
        let mut parameters = Vec::new();
        loop {
            self.skip_lines();
            if self.take(")") {
                return Ok(Statement::Parameters(parameters));
            } else if self.take("[") {
                self.type_name()?;
            } else if self.take("$") {
                let name = self.take_while(is_name_part).to_lowercase();
                self.skip_blanks();
                let default = if self.take("=") { Some(self.element()?) } else { None };
                parameters.push((name, default));
            } else if !self.take(",") {
                return Err(OUT_OF_PLACE);
            }
        }
    }

    fn pipeline(&mut self) -> Result<Statement> {
        let first = self.stage()?;
        if first.arguments.is_none() {
            let appends = self.take("+=");
            if appends || ["=", "-=", "*=", "/=", "??="].iter().any(|operator| self.take(operator))
            {
                self.skip_lines();
                let value = Box::new(self.nested(Self::statement)?);
                return Ok(Statement::Assignment { target: first.head, value, appends });
            }
        }
        let mut stages = vec![first];
        loop {
            // The `|` may start the next line.
            let next = self.rest.trim_start();
            if !next.starts_with('|') || next.starts_with("||") {
                return Ok(Statement::Pipeline(stages));
            }
            self.rest = &next[1..];
            self.skip_lines();
            stages.push(self.stage()?);
        }
    }

    fn stage(&mut self) -> Result<Stage> {
        let is_called = self.take("&") || self.take(". ");
        self.skip_blanks();
        let is_number = self.rest.starts_with(|c: char| c.is_ascii_digit())
            && !self
                .rest
                .split(ends_word)
                .next()
                .is_some_and(|word| word.contains(char::is_alphabetic));
        let is_expression = !is_called
            && (is_number
                || self.rest.starts_with(|c| is_quote(c) || "$(@[{!-,".contains(c))
                    && !self.rest.starts_with("@echo"));
        let start = self.rest;
        let head = if is_expression { self.expression()? } else { self.word()? };
        let mut stage = Stage::of(head, (!is_expression).then(Vec::new));
        stage.words.extend(self.span_since(start));
        self.skip_blanks();
        while !self.is_at_end_of_command() {
            if let Some(redirection) = self.redirection_to(Self::word)? {
                stage.redirections.extend(redirection);
            } else if stage.arguments.is_none()
                && self.rest.starts_with(['=', '+', '-', '*', '/', '?', '{'])
            {
                break;
            } else {
                // In cmd, a quoted path with arguments is a command.
                let before = self.rest;
                stage.arguments.get_or_insert_default().push(self.parameter_or_argument()?);
                stage.words.extend(self.span_since(before));
            }
            self.skip_blanks();
        }
        stage.sets_environment = sets_environment(self.taken_since(start));
        Ok(stage)
    }

    fn is_at_end_of_command(&self) -> bool {
        self.peek().is_none_or(|next| "\n;|&)}".contains(next))
    }
}

fn sets_environment(code: &str) -> bool {
    let code = code.to_ascii_lowercase();
    ["setenvironmentvariable", "env:$", "env:\\$", "env:/$", "env:{0}", "env:\" +", "env:' +"]
        .iter()
        .any(|sign| code.contains(sign))
}
