//! The source files, and the files that each one imports.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

/// A module's names below the crate's root.
pub type Module = Vec<String>;

pub struct Source {
    /// Relative to `src`.
    pub path: String,
    pub text: String,
}

pub fn read_all() -> BTreeMap<Module, Source> {
    let mut sources = BTreeMap::new();
    add_folder(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &[], &mut sources);
    sources
}

fn add_folder(folder: &Path, parent: &[String], sources: &mut BTreeMap<Module, Source>) {
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
        let module = [parent, std::slice::from_ref(&name)].concat();
        let is_crate_root = parent.is_empty() && (name == "lib" || name == "main");
        if path.is_dir() {
            add_folder(&path, &module, sources);
        } else if path.extension().is_some_and(|ending| ending == "rs") && !is_crate_root {
            let source =
                Source { path: module.join("/") + ".rs", text: fs::read_to_string(&path).unwrap() };
            sources.insert(if name == "mod" { parent.to_vec() } else { module }, source);
        }
    }
}

impl Source {
    /// The text without comments and the tests at its end.
    pub fn code(&self) -> String {
        let before_tests = self.text.split("\n#[cfg(test)]\nmod tests {").next().unwrap();
        let lines = before_tests.lines().filter(|line| !line.trim_start().starts_with("//"));
        lines.collect::<Vec<_>>().join("\n")
    }
}

/// The modules that `code` names, in `use` declarations or in paths. Declaring a child is no import.
pub fn imports(module: &Module, code: &str, exists: impl Fn(&Module) -> bool) -> BTreeSet<Module> {
    static PATH: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\buse ([\w:{},*\s]+);|(\w+(?:::\w+)+)").unwrap());
    let mut found = BTreeSet::new();
    for captures in PATH.captures_iter(code) {
        for path in leaves(captures.get(1).or(captures.get(2)).unwrap().as_str()) {
            let mut target = module.clone();
            for name in path {
                match name.as_str() {
                    "crate" => target.clear(),
                    "super" => drop(target.pop()),
                    "self" => {}
                    _ => {
                        target.push(name);
                        if !exists(&target) {
                            target.pop();
                            break;
                        }
                    }
                }
            }
            if target != *module && !target.is_empty() {
                found.insert(target);
            }
        }
    }
    found
}

/// `a::{b, c::d}` gives `a::b` and `a::c::d`.
fn leaves(tree: &str) -> Vec<Vec<String>> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\w+|[{},*]").unwrap());
    let (mut leaves, mut path, mut open) = (Vec::new(), Vec::new(), Vec::new());
    for token in TOKEN.find_iter(tree).map(|token| token.as_str()).chain([","]) {
        match token {
            "{" => open.push(path.len()),
            "," | "}" => {
                if path.len() > open.last().copied().unwrap_or(0) {
                    leaves.push(path.clone());
                }
                if token == "}" {
                    open.pop();
                }
                path.truncate(open.last().copied().unwrap_or(0));
            }
            name => path.push(name.to_owned()),
        }
    }
    leaves
}
