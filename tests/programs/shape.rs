//! What must hold for every row of the table.

use std::collections::{HashMap, HashSet};

use readignore::programs::spec::index;
use readignore::programs::spec::table::FAMILIES;

use crate::project::assert_none;
use crate::specs::commands;

#[test]
fn each_name_finds_its_own_spec() {
    let mut names = HashSet::new();
    for spec in FAMILIES.iter().copied().flatten() {
        for name in spec.names {
            assert!(names.insert(name), "{name} has two specs");
            assert_eq!(index::find(name).map(|found| found.names), Some(spec.names));
        }
    }
    assert!(index::find("some-tool").is_none() && index::find("").is_none());
    println!("{} programs, {} with subcommands", names.len(), commands().len());
}

#[test]
fn every_spec_is_well_formed() {
    let (mut faults, mut seen) = (Vec::new(), HashSet::new());
    for command in commands() {
        let (words, spec) = (&command.words, command.spec);
        if !seen.insert(words.clone()) {
            faults.push(format!("{words} has two specs"));
        }
        if spec.operands.is_empty() {
            faults.push(format!("{words} has no role for its operands"));
        }
        let examples = spec.examples;
        if [examples.refused, examples.narrowed, examples.passed, examples.masked]
            .concat()
            .is_empty()
        {
            faults.push(format!("{words} has no example"));
        }
        let mut flavors = HashMap::new();
        for option in spec.options {
            for name in option.names {
                if !name.starts_with('-') || name.len() < 2 || name.contains([' ', '=']) {
                    faults.push(format!("{words}: {name:?} is no option"));
                }
                if let Some(earlier) = flavors.insert(name, option.flavor)
                    && (earlier == option.flavor || earlier.is_none())
                {
                    faults.push(format!("{words}: {name} is listed twice"));
                }
            }
        }
    }
    assert_none(&faults);
}
