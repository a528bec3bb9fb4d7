//! What the model is told: the path, the rule with its file and line, and what to do instead.

use std::path::Path;

use super::{Finding, Guard};
use crate::host::paths::relative;
use crate::host::printable;
use crate::policy::{Hit, Section};
use crate::shell::quote;

/// A notice names this many files, and counts the rest.
const MOST_NAMED: usize = 5;

impl Guard<'_> {
    /// A path as the model would write it.
    pub(super) fn shown(&self, path: &Path) -> String {
        relative(path, self.policy.cwd()).to_string_lossy().into_owned()
    }

    /// `verb` is what the call would do to the file, such as "read".
    pub(super) fn refusal(&self, hit: &Hit, verb: &str, advice: &str) -> Finding {
        let (path, rule) = (self.shown(&hit.path), hit.rule.seen_from(self.policy.cwd()));
        let message = printable(&format!(
            "readignore refused this call: it would {verb} {path}, which the rule {rule} protects. {advice}"
        ));
        Finding { message, path: Some(hit.path.clone()), rule: Some(hit.rule.to_string()) }
    }

    pub(super) fn read_refusal(&self, hit: &Hit) -> Finding {
        let advice = match hit.rule.section {
            Section::Hide => {
                "It is kept out of context as noise. Programs may use it, and you may search it by its path."
                    .to_owned()
            }
            _ if hit.path.symlink_metadata().is_err() => "No such file is there now.".to_owned(),
            _ if hit.path.is_dir() => "Its names can be listed. Ask the user if you need more.".to_owned(),
            _ => format!(
                "`readignore peek {}` shows its keys without values. Ask the user if you need more.",
                quote(&self.shown(&hit.path))
            ),
        };
        self.refusal(hit, "read", &advice)
    }

    /// For what protects the guard itself, where no rule decides.
    pub(super) fn own_refusal(&self, path: &Path, what: &str, advice: &str) -> Finding {
        let finding = Finding::failure(format_args!(
            "it would change {}, {what}. {advice}",
            self.shown(path)
        ));
        Finding { path: Some(path.to_owned()), rule: Some("self-protection".to_owned()), ..finding }
    }

    /// Says what narrowing left out, secrets before noise.
    pub(super) fn left_out(&self, mut hits: Vec<Hit>) -> Finding {
        hits.sort_by(|a, b| (a.rule.section, &a.path).cmp(&(b.rule.section, &b.path)));
        hits.dedup_by(|a, b| a.path == b.path);
        let named: Vec<_> = hits.iter().take(MOST_NAMED).map(|hit| self.shown(&hit.path)).collect();
        let others = if hits.len() > named.len() {
            format!(" and {} more", hits.len() - named.len())
        } else {
            String::new()
        };
        let named = if named.is_empty() {
            "any that the history holds".to_owned()
        } else {
            named.join(", ")
        };
        let what = if hits.first().is_some_and(|hit| hit.rule.section == Section::Hide) {
            "noise"
        } else {
            "protected files"
        };
        Finding {
            message: printable(&format!(
                "readignore left {what} out of this call: {named}{others}."
            )),
            path: hits.first().map(|hit| hit.path.clone()),
            rule: hits.first().map(|hit| hit.rule.to_string()),
        }
    }
}
