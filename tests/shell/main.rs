//! What the shell foresees, beside what real shells do.

mod loading;
mod long_loops;
mod powershell;
mod scrambled;
#[path = "../support/mod.rs"]
mod support;
#[cfg(unix)]
mod unknowns;
#[cfg(unix)]
mod zsh;

use readignore::host::Places;
use readignore::policy::Policy;
use readignore::programs::{Analysis, Error, analyze};
use readignore::shell::Dialect;
use support::Scratch;

fn project() -> Scratch {
    let scratch = Scratch::with(&[(".readignore", "*.key\n[use]\n.env\n"), (".env", "A=1\n")]);
    for path in ["README.md", "a.key", "b 1.txt", "n2.txt", "n10.txt", "src/a.js", "src/lib/b.ts"] {
        scratch.write(path, format!("in {path}\n"));
    }
    scratch.write("list", "README.md\nb 1.txt\n");
    scratch
}

fn try_analysis(scratch: &Scratch, dialect: Dialect, command: &str) -> Result<Analysis, Error> {
    let policy = Policy::open(&scratch.root, &Places::under_home(&scratch.home)).unwrap();
    analyze(command, dialect, &scratch.root, &policy, true)
}

/// Reports every case for which `fault` has something to say.
#[track_caller]
fn assert_no_faults(cases: &[&str], fault: impl Fn(&str) -> Option<String>) {
    let faults: Vec<_> =
        cases.iter().filter_map(|case| Some(format!("{case}\n  {}", fault(case)?))).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
