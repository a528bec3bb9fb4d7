//! The source keeps the structure that ARCHITECTURE.md describes.

mod sources;

use std::collections::{BTreeMap, BTreeSet};

use regex::Regex;
use sources::Module;

type Graph = BTreeMap<Module, BTreeSet<Module>>;

fn import_graph() -> Graph {
    let sources = sources::read_all();
    let imports_of = |(module, source): (&Module, &sources::Source)| {
        let imports = sources::imports(module, &source.code(), |it| sources.contains_key(it));
        (module.clone(), imports)
    };
    sources.iter().map(imports_of).collect()
}

/// Each group of modules that can all reach each other.
fn circles(graph: &Graph) -> BTreeSet<Vec<String>> {
    let reachable_from = |start| {
        let (mut seen, mut pending) = (BTreeSet::new(), vec![start]);
        while let Some(module) = pending.pop() {
            pending.extend(graph[module].iter().filter(|&next| seen.insert(next)));
        }
        (start, seen)
    };
    let reach: BTreeMap<_, _> = graph.keys().map(reachable_from).collect();
    let group_of = |(module, reached): (&&Module, &BTreeSet<&Module>)| -> Vec<String> {
        let members = reached.iter().filter(|other| reach[**other].contains(module));
        members.map(|member| member.join("::")).collect()
    };
    reach.iter().map(group_of).filter(|group| !group.is_empty()).collect()
}

fn assert_none(breaches: Vec<String>) {
    assert!(breaches.is_empty(), "\n{}", breaches.join("\n"));
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    assert_none(circles(&import_graph()).into_iter().map(|group| group.join(", ")).collect());
}

#[test]
fn a_circle_is_found_however_it_is_spelled() {
    let module = |name: &str| name.split("::").map(str::to_owned).collect::<Module>();
    let graph_with = |last: &str| -> Graph {
        let code =
            [("a", "mod b; pub use b::B;"), ("a::b", "use super::c::{self, C};"), ("a::c", last)];
        let exists = |other: &Module| code.iter().any(|(name, _)| module(name) == *other);
        code.map(|(name, text)| (module(name), sources::imports(&module(name), text, exists)))
            .into()
    };
    assert!(circles(&graph_with("use std::fs;")).is_empty());
    for last in ["use super::B;", "use crate::{x::{y}, a::b::B};", "fn f() { crate::a::g() }"] {
        assert_eq!(circles(&graph_with(last)).len(), 1, "{last}");
    }
}

#[test]
fn imports_point_down_the_list_of_modules() {
    let table = include_str!("../../ARCHITECTURE.md").split("## ").next().unwrap();
    let order: Vec<_> =
        table.lines().filter_map(|line| line.strip_prefix("| `")?.split('`').next()).collect();
    let rank = |module: &Module| order.iter().position(|name| *name == module[0]).unwrap();
    let mut breaches = Vec::new();
    for (module, imports) in import_graph() {
        for import in imports {
            let shell_sees_policy =
                module[0] == "shell" && !["shell", "host"].contains(&&*import[0]);
            if rank(&import) < rank(&module) || shell_sees_policy {
                breaches.push(format!("{} imports {}", module.join("::"), import.join("::")));
            }
        }
    }
    assert_none(breaches);
}

/// The lines of code that match, in the top-level modules that `is_bound` accepts.
fn lines_matching(pattern: &str, is_bound: impl Fn(&str) -> bool) -> Vec<String> {
    let pattern = Regex::new(pattern).unwrap();
    let mut found = Vec::new();
    for (_, source) in sources::read_all().iter().filter(|(module, _)| is_bound(&module[0])) {
        for line in source.code().lines().filter(|line| pattern.is_match(line)) {
            found.push(format!("{}: {}", source.path, line.trim()));
        }
    }
    found
}

#[test]
fn the_shell_module_does_no_io_of_its_own() {
    let io = r"\bfs::|\benv::|process::|\.(exists|is_dir|is_file|metadata|read_dir)\(\)";
    assert_none(lines_matching(io, |module| module == "shell"));
}

#[test]
fn only_the_agents_module_names_an_agent() {
    // `programs` knows their command lines as it does any program's, and `secrets` their issuers.
    let names = r"(?i)(claude|codex|opencode|kilocode|gemini|copilot|windsurf)(\b|_)";
    assert_none(lines_matching(names, |it| !["agents", "programs", "secrets"].contains(&it)));
}

#[test]
fn unsafe_code_stays_in_two_modules() {
    assert_none(lines_matching(r"\bunsafe\b|unsafe_code", |it| !["host", "sandbox"].contains(&it)));
}

#[test]
fn lines_fit_100_columns() {
    let mut long = Vec::new();
    for source in sources::read_all().into_values() {
        let count = source.text.lines().filter(|line| line.chars().count() > 100).count();
        if count > 0 {
            long.push(format!("{}: {count} lines", source.path));
        }
    }
    assert_none(long);
}
