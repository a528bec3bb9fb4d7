//! A recursive listing of names, which can be narrowed to leave noise out.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::host::glob::escape;
use crate::shell::{Arg, ShellState, Span, quote};

#[derive(Debug, Clone)]
pub struct NameListing {
    pub lister: Lister,
    pub cwd: PathBuf,
    /// As typed.
    pub roots: Vec<String>,
    pub deepest: Option<usize>,
    pub skips_hidden: bool,
    /// The word that [`Self::exclusions`] can follow.
    pub after: Span,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Lister {
    /// Leaves out by path.
    Find {
        has_expression: bool,
    },
    /// Leaves out by name, as does [`Self::Tree`].
    Ls,
    Tree,
}

impl NameListing {
    /// `None` if it cannot be told where the listing starts.
    pub(super) fn new(
        lister: Lister,
        state: &ShellState,
        roots: &[&Arg],
        after: Span,
    ) -> Option<Self> {
        if !roots.iter().all(|root| root.is_known()) {
            return None;
        }
        let mut roots: Vec<_> = roots.iter().map(|root| root.text.clone()).collect();
        if roots.is_empty() {
            roots.push(".".to_owned());
        }
        let cwd = state.cwd.as_deref()?.to_owned();
        Some(Self { lister, cwd, roots, deepest: None, skips_hidden: false, after })
    }

    /// The words, quoted for the shell, that leave out some entries. Each is given by its root as
    /// typed, its path inside that, and whether it is a folder.
    pub fn exclusions(&self, entries: &[(&str, &str, bool)]) -> Vec<String> {
        let names = || -> BTreeSet<_> {
            let paths = entries.iter().map(|(_, inside, _)| *inside);
            paths.filter_map(|inside| inside.rsplit('/').next()).map(escape).collect()
        };
        let words = match self.lister {
            _ if entries.is_empty() => Vec::new(),
            Lister::Ls => names().iter().map(|name| format!("--ignore={name}")).collect(),
            Lister::Tree => vec!["-I".to_owned(), Vec::from_iter(names()).join("|")],
            Lister::Find { has_expression } => {
                let (mut words, mut files) = (Vec::new(), Vec::new());
                for (root, inside, is_folder) in entries {
                    let slash = if root.ends_with('/') { "" } else { "/" };
                    let path = escape(&format!("{root}{slash}{inside}"));
                    if *is_folder {
                        // With `-false`, what follows decides whether its own name is listed.
                        words.extend(["-path", &path, "-prune", "-false", "-o"].map(str::to_owned));
                    } else {
                        files.extend(["!", "-path", &path].map(str::to_owned));
                    }
                }
                words.extend(files);
                if !has_expression {
                    words.push("-true".to_owned());
                }
                words
            }
        };
        words.iter().map(|word| quote(word).to_string()).collect()
    }
}
