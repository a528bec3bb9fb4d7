//! Which files apply, and how they combine.

use std::path::Path;

use readignore::host::Places;
use readignore::inventory::Inventory;
use readignore::policy::{Operation, Policy, Section, Verdict, Work};

use crate::support::{BINARY, Scratch, run};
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
    let policy = open(&scratch).unwrap();
    let verdict = Inventory::new(&policy).judge(Path::new("a.key"), Operation::Read).unwrap();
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
    let mut command = scratch.command(BINARY);
    command.env("XDG_CONFIG_HOME", scratch.root.join("planted")).args(["match", "a.pem"]);
    assert_eq!(run(&mut command, "").status, 1);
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

#[test]
fn a_repository_with_no_policy_gets_the_starter_with_tracked_files_as_mask() {
    let scratch = Scratch::with(&[(".env", ""), ("web/.env", ""), ("secrets/a.go", "")]);
    scratch.prepare("git init -q; git add web secrets; git init -q ../other; mkdir ../plain");
    let reads = [(".env", "use"), ("web/.env", "allowed"), ("web/a.pem", "read")];
    assert_reads(&scratch, &reads);
    assert_reads(&scratch, &[("secrets", "allowed"), ("secrets/new.txt", "read")]);
    assert_reads(&scratch, &[("../other/.env", "use"), ("../plain/.env", "allowed")]);
    let tracked = open(&scratch).unwrap().protection(Path::new("web/.env"), false).unwrap();
    assert_eq!(tracked.sections().collect::<Vec<_>>(), [Section::Mask]);
    assert_eq!(scratch.readignore(&["match", ".env"]).status, 0);
}

#[test]
fn an_empty_policy_opts_out_of_the_starter_below_its_folder() {
    let scratch = Scratch::with(&[("api/.readignore", ""), ("api/lib/.git/HEAD", "")]);
    assert_reads(&scratch, &[(".env", "use"), ("api/.env", "allowed")]);
    assert_reads(&scratch, &[("api/lib/.env", "allowed")]);
}

#[test]
fn outside_git_the_starter_holds_in_the_agents_folder_but_never_in_the_home_folder() {
    let scratch = Scratch::with(&[("src/a.js", ""), ("../.git/HEAD", "")]);
    let is_protected = |agent: &Path, path: &str| {
        let policy = Policy::open(&scratch.root.join("src"), &Places::under_home(&scratch.home));
        let policy = policy.unwrap().during(Work { folder: agent.to_owned(), started: None });
        policy.protection(&scratch.home.join(path), false).unwrap().is_unreadable()
    };
    assert!(is_protected(&scratch.root, "app/.env"));
    assert!(!is_protected(&scratch.root, ".env"));
    assert!(!is_protected(&scratch.home, ".env"));
    assert!(!is_protected(&scratch.home, "app/.env"));
}

#[test]
fn the_starter_leaves_a_python_environment_named_env_alone() {
    let scratch = Scratch::with(&[(".env/pyvenv.cfg", "")]);
    assert_reads(&scratch, &[(".env/bin/activate", "allowed"), ("api/.env", "use")]);
}

#[test]
fn a_work_tree_with_no_policy_takes_that_of_its_main_checkout() {
    let scratch = Scratch::with(&[(".readignore", "/plans.txt\n")]);
    scratch.prepare(
        "git init -q; git commit -qm one --allow-empty
         git worktree add -q ../w; git worktree add -q trees/x",
    );
    assert_reads(&scratch, &[("../w/plans.txt", "read"), ("trees/x/plans.txt", "read")]);
    assert_reads(&scratch, &[("../w/.env", "allowed")]);
}

#[test]
fn a_broken_policy_closes_its_own_folder_alone() {
    let scratch = Scratch::with(&[(".readignore", ""), ("third/x/.clineignore", "[section]\n")]);
    assert_reads(&scratch, &[("README.md", "allowed"), ("third/a", "allowed")]);
    let error = open(&scratch).unwrap().protection(Path::new("third/x/src/a"), false).unwrap_err();
    assert!(error.to_string().contains(".clineignore:1: unknown header"), "{error}");
}
