//! Text to a syntax tree, on `brush-parser`'s grammar.
//!
//! The tokens are our own. Brush's tokenizer and word parser stall or overflow on deep nesting,
//! are slow on large heredocs, and lose or reject some valid commands. So substitutions, heredoc
//! bodies and arithmetic are lifted out first, in one linear pass that also limits nesting, and
//! brush sees only a short skeleton.

mod heredocs;
mod lifted;
pub mod powershell;
mod scanner;
mod tokens;
mod words;
mod zsh_forms;

use std::ops::Range;
use std::rc::Rc;

use brush_parser::{ParserOptions, ast};

pub use self::lifted::{EXTENDED_TEST, Lifted, is_lifted, lifted_in};
use super::dialect::Dialect;
use super::error::{OUT_OF_PLACE, Result};

/// A parsed stretch of some source text.
pub struct Script {
    /// Which of the analysis's sources the offsets in its words refer to.
    pub source: usize,
    pub text: Rc<str>,
    pub lists: Vec<ast::CompoundList>,
    pub lifted: Vec<Lifted>,
    /// Whether `$_` must be kept up, which would otherwise make every state differ.
    pub uses_last_argument: bool,
}

impl Script {
    pub fn parse(
        source: usize,
        text: Rc<str>,
        range: Range<usize>,
        dialect: Dialect,
    ) -> Result<Self> {
        let (mut tokens, lifted) = tokens::tokenize(&text[..range.end], range.start, dialect)?;
        if dialect == Dialect::Zsh {
            tokens = zsh_forms::as_bash(tokens)?;
        }
        let uses_last_argument = tokens.iter().any(|token| token.to_str().contains("$_"));
        let program = brush_parser::parse_tokens(&tokens, &ParserOptions::default())
            .map_err(|_| OUT_OF_PLACE)?;
        Ok(Self { source, text, lists: program.complete_commands, lifted, uses_last_argument })
    }

    /// The commands of the substitutions that were lifted out of some words.
    pub fn substitutions_in(&self, words: &str) -> Vec<&str> {
        let bodies = lifted_in(words).filter_map(|number| match self.lifted.get(number)? {
            Lifted::Command(body) | Lifted::Backquoted(body) | Lifted::Process { body, .. } => {
                Some(body)
            }
            Lifted::Arithmetic(_) | Lifted::Document { .. } => None,
        });
        bodies.map(|body| self.text[body.clone()].trim_matches('`')).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shell::error::Error;

    fn parse(text: &str) -> Result<Script> {
        Script::parse(0, text.into(), 0..text.len(), Dialect::Posix)
    }

    #[test]
    fn awkward_but_valid_commands_parse() {
        for command in [
            "( ( cat a ) )",
            "((cat a); (cat b))",
            "select x in a b; do echo $x; done",
            "for ((;;)); do break; done",
            "for ((i = 0; i < 3; i++)) do echo; done",
            "echo $(case a in a) echo b;; (c) ;; esac)",
            "cat <<EOF\nnever closed",
            "cat <<A <<-'B'; ls\na\nA\n\tb\n\tB\n",
            "git commit -m \"$(cat <<'EOF'\nDon't (ever) `do` it :)\nEOF\n)\"",
            "x=$(cat <<EOF\nhi\nEOF)",
            "[[ $a =~ ^(b|c)+$ && ( -f x ||\n a < b ) ]]",
            "a=(if 'b c'\n case # d\n) b+=([k]=v)",
            "ls !(a|b) && !(false)",
            "exec {fd}<a 99999999999>b",
            "echo a#b ${#c} $# $[1+2] # it's",
            "f() { :; }; function g { :; }",
            "echo \\\n a $ \"$\" $'\\''",
        ] {
            assert!(parse(command).is_ok(), "{command}");
        }
    }

    #[test]
    fn broken_and_deep_commands_are_errors() {
        for command in [
            "echo 'a",
            "echo \"a",
            "echo $(a",
            "echo `a",
            "echo ${a",
            "( a",
            "a )",
            "if a; then b",
            "a &&",
            "[[ a",
        ] {
            assert!(matches!(parse(command), Err(Error::Syntax(_))), "{command}");
        }
        for opening in [
            "(",
            "( ",
            "$(",
            "${a:-",
            "{ ",
            "if ",
            "case a in a) ",
            "$((",
            "\"$(",
            "<(",
            "@(",
            "while ",
        ] {
            assert!(matches!(parse(&opening.repeat(5000)), Err(Error::TooDeep)), "{opening}");
        }
    }
}
