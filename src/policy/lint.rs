//! Finds negations that can never act.

use super::file::{LISTS, PolicyFile, lists_of};
use super::rule::Rule;

impl PolicyFile {
    /// Each `!` rule that re-allows nothing, with the reason.
    pub fn inert_negations(&self) -> Vec<(Rule, String)> {
        let mut has_rules = [false; LISTS.len()];
        let mut negations: Vec<(Rule, Option<String>)> = Vec::new();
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
            negations.push((rule, reason));
        }
        // One line gives a rule for each section of its header and each item in its braces.
        let lines = negations.chunk_by(|(a, _), (b, _)| (&a.file, a.line) == (&b.file, b.line));
        let alternatives = lines.filter_map(|line| {
            let mut by_glob = line.chunk_by(|(a, _), (b, _)| a.glob == b.glob);
            by_glob.find(|sections| sections.iter().all(|(_, reason)| reason.is_some()))
        });
        alternatives.filter_map(|inert| Some((inert[0].0.clone(), inert[0].1.clone()?))).collect()
    }

    fn why_overruled(&self, position: usize, rule: &Rule) -> Option<String> {
        let pattern = &self.patterns.list()[position];
        // A name that the pattern matches and that no narrower rule is likely to.
        let example = rule.base.join(rule.glob.replace("**", "*").replace(['*', '?'], "\u{1}"));
        let blocker = |path, is_folder| {
            let exclusions = self.exclusions_from_top(path, is_folder);
            lists_of(pattern).find_map(|list| exclusions[list]).map(|at| self.rule(at))
        };
        if rule.anchored
            && let Some(above) = example.parent().and_then(|folder| blocker(folder, true))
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
