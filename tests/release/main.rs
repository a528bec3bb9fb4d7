//! What a release ships beside the binary. `install-everywhere.sh` tests the packages themselves.

#[path = "../support/mod.rs"]
mod support;

use support::Scratch;

#[test]
fn every_listed_command_has_a_man_page() {
    let scratch = Scratch::new();
    assert_eq!(scratch.readignore(&["man", "share/man1"]).status, 0);
    let help = scratch.readignore(&["--help"]).stdout;
    let listing = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands: Vec<&str> = listing.map_while(|line| line.split_whitespace().next()).collect();
    assert!(commands.contains(&"setup") && !commands.contains(&"man"), "{help}");
    for command in commands.into_iter().filter(|command| *command != "help") {
        assert!(
            scratch.read(format!("share/man1/readignore-{command}.1")).contains(".SH SYNOPSIS")
        );
        assert!(
            scratch.read("share/man1/readignore.1").contains(&format!("readignore\\-{command}(1)"))
        );
    }
}

#[test]
fn man_names_a_folder_that_it_cannot_write() {
    let ran = Scratch::with(&[("taken", "")]).readignore(&["man", "taken"]);
    assert_eq!(ran.status, 1);
    assert!(ran.stderr.contains("cannot write man pages to taken"), "{ran:?}");
}

/// The build in `install-everywhere.sh` names a repository, and is tested there.
#[cfg(target_os = "linux")]
#[test]
fn a_build_without_a_repository_asks_nobody() {
    if env!("CARGO_PKG_REPOSITORY").is_empty() {
        let scratch = Scratch::new();
        scratch.prepare("script --quiet --return --command 'readignore man pages' /dev/null");
        assert!(!scratch.home.join(".cache").exists());
    }
}
