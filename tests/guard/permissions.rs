//! Allow, deny and exact lists of commands.

use readignore::guard::Decision;

use crate::support::{BINARY, Scratch, run};
use crate::{assert_commands, project, shell};

fn with_rules(rules: &str) -> Scratch {
    let scratch = project();
    scratch.write("../.config/readignore/config.toml", format!("[commands]\n{rules}"));
    scratch
}

#[test]
fn deny_is_judged_on_every_simple_command() {
    assert_commands(
        &with_rules("deny = ['rm -rf *', 'git push*']\nallow = ['*']"),
        &[
            "ls & rm -rf a",
            "echo \"$(rm -rf a)\"",
            "echo `git push`",
            "ls\ngit push",
            "A=1 /bin/rm -rf a",
            "sudo timeout 5 rm '-rf' a",
            "bash -c 'git push'",
            "echo a | xargs rm -rf",
            "find . -name absent -exec rm -rf {} +",
            "c=push; git $c",
            "f() { git push; }",
            "cd src || git push",
            "exit; git push",
            "$(some-tool) a",
            "echo a > b",
            "cat <<< a",
        ],
        &["rm a", "echo 'rm -rf a > b'", "git pull && ls | wc -l"],
    );
}

#[test]
fn with_an_allow_list_all_else_is_refused() {
    assert_commands(
        &with_rules(
            "allow = ['npm *', 'ls [a]?', 'env *', 'echo $HOME', 'wc *.md']\n\
             allow_redirects = true",
        ),
        &[
            "npm",
            "NPM test",
            "npm test; pwd",
            "npm $(pwd)",
            "env pwd",
            "LD_PRELOAD=a npm test",
            "PATH=.; npm test",
            "ls ab",
            "npm test .env",
        ],
        &[
            "npm test -- a/b 2>&1 > out",
            "npm ci && env npm test",
            "ls '[a]é'",
            "echo $HOME",
            "wc *.md",
        ],
    );
}

#[test]
fn only_trusted_exact_matches_are_approved() {
    let scratch = with_rules("exact = ['make test > log', 'cat .env']");
    assert_commands(
        &scratch,
        &["make test", "make  test > log", "make test > log; ls", "cat .env"],
        &["make test > log"],
    );
    assert_eq!(
        shell(&with_rules("exact = ['make']\napprove_exact = true"), "make"),
        Decision::Approve
    );
    assert_commands(&with_rules("exact = []"), &["ls"], &[]);
}

#[test]
fn clines_variable_adds_limits_and_never_approves() {
    let scratch = project();
    let decision = |rules: &str, command: &str| {
        let mut explain = scratch.command(BINARY);
        let ran = run(
            explain.args(["explain", "--json", command]).env("CLINE_COMMAND_PERMISSIONS", rules),
            "",
        );
        serde_json::from_str::<serde_json::Value>(&ran.stdout).unwrap()["decision"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    for (rules, command, expected) in [
        (r#"{"allow": ["ls *"], "deny": ["ls -R*"]}"#, "ls -l", "pass"),
        (r#"{"allow": ["ls *"], "deny": ["ls -R*"]}"#, "ls -R", "refuse"),
        (r#"{"allow": []}"#, "ls > a", "refuse"),
        (r#"{"allowRedirects": true}"#, "ls > a", "pass"),
        (r#"{"exact": ["ls -l"], "approve_exact": true}"#, "ls -l", "pass"),
        (r#"{"allow": "ls *"}"#, "ls -l", "refuse"),
        ("{allow", "ls -l", "refuse"),
        ("[]", "ls -l", "refuse"),
    ] {
        assert_eq!(decision(rules, command), expected, "{rules} {command}");
    }
}
