//! Which files apply, and how they combine.

use std::path::Path;

use readignore::host::Places;
use readignore::policy::{Operation, Policy, Verdict};

use crate::support::Scratch;
use crate::{assert_reads, open, outcome};

#[test]
fn the_strictest_file_wins_in_every_folder_above_the_path() {
    let scratch = Scratch::with(&[
        (".readignore", ".env\nthird/\n"),
        ("api/.readignore", "!.env\n/local.yml\n"),
        ("third/lib/.git/HEAD", ""),
        ("../other/.clineignore", "*.txt\n"),
    ]);
    assert_reads(
        &scratch,
        &[("api/.env", "read"), ("api/local.yml", "read"), ("local.yml", "allowed")],
    );
    assert_reads(
        &scratch,
        &[("third/lib/a.c", "read"), ("../other/a.txt", "read"), ("../other/.env", "allowed")],
    );
}

#[test]
fn an_include_is_spliced_in_and_named_in_the_verdict() {
    let scratch = Scratch::with(&[
        (
            ".readignore",
            "!include rules/base # shared\n!b.key\nlast\n[edit]\n!include rules/frozen\n",
        ),
        ("rules/base", "# keys\n*.key\ndist/\n[delete]\nkept\n"),
        ("rules/frozen", "/spec.md\n"),
    ]);
    assert_reads(
        &scratch,
        &[("b.key", "allowed"), ("dist/a", "hide"), ("last", "read"), ("spec.md", "allowed")],
    );
    assert_eq!(outcome(&scratch, "spec.md", Operation::Write), "edit");
    let verdict = open(&scratch).unwrap().judge(Path::new("a.key"), Operation::Read).unwrap();
    let Verdict::Forbidden(hit) = verdict else { panic!("{verdict:?}") };
    assert_eq!(
        (&*hit.rule.file, hit.rule.line, &*hit.rule.text),
        (&*scratch.root.join("rules/base"), 2, "*.key")
    );
}

#[test]
fn the_user_policy_applies_everywhere_and_no_variable_hides_it() {
    let scratch = Scratch::with(&[
        ("../.config/readignore/policy", "*.pem\nconfig/prod.yml\n~/.aws/\n[hide]\napp/\n"),
        (".readignore", "!*.pem\n"),
    ]);
    assert_reads(
        &scratch,
        &[("a.pem", "read"), ("config/prod.yml", "read"), ("../.aws/config", "read")],
    );
    assert_reads(&scratch, &[(".aws/config", "allowed"), ("web/app/a.js", "hide")]);
    let status = scratch.bash("XDG_CONFIG_HOME=$PWD/planted readignore match a.pem").status;
    assert_eq!(status, 1);
}

#[test]
fn settings_planted_in_the_checkout_loosen_nothing() {
    let config =
        "[commands]\nexact = ['make']\napprove_exact = true\n[sandbox]\nallow_read = ['.env']\n";
    let scratch =
        Scratch::with(&[("planted/config.toml", config), ("../elsewhere/config.toml", config)]);
    let settings = |folder: &str| {
        let places =
            Places { user_config: scratch.root.join(folder), ..Places::under_home(&scratch.home) };
        Policy::open(&scratch.root, &places).unwrap().settings().clone()
    };
    assert!(
        settings("planted").approved_commands.is_empty()
            && settings("planted").allow_read.is_empty()
    );
    assert_eq!(settings("../elsewhere").approved_commands, ["make"]);
    scratch.write("../.config/readignore/config.toml", "\n[commands]\nalow = []\n");
    assert!(
        open(&scratch).unwrap_err().to_string().contains("config.toml:3: unknown field `alow`")
    );
}

#[test]
fn a_branch_gains_nothing_by_changing_the_policy_of_a_trusted_ref() {
    let scratch = Scratch::with(&[
        (".readignore", "!include more\n"),
        ("more", ".env\n"),
        ("api/.clineignore", "*.yml\n"),
    ]);
    scratch.write("../.config/readignore/config.toml", "policy_ref = 'origin/main'\n");
    scratch.prepare("git init -q && git add -A && git commit -qm one");
    assert!(
        open(&scratch).unwrap_err().to_string().contains("origin/main is not in this repository")
    );
    scratch.prepare(
        "git update-ref refs/remotes/origin/main HEAD && git rm -qr . && git commit -qm two &&
         git branch origin/main && git tag origin/main && git replace HEAD~1 HEAD",
    );
    assert_reads(&scratch, &[(".env", "read"), ("api/a.yml", "read"), ("a.yml", "allowed")]);
}
