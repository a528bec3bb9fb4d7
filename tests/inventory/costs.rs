//! What a call costs in system calls, and how it fares on a slow file system.
#![cfg(target_os = "linux")]

use std::collections::BTreeSet;

use crate::support::{BINARY, Ran, Scratch, run};
use crate::{as_let_through, index, shell_payload, tree};

/// Runs readignore under strace, and returns the file-system calls that it made.
fn traced(scratch: &Scratch, delay: bool, arguments: &[&str], input: &str) -> (Ran, Vec<String>) {
    let (log, calls) = (scratch.home.join("calls"), "%file,getdents64");
    let mut command = scratch.command("strace");
    command.arg("-o").arg(&log).arg(format!("--trace={calls}"));
    if delay {
        command.arg(format!("--inject={calls}:delay_exit=1000"));
    }
    let ran = run(command.arg(BINARY).args(arguments), input);
    (ran, scratch.read(log).lines().map(str::to_owned).collect())
}

fn mask_calls(scratch: &Scratch, delay: bool) -> Vec<String> {
    let (ran, calls) = traced(scratch, delay, &["exec", "--", "true"], "");
    assert_eq!(ran.status, 0, "{ran:?}");
    calls
}

/// How many different paths with this text were looked at. A slow run refreshes its mask.
fn count(calls: &[String], text: &str) -> usize {
    let paths = calls.iter().filter_map(|call| call.split('"').nth(1));
    paths.filter(|path| path.contains(text)).collect::<BTreeSet<_>>().len()
}

#[test]
fn an_unchanged_project_costs_one_look_at_each_folder() {
    let scratch = tree(3);
    index(&scratch);
    let calls = mask_calls(&scratch, false);
    // Fewer, if tracing on a busy machine makes the file system seem slow.
    assert!((1..=22).contains(&count(&calls, "/app/pkg")));
    assert!(!calls.iter().any(|call| call.contains("/app/pkg") && call.starts_with("open")));
    assert_eq!(count(&calls, ".near"), 1);
}

#[test]
fn bulk_and_links_cost_little() {
    let scratch = tree(1);
    scratch.write(".gitignore", "/data/\n");
    scratch.prepare("mkdir -p {data,noise,node_modules,target}/{1..200} links");
    for number in 0..2000 {
        let link = scratch.root.join(format!("links/{number}"));
        std::os::unix::fs::symlink("../pkg", link).unwrap();
    }
    index(&scratch);
    let calls = mask_calls(&scratch, false);
    assert!(count(&calls, "/app/") < 100);
}

#[test]
fn a_large_tree_costs_a_bounded_number_of_looks_and_fewer_where_they_are_slow() {
    let scratch = tree(50);
    index(&scratch);
    let calls = mask_calls(&scratch, false);
    assert!(count(&calls, "/app/") < 2100 && count(&calls, ".all") == 0);
    assert!(count(&mask_calls(&scratch, true), "/app/") < 50);
}

#[test]
fn on_a_slow_file_system_calls_pass_from_the_first_and_searches_exclude_by_pattern() {
    let scratch = tree(50);
    for name in ["pkg/9/9/src/.env", "pkg/8/9/src/a.key", "config/prod.yml"] {
        scratch.write(name, "a word SECRET\n");
    }
    scratch.write("pkg/9/9/prod.yml", "a word kept\n");
    scratch.write("README.md", "");
    let let_through = |command| {
        let payload = shell_payload(&scratch, command);
        as_let_through(&traced(&scratch, true, &["hook", "claude-code"], &payload).0, command)
    };
    // No background pass helps: nothing can be written.
    scratch.write("../.cache", "");
    assert_eq!(let_through("cat README.md"), "cat README.md");
    for command in ["grep -r word .", "rg -uu word ."] {
        let narrowed = let_through(command);
        assert_eq!(
            scratch.bash(&narrowed).stdout,
            "./pkg/9/9/prod.yml:a word kept\n",
            "{narrowed}"
        );
    }
}
