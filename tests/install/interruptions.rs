//! Whenever an install stops, each settings file is whole, and the next run sets all right.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Instant;

use crate::support::{BINARY, Scratch, run};
use crate::{CLAUDE, assert_has, project, snapshot};

const INSTALL: [&str; 2] = ["install", "--all"];

struct Bench {
    scratch: Scratch,
    before: BTreeMap<PathBuf, String>,
    installed: BTreeMap<PathBuf, String>,
}

impl Bench {
    fn new() -> Self {
        let scratch = project(&[
            (CLAUDE, &format!("{{\n  \"mine\": \"{}\"\n}}\n", "x".repeat(3000))),
            (".claude/settings.local.json", "{}"),
            (".clinerules/hooks/PreToolUse", "#!/bin/sh\n"),
            (".clinerules/hooks/keep", ""),
            (".cline/plugins/keep", ""),
            (".gitignore", "dist\n"),
        ]);
        let before = snapshot(&scratch.home);
        scratch.ok("install --all");
        let installed = snapshot(&scratch.home);
        scratch.ok("uninstall --all");
        Self { scratch, before, installed }
    }

    /// Checks the wreck of a run, then that `recovery` and an uninstall give back the start.
    #[track_caller]
    fn recover(&self, recovery: &str) {
        let now = snapshot(&self.scratch.home);
        for (path, old) in &self.before {
            assert!(
                [old, &self.installed[path]].contains(&&now[path]),
                "{} is neither old nor new",
                path.display()
            );
        }
        self.scratch.ok(recovery);
        self.scratch.ok("uninstall --all");
        assert_eq!(snapshot(&self.scratch.home), self.before);
    }
}

#[test]
fn killed_at_any_moment() {
    let bench = Bench::new();
    let start = Instant::now();
    bench.scratch.ok("install --all");
    let whole_run = start.elapsed();
    bench.scratch.ok("uninstall --all");
    for step in 0..20 {
        let mut child =
            bench.scratch.command(BINARY).args(INSTALL).stdout(Stdio::null()).spawn().unwrap();
        std::thread::sleep(whole_run * step / 20);
        child.kill().and_then(|()| child.wait()).unwrap();
        bench.recover("install --all");
    }
}

/// Stops install and uninstall at each of their writing system calls in turn.
#[test]
fn killed_or_out_of_space_at_each_system_call() {
    let bench = Bench::new();
    if bench.scratch.bash("strace -o /dev/null true").status != 0 {
        return eprintln!("skipped: needs strace");
    }
    let faults =
        ["fsync:signal=KILL", "/^rename:signal=KILL", "/^unlink:signal=KILL", "fsync:error=ENOSPC"];
    for (verb, fault) in
        ["install", "uninstall"].into_iter().flat_map(|verb| faults.map(|fault| (verb, fault)))
    {
        let mut stops = 0;
        // Most unlinks only look for what a killed run left.
        for nth in (1..).step_by(if fault.contains("unlink") { 11 } else { 1 }) {
            if verb == "uninstall" {
                bench.scratch.ok("install --all");
            }
            let inject = format!("inject={fault}:when={nth}");
            let ran = run(
                bench.scratch.command("strace").args([
                    "-o",
                    "/dev/null",
                    "-e",
                    &inject,
                    BINARY,
                    verb,
                    "--all",
                ]),
                "",
            );
            bench.recover(if nth % 2 == 0 { "install --all" } else { "uninstall --all" });
            if ran.status == 0 {
                break;
            }
            stops += 1;
        }
        assert!(stops > 0, "{verb} {fault}");
    }
}

#[test]
fn a_write_that_finds_no_room_changes_nothing() {
    let bench = Bench::new();
    for blocks in [0, 1, 4] {
        let ran = bench
            .scratch
            .bash(&format!("trap '' XFSZ; ulimit -f {blocks}; readignore install claude-code"));
        assert_eq!(ran.status, 1);
        assert_has(&ran.stderr, "cannot write");
        assert_eq!(snapshot(&bench.scratch.home), bench.before);
    }
}

#[test]
fn installs_at_the_same_time_lose_no_record() {
    let scratch = project(&[]);
    let before = snapshot(&scratch.home);
    std::thread::scope(|threads| {
        let scratch = &scratch;
        crate::project_agent_ids()
            .for_each(|id| drop(threads.spawn(move || scratch.ok(&format!("install {id}")))));
    });
    scratch.ok("uninstall --all");
    assert_eq!(snapshot(&scratch.home), before);
}

#[test]
fn a_pipe_in_a_settings_files_place_is_refused_at_once() {
    let scratch = project(&[]);
    fs::create_dir(scratch.root.join(".claude")).unwrap();
    scratch.prepare("mkfifo .claude/settings.json");
    assert_has(&scratch.expect(1, "install claude-code").stderr, "not a regular file");
}
