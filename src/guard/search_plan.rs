//! The options and operands that make one grep or ripgrep pass over what was found.

use super::exclusions::{ByName, MOST_EXCLUSIONS, all_but, literal_glob, ripgrep_globs};
use super::reach::found::{Found, Reached};
use crate::policy::Hit;
use crate::programs::{self, Operand, Searcher};
use crate::shell::{Span, quote};

/// An operand of a search, and what the search would meet there.
pub(super) struct Root<'a> {
    pub operand: &'a Operand,
    /// Set if the operand itself is to be left out.
    pub forbidden: Option<Hit>,
    pub is_folder: bool,
    pub reach: Reached,
}

/// The words that narrow one grep or ripgrep, already quoted.
#[derive(Default)]
pub(super) struct Plan {
    pub options: Vec<String>,
    /// In place of the working folder that the search would fall back on.
    pub added_operands: Vec<String>,
    pub replaced: Vec<(Span, Vec<String>)>,
    /// Names that are left out everywhere, ordinary files too, which the model must be told.
    pub left_out_by_name: Vec<Hit>,
}

impl Plan {
    /// `None` if this searcher cannot be made to leave something out.
    pub fn new(search: &programs::Search, roots: &[Root]) -> Option<Self> {
        let spared: Vec<_> = roots
            .iter()
            .filter(|root| root.forbidden.is_none())
            .map(|root| root.operand.text.as_str())
            .collect();
        let mut by_name =
            ByName::new(&roots.iter().map(|root| &root.reach).collect::<Vec<_>>(), &spared);
        let mut plan = Self::default();
        // What each operand becomes, where it changes.
        let mut paths: Vec<Option<Vec<String>>> = vec![None; roots.len()];
        for (position, root) in roots.iter().enumerate() {
            let namesakes: Vec<&Found> = by_name
                .namesakes
                .iter()
                .filter(|(at, _)| *at == position)
                .map(|(_, found)| *found)
                .collect();
            let is_replaceable = (root.operand.word.is_some()
                || root.operand.text.is_empty() && !search.is_repeated)
                && !(search.follows_changes && search.searcher == Searcher::Grep);
            match (search.searcher, &root.forbidden) {
                (_, Some(_)) if is_replaceable => paths[position] = Some(Vec::new()),
                // Grep leaves out an operand that ends like the pattern, and ripgrep none at all.
                (Searcher::Grep, Some(_)) => plan.exclude_for_grep(
                    &literal_glob(root.operand.text.trim_end_matches('/')),
                    root.is_folder,
                ),
                (Searcher::Ripgrep(_), Some(_)) => return None,
                (Searcher::Ripgrep(option), None) => {
                    let globs = namesakes.iter().flat_map(|found| {
                        ripgrep_globs(&root.operand.text, &found.inside, &search.cwd)
                    });
                    plan.options.extend(
                        globs.map(|glob| format!("{option}={}", quote(&format!("!{glob}")))),
                    );
                }
                // Grep knows only names, so the folder is given as the paths around the namesakes.
                (Searcher::Grep, None) if namesakes.iter().any(|found| found.is_required) => {
                    let kept = all_but(&root.reach, &namesakes);
                    if is_replaceable && kept.len() <= MOST_EXCLUSIONS {
                        paths[position] = Some(
                            kept.iter()
                                .map(|inside| operand_below(&root.operand.text, inside))
                                .collect(),
                        );
                    } else {
                        for found in namesakes.iter().filter(|found| found.is_required) {
                            by_name.add_name(found);
                            let everywhere = search
                                .cwd
                                .join("**")
                                .join(found.hit.path.file_name().unwrap_or_default());
                            plan.left_out_by_name
                                .push(Hit { path: everywhere, ..found.hit.clone() });
                        }
                    }
                }
                (Searcher::Grep, None) => {}
            }
        }
        for (glob, is_folder) in &by_name.globs {
            match search.searcher {
                Searcher::Grep => plan.exclude_for_grep(glob, *is_folder),
                Searcher::Ripgrep(option) => {
                    plan.options.push(format!("{option}={}", quote(&format!("!{glob}"))))
                }
            }
        }
        // Ripgrep has one option for files and folders.
        plan.options.dedup();
        plan.replace_operands(roots, &paths);
        Some(plan)
    }

    fn exclude_for_grep(&mut self, glob: &str, is_folder: bool) {
        self.options.push(format!(
            "--exclude{}={}",
            if is_folder { "-dir" } else { "" },
            quote(glob)
        ));
    }

    /// A word is replaced as a whole, with whatever else it gave.
    fn replace_operands(&mut self, roots: &[Root], paths: &[Option<Vec<String>>]) {
        let operands: Vec<_> = roots.iter().map(|root| root.operand).zip(paths).collect();
        for word in operands
            .chunk_by(|a, b| a.0.word == b.0.word)
            .filter(|word| word.iter().any(|(_, paths)| paths.is_some()))
        {
            let paths = word.iter().flat_map(|(operand, paths)| {
                paths.as_deref().unwrap_or(std::slice::from_ref(&operand.text))
            });
            let mut quoted: Vec<_> = paths.map(|path| quote(path)).collect();
            // With one file a searcher prints no names, and with none it reads its input.
            if quoted.len() < 2 {
                quoted.push("/dev/null".to_owned());
            }
            match word[0].0.word {
                Some(span) => self.replaced.push((span, quoted)),
                None => self.added_operands = quoted,
            }
        }
    }
}

fn operand_below(operand: &str, inside: &str) -> String {
    match operand {
        "" if inside.starts_with('-') => format!("./{inside}"),
        "" => inside.to_owned(),
        _ => format!("{}/{inside}", operand.trim_end_matches('/')),
    }
}
