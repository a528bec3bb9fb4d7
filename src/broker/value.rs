//! One value of a settings file or of the environment, judged.

use crate::secrets::{JudgedFile, Judging, Secrecy, judge_value};

/// It has no `Debug`, so that it cannot be logged.
pub struct Value {
    /// Its own name and those of the tables around it, from the inside out.
    pub names: Vec<String>,
    /// The same for the values of one table.
    pub table: Option<usize>,
    pub text: String,
    pub secrecy: Secrecy,
}

impl Value {
    pub fn judged(name: &str, text: &str, judging: Judging) -> Self {
        let secrecy = judge_value(name, text, judging);
        Self { names: vec![name.to_owned()], table: None, text: text.to_owned(), secrecy }
    }

    /// In the order of the document's scalars.
    pub fn all_in(file: &JudgedFile) -> Vec<Self> {
        let value = |(node, scalar): (usize, &crate::secrets::formats::Scalar)| Self {
            names: file.document.names(node).map(str::to_owned).collect(),
            table: file.document.nodes[node].parent,
            text: scalar.text.clone(),
            secrecy: file.secrecy(node),
        };
        file.document.scalars().map(value).collect()
    }

    pub fn name(&self) -> &str {
        self.names.first().map_or("value", String::as_str)
    }

    /// Its names from the outside in, joined by dots.
    pub fn key(&self) -> String {
        let outer = self.names.iter().skip(1).rev().map(String::as_str);
        outer.chain([self.name()]).collect::<Vec<_>>().join(".")
    }
}
