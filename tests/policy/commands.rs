//! `match`, `ls`, `completion` and the conventions that all commands share.

use crate::support::Scratch;

#[test]
fn match_keeps_the_go_tools_contract_and_fails_closed() {
    let scratch = Scratch::with(&[(".readignore", "c/p.yml\ns/\n-x\n[edit]\ne\n")]);
    let status = |path| scratch.readignore(&["match", "--", path]).status;
    assert_eq!(["./c/p.yml", r"c\p.yml", "s/", "-x"].map(status), [1; 4]);
    assert_eq!(["s", "e", ""].map(status), [0; 3]);
    let denied = scratch.readignore(&["-C", "..", "match", "app/s/a"]);
    assert_eq!((&*denied.stdout, &*denied.stderr), ("", "readignore: denied by .readignore\n"));
    scratch.write(".readignore", "[wrte]\n");
    assert_eq!(status("e"), 1);
}

#[test]
fn ls_names_each_file_and_its_rule() {
    let scratch = Scratch::with(&[
        (".readignore", ".env\ndist/\n[edit]\n*.sql\n"),
        ("a/.env", ""),
        ("b.sql", ""),
        ("dist/c", ""),
    ]);
    let listing = scratch.readignore(&["ls"]).stdout;
    assert_eq!(
        listing.replace('\\', "/"),
        "a/.env  `.env` ([read], .readignore:1)\nb.sql   `*.sql` ([edit], .readignore:4)\n"
    );
    let rows: serde_json::Value =
        serde_json::from_str(&scratch.readignore(&["ls", "--all", "--json"]).stdout).unwrap();
    assert_eq!(rows[2]["rules"][0]["section"], "hide");
}

#[test]
fn help_succeeds_and_usage_errors_exit_1() {
    let scratch = Scratch::new();
    for arguments in
        [&["--help"][..], &["help", "nonsense"], &["match", "-h"], &["-v"], &["completion", "fish"]]
    {
        let ran = scratch.readignore(arguments);
        assert!(ran.status == 0 && ran.stdout.contains("readignore"), "{arguments:?}: {ran:?}");
    }
    for arguments in [&["nonsense"][..], &["match"], &["completion", "csh"]] {
        let ran = scratch.readignore(arguments);
        assert!(
            ran.status == 1 && ran.stderr.starts_with("readignore: "),
            "{arguments:?}: {ran:?}"
        );
    }
}

#[test]
fn ls_takes_a_relative_folder_and_goes_on_past_a_broken_one() {
    let scratch = Scratch::with(&[
        (".readignore", "[use, delete]\n.env\n[edit]\nspec/\n"),
        ("sub/.env", ""),
        ("sub/spec/a.md", ""),
        ("third/.clineignore", "[section]\n"),
    ]);
    let names = |arguments: &[&str]| {
        let listing = scratch.readignore(arguments).stdout.replace('\\', "/");
        listing.lines().map(|row| row.split(' ').next().unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(names(&["ls", "sub"]), ["sub/.env", "sub/spec/a.md"]);
    assert_eq!(names(&["ls", "./sub/spec/"]), ["sub/spec/a.md"]);
    assert_eq!(names(&["-C", "sub", "ls", "."]), [".env", "spec/a.md"]);
    let whole = scratch.readignore(&["-C", "sub", "ls"]);
    assert!(whole.stdout.contains("`.env` ([use, delete], .."), "{whole:?}");
    assert!(whole.status == 1 && whole.stderr.contains("unknown header"), "{whole:?}");
}
