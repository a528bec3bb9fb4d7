//! The tests whose answer is plain, so that a loop which skips a secret is not taken to read it.

use std::rc::Rc;

use brush_parser::ast::Word;

use super::evaluator::Evaluator;
use super::merging::Endings;
use crate::shell::arguments::Arg;
use crate::shell::error::Result;
use crate::shell::state::ShellState;
use crate::shell::syntax::Script;
use crate::shell::{glob, marks};

impl Evaluator<'_> {
    /// `test` and `[`.
    pub(super) fn test(&mut self, args: &[Arg], state: ShellState) -> Endings {
        let words: Vec<_> = args.iter().map(|arg| arg.text.as_str()).collect();
        let answer =
            self.answer(words.strip_suffix(&["]"]).unwrap_or(&words), &state, |left, right| {
                left == right
            });
        Endings::by_answer(answer, state)
    }

    /// `[[ ]]`, whose words are not globbed and whose right side is a pattern.
    pub(super) fn extended_test(
        &mut self,
        script: &Rc<Script>,
        words: &[&Word],
        mut state: ShellState,
    ) -> Result<Endings> {
        let patterns: Vec<_> = words
            .iter()
            .map(|word| self.expand_pattern(script, &word.value, &mut state))
            .collect::<Result<_>>()?;
        let matches =
            |left: &str, right: &str| glob::matches(right, &glob::without_escapes(left), false);
        let answer =
            self.answer(&patterns.iter().map(String::as_str).collect::<Vec<_>>(), &state, matches);
        Ok(Endings::by_answer(answer, state))
    }

    fn answer(
        &mut self,
        words: &[&str],
        state: &ShellState,
        equals: impl Fn(&str, &str) -> bool,
    ) -> Option<bool> {
        let (is_negated, words) =
            words.strip_prefix(&["!"]).map_or((false, words), |rest| (true, rest));
        let holds = match *words {
            _ if words.iter().any(|word| word.len() > 1024 || marks::has_marks(word)) => {
                return None;
            }
            [left, "=" | "==", right] => equals(left, right),
            [left, "!=", right] => !equals(left, right),
            ["-e" | "-f", name] => self.system.test_file(&state.locate(name)?)?,
            ["-d", name] => self.system.test_folder(&state.locate(name)?)?,
            _ => return None,
        };
        Some(holds != is_negated)
    }
}
