//! The host's answers: known, or an error, and never a guess.

use readignore::host::{Git, GitError, files};

use crate::support::Scratch;

#[test]
fn git_answers_in_another_owners_repository_and_runs_nothing_of_it() {
    let scratch = Scratch::with(&[("a.txt", "one\n"), (".gitattributes", "* filter=f diff=d\n")]);
    scratch.prepare(
        r#"git init -q; git add .; git commit -qm one; echo two > a.txt
        printf '#!/bin/sh\ntouch "%s/ran"\n' "$HOME" > ../planted; chmod +x ../planted
        for key in filter.f.clean filter.f.process diff.d.textconv diff.d.command diff.external \
            core.fsmonitor core.pager; do git config $key ~/planted; done
        git config filter.f.required true
        [ "$(id -u)" != 0 ] || chown -R 12345 ."#,
    );
    let ask = |subcommand, arguments: &[&str]| {
        Git::new(&scratch.root, subcommand).args(arguments).records(10).unwrap().concat()
    };
    assert_eq!(ask("ls-files", &["-z", "--modified"]), "a.txt");
    assert_eq!(ask("status", &["-z"]), " M a.txt");
    assert!(ask("diff", &[]).contains("+two"));
    assert!(ask("log", &["-p"]).contains("+one"));
    assert!(!scratch.home.join("ran").exists());
}

#[test]
fn a_failure_of_git_is_no_empty_listing() {
    let scratch = Scratch::with(&[("a", ""), ("b", "")]);
    scratch.prepare("git init -q; git add .");
    let question = Git::new(&scratch.root, "ls-files").args(["-z"]);
    assert_eq!(question.records(1), Err(GitError::TooMany(1)));
    scratch.write(".git/index", "damaged");
    assert_eq!(question.records(10), Err(GitError::Failed(128)));
}

#[test]
fn a_failed_look_up_differs_from_nothing_being_there() {
    let scratch = Scratch::with(&[("a", "text")]);
    scratch.prepare("mkfifo pipe; ln -s loop loop");
    let read = |name: &str, most| files::read(&scratch.root.join(name), most);
    for absent in ["b", "a/b", "loop", "a\0b", &"word ".repeat(80)] {
        assert!(matches!(read(absent, 10), Ok(None)), "{absent}");
    }
    assert_eq!(read("a", 4).unwrap().unwrap(), b"text");
    assert!(read("a", 3).is_err() && read("pipe", 10).is_err());
    assert!(read(&"a/".repeat(3000), 10).is_err());
}

#[cfg(target_os = "linux")]
#[test]
fn a_user_with_no_home_and_no_account_gets_an_answer() {
    let scratch = Scratch::with(&[(".readignore", ".env\n")]);
    for command in ["match a", "ls", "check"] {
        let ran = scratch.bash(&format!(
            "unset HOME; PATH='~/bin':$PATH; unshare --map-user=54321 readignore {command}"
        ));
        assert!(
            matches!(ran.status, 0 | 1) && !ran.stderr.contains("unshare"),
            "{command}: {ran:?}"
        );
    }
}
