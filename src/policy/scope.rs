//! The rules in force inside one folder.

use std::sync::Arc;

use super::file::{Exclusions, LISTS};
use super::{PolicyFile, Protection, Rule, Section};

/// Each policy file that applies, with what it has already said about the folders above.
#[derive(Debug, Clone, Default)]
pub(super) struct Scope {
    layers: Vec<(Arc<PolicyFile>, Exclusions)>,
}

impl Scope {
    pub fn files(&self) -> impl Iterator<Item = &Arc<PolicyFile>> {
        self.layers.iter().map(|(file, _)| file)
    }

    pub fn add(&mut self, file: Arc<PolicyFile>) {
        if !self.files().any(|known| Arc::ptr_eq(known, &file)) {
            self.layers.push((file, Exclusions::default()));
        }
    }

    /// The scope inside a folder of this one, before its own policy files are added.
    pub fn enter(&self, folder: &[u8]) -> Self {
        let enter = |(file, above): &(Arc<PolicyFile>, _)| {
            (file.clone(), file.exclusions(folder, true, *above))
        };
        Self { layers: self.layers.iter().map(enter).collect() }
    }

    /// A user's `tmp/` or `build/` is not meant to hide a whole project that lies below one.
    pub fn forget_global_noise(&mut self) {
        for (_, exclusions) in self.layers.iter_mut().filter(|(file, _)| file.is_global) {
            exclusions[Section::Hide as usize..].fill(None);
        }
    }

    /// Each file is judged alone, and the strictest wins.
    pub fn protection(&self, path: &[u8], is_folder: bool) -> Protection {
        let mut protection = Protection::default();
        for (file, above) in &self.layers {
            let exclusions = file.exclusions(path, is_folder, *above);
            for (section, _) in
                LISTS.into_iter().zip(exclusions).filter(|(_, position)| position.is_some())
            {
                protection.add(section);
            }
        }
        protection
    }

    /// The nearest file's rule, from the first of `sections` that covers the path.
    pub fn rule(&self, path: &[u8], is_folder: bool, sections: &[Section]) -> Option<Rule> {
        let layers = self.layers.iter().rev();
        let judged: Vec<_> =
            layers.map(|(file, above)| (file, file.exclusions(path, is_folder, *above))).collect();
        sections.iter().find_map(|&section| {
            judged.iter().find_map(|(file, found)| file.rule_in(found, section))
        })
    }
}
