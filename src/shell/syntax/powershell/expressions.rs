//! Operators, members and literals.

use super::cursor::{Cursor, NOT_CLOSED, is_name_part, is_quote};
use super::tree::{Accessor, Expression, Statement};
use crate::shell::error::{OUT_OF_PLACE, Result};

/// From the loosest.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Precedence {
    Logic,
    Comparison,
    Arithmetic,
}

impl Cursor<'_> {
    pub fn expression(&mut self) -> Result<Expression> {
        self.operated(Precedence::Logic, true)
    }

    /// An expression that a comma ends, as a method's argument.
    pub fn element(&mut self) -> Result<Expression> {
        self.operated(Precedence::Logic, false)
    }

    fn operated(&mut self, precedence: Precedence, takes_commas: bool) -> Result<Expression> {
        let operand = |this: &mut Self| match precedence {
            Precedence::Logic => this.operated(Precedence::Comparison, takes_commas),
            Precedence::Comparison => this.operated(Precedence::Arithmetic, takes_commas),
            Precedence::Arithmetic => this.list(takes_commas),
        };
        let (first, mut others) = (operand(self)?, Vec::new());
        while let Some(operator) = self.operator(precedence) {
            others.push((operator, operand(self)?));
        }
        Ok(if others.is_empty() { first } else { Expression::Operated(Box::new(first), others) })
    }

    /// Takes the next operator if it has this precedence.
    fn operator(&mut self, wanted: Precedence) -> Option<String> {
        self.skip_blanks();
        let before = self.rest;
        let operator = match self.take_character()? {
            '-' => format!("-{}", self.take_while(char::is_alphabetic).to_lowercase()),
            '.' if self.take(".") => "..".to_owned(),
            '?' if self.take("?") => "??".to_owned(),
            other => other.to_string(),
        };
        let precedence = match operator.as_str() {
            _ if self.rest.starts_with(['=', '>']) => None,
            "-and" | "-or" | "-xor" | "??" | "?" | ":" => Some(Precedence::Logic),
            "+" | "-" | "*" | "/" | "%" | ".." | "-f" => Some(Precedence::Arithmetic),
            other if other.starts_with('-') => Some(Precedence::Comparison),
            _ => None,
        };
        if precedence != Some(wanted) {
            self.rest = before;
            return None;
        }
        self.skip_lines();
        Some(operator)
    }

    fn list(&mut self, takes_commas: bool) -> Result<Expression> {
        let mut items = vec![self.nested(Self::unary)?];
        self.skip_blanks();
        while takes_commas && self.take(",") {
            items.push(self.nested(Self::unary)?);
            self.skip_blanks();
        }
        Ok(if items.len() == 1 { items.remove(0) } else { Expression::List(items) })
    }

    fn unary(&mut self) -> Result<Expression> {
        self.skip_lines();
        let is_sign = self
            .rest
            .strip_prefix('-')
            .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        if self.rest.starts_with(['!', '-', '+', ',']) && !is_sign {
            let operator = self.take_while(|c| "!-+,".contains(c)).to_owned()
                + self.take_while(char::is_alphabetic);
            let operand = self.nested(Self::unary)?;
            if operator == "++" || operator == "--" {
                return Ok(counted(operand));
            }
            let negates = operator == "!" || operator.eq_ignore_ascii_case("-not");
            return Ok(if negates { Expression::Not(Box::new(operand)) } else { operand });
        }
        let value = self.accessed()?;
        // A cast leaves the text as it is.
        if matches!(value, Expression::Type(_))
            && self.rest.trim_start_matches(' ').starts_with(|c| is_quote(c) || "$(@[".contains(c))
        {
            return self.nested(Self::unary);
        }
        if self.take("++") || self.take("--") {
            return Ok(counted(value));
        }
        Ok(value)
    }

    /// A value with the members and subscripts that follow it directly.
    pub fn accessed(&mut self) -> Result<Expression> {
        let (value, mut accessors) = (self.primary()?, Vec::new());
        loop {
            let member = ["::", ".", "?."].iter().find_map(|mark| self.rest.strip_prefix(mark));
            if let Some(rest) =
                member.filter(|rest| rest.starts_with(|c| is_name_part(c) || "'\"$".contains(c)))
            {
                self.rest = rest;
                accessors.push(self.member()?);
            } else if !matches!(value, Expression::Type(_)) && self.take("[") {
                accessors.push(Accessor::Index(self.nested(Self::expression)?));
                self.take_through("]")?;
            } else if accessors.is_empty() {
                return Ok(value);
            } else {
                return Ok(Expression::Accessed(Box::new(value), accessors));
            }
        }
    }

    fn member(&mut self) -> Result<Accessor> {
        let name = self.take_while(is_name_part).to_lowercase();
        if name.is_empty() {
            return self.primary().map(Accessor::Index);
        }
        if self.rest.starts_with('{') {
            return Ok(Accessor::Method(name, vec![self.primary()?]));
        }
        if !self.take("(") {
            return Ok(Accessor::Property(name));
        }
        let mut arguments = Vec::new();
        loop {
            self.skip_lines();
            if self.take(")") {
                return Ok(Accessor::Method(name, arguments));
            }
            if !self.take(",") {
                arguments.push(self.nested(Self::element)?);
            }
        }
    }

    fn primary(&mut self) -> Result<Expression> {
        if self.take("(") || self.take("@(") {
            self.block(Some(')')).map(Expression::Group)
        } else if self.take("{") {
            self.block(Some('}')).map(Expression::Script)
        } else if self.take("@{") {
            self.nested(Self::table)
        } else if self.take("[") {
            self.type_name().map(Expression::Type)
        } else if self.rest.starts_with('$') {
            self.variable()
        } else if self.rest.starts_with(is_quote)
            || ["@'", "@\""].iter().any(|quote| self.rest.starts_with(quote))
        {
            self.string()
        } else {
            let sign = if self.take("-") { "-" } else { "" };
            match self.take_while(is_name_part) {
                "" => Err(OUT_OF_PLACE),
                number => Ok(Expression::Bare(format!("{sign}{number}"))),
            }
        }
    }

    fn table(&mut self) -> Result<Expression> {
        let mut entries = Vec::new();
        loop {
            self.skip_lines();
            if self.take("}") {
                return Ok(Expression::Table(entries));
            }
            if !self.take(";") {
                let key = self.take_through("=")?.trim().trim_matches(is_quote).to_lowercase();
                self.skip_lines();
                entries.push((key, self.statement()?));
            }
        }
    }

    /// From after its `[`, and without its namespace.
    pub fn type_name(&mut self) -> Result<String> {
        let name = self.take_while(|c| is_name_part(c) || c == '.');
        let mut open = 1;
        while open > 0 {
            match self.take_character().ok_or(NOT_CLOSED)? {
                '[' => open += 1,
                ']' => open -= 1,
                _ => {}
            }
        }
        Ok(name.rsplit('.').next().unwrap_or(name).to_lowercase())
    }
}

/// `$i++`, after which the variable may be any number.
fn counted(target: Expression) -> Expression {
    let assignment =
        Statement::Assignment { target, value: Box::new(Statement::Count), appends: false };
    Expression::Group([assignment].into())
}
