//! The tests whose answer is plain, so that a loop which skips a secret is not taken to read it.

use std::rc::Rc;

use brush_parser::ast::Word;

use super::Evaluator;
use super::world::{Outcome, World};
use crate::host::paths::normalize;
use crate::shell::access::{Access, Effect, Way};
use crate::shell::arguments::Arg;
use crate::shell::error::Result;
use crate::shell::syntax::Script;
use crate::shell::{glob, marks};

impl Evaluator<'_> {
    /// `test` and `[`.
    pub(super) fn test(&mut self, args: &[Arg], world: World) -> Outcome {
        let words: Vec<_> = args.iter().map(|arg| arg.text.as_str()).collect();
        let answer =
            self.answer(words.strip_suffix(&["]"]).unwrap_or(&words), &world, |left, right| {
                left == right
            });
        Outcome::by_answer(answer, world)
    }

    /// `[[ ]]`, whose words are not globbed and whose right side is a pattern.
    pub(super) fn extended_test(
        &mut self,
        script: &Rc<Script>,
        words: &[&Word],
        mut world: World,
    ) -> Result<Outcome> {
        let patterns: Vec<_> = words
            .iter()
            .map(|word| self.expand_pattern(script, &word.value, &mut world))
            .collect::<Result<_>>()?;
        let matches =
            |left: &str, right: &str| glob::matches(right, &glob::without_escapes(left), false);
        let answer =
            self.answer(&patterns.iter().map(String::as_str).collect::<Vec<_>>(), &world, matches);
        Ok(Outcome::by_answer(answer, world))
    }

    fn answer(
        &mut self,
        words: &[&str],
        world: &World,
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
            // A file that is missing may yet be made, but one that is there stays unless we saw it go.
            ["-e" | "-f", name] => {
                let path = world
                    .locate(name)
                    .filter(|path| path.is_file() && !self.has_removed_something())?;
                self.found_present.push(normalize(&path));
                true
            }
            ["-d", name] => {
                let path = world.locate(name).filter(|_| !self.has_changed_tree)?;
                path.metadata().ok()?.is_dir()
            }
            _ => return None,
        };
        Some(holds != is_negated)
    }

    fn has_removed_something(&self) -> bool {
        let removes = |access: &Access| match access {
            Access::Transfer(transfer) => transfer.way == Way::Move,
            other => matches!(other, Access::Path(_, Effect::Remove | Effect::RemoveTree)),
        };
        self.analysis.accesses.len() > 64 || self.analysis.accesses.iter().any(removes)
    }

    /// `[ -f .env ] || cp .env.example .env` writes nothing where the file is there.
    pub(super) fn forget_writes_of_present_files(&mut self, since: usize) {
        let writes_one = |access: &Access| match access {
            Access::Path(path, Effect::Write(_)) => self.found_present.contains(&normalize(path)),
            Access::Transfer(transfer) => self.found_present.contains(&normalize(&transfer.to)),
            _ => false,
        };
        let kept: Vec<_> = self.analysis.accesses[since..]
            .iter()
            .filter(|access| !writes_one(access))
            .cloned()
            .collect();
        if since + kept.len() < self.analysis.accesses.len() {
            self.analysis.accesses.splice(since.., kept);
            self.noted.clear();
        }
    }
}
