//! Finds negations that can never act.

use super::file::{LISTS, lists_of};
use super::{PolicyFile, Rule};

impl PolicyFile {
    /// Each `!` rule that re-allows nothing, with the reason.
    pub fn inert_negations(&self) -> Vec<(Rule, String)> {
        let mut has_rules = [false; LISTS.len()];
        let mut inert: Vec<(Rule, String)> = Vec::new();
        for (position, pattern) in self.patterns.list().iter().enumerate() {
            if !pattern.negated {
                has_rules[usize::from(pattern.tag.list)] = true;
                continue;
            }
            let rule = self.rule(position as u32);
            let reason = if lists_of(pattern).any(|list| has_rules[list]) {
                self.why_overruled(position, &rule)
            } else {
                Some(format!(
                    "no {} rule stands before it in this file, and it cannot loosen another file",
                    rule.section
                ))
            };
            let is_new_line = inert
                .last()
                .is_none_or(|(last, _)| (&last.file, last.line) != (&rule.file, rule.line));
            inert.extend(reason.filter(|_| is_new_line).map(|reason| (rule, reason)));
        }
        inert
    }

    fn why_overruled(&self, position: usize, rule: &Rule) -> Option<String> {
        let pattern = &self.patterns.list()[position];
        // A name that the pattern matches and that no narrower rule is likely to.
        let example = rule.base.join(rule.glob.replace("**", "*").replace(['*', '?'], "\u{1}"));
        let blocker = |path, is_folder| {
            let exclusions = self.exclusions_from_top(path, is_folder);
            lists_of(pattern).find_map(|list| exclusions[list]).map(|at| self.rule(at))
        };
        if let Some(above) =
            example.parent().filter(|_| rule.anchored).and_then(|folder| blocker(folder, true))
        {
            let consequence = "nothing is re-allowed below an excluded folder";
            return Some(format!(
                "`{}` on line {} excludes a folder above it, and {consequence}",
                above.text, above.line
            ));
        }
        let is_literal = !rule.glob.contains(['*', '?', '[', '\\']);
        let later = blocker(&example, rule.folders_only)
            .filter(|later| is_literal && (rule.anchored || !later.anchored))?;
        Some(format!(
            "`{}` on line {} comes later, and the last match wins",
            later.text, later.line
        ))
    }
}
