//! What cannot be told is reported, and no limit makes a file vanish.

use readignore::programs::{Access, Unknown};
use readignore::shell::Dialect;

use crate::{assert_no_faults, project, try_analysis};

#[test]
fn what_cannot_be_told_is_reported() {
    let scratch = project();
    for (command, unknown) in [
        ("cat \"$(some-tool)\"", Some(Unknown::FileRead)),
        ("grep x $NOT_SET_ANYWHERE", Some(Unknown::FileRead)),
        ("cd \"$(some-tool)\" && cat notes", Some(Unknown::FileRead)),
        ("some-tool | xargs rm", Some(Unknown::FileRemoved)),
        ("echo x > $(some-tool)", Some(Unknown::FileWritten)),
        ("$(some-tool) run", Some(Unknown::Program)),
        ("echo \"$(some-tool)\"; cat README.md", None),
    ] {
        let analysis = try_analysis(&scratch, Dialect::Posix, command).unwrap();
        assert_eq!(analysis.unknowns, Vec::from_iter(unknown), "{command}");
    }
}

#[test]
fn a_folder_that_cannot_be_listed_is_reported() {
    use std::os::unix::fs::PermissionsExt;

    let scratch = project();
    let folder = scratch.root.join("src");
    let set_mode =
        |mode| std::fs::set_permissions(&folder, PermissionsExt::from_mode(mode)).unwrap();
    set_mode(0o000);
    let is_closed = folder.read_dir().is_err();
    let analysis = try_analysis(&scratch, Dialect::Posix, "cat src/*");
    set_mode(0o755);
    // Nothing is closed to root.
    let is_reported = matches!(analysis.unwrap().unknowns[..], [Unknown::Folder(_)]);
    assert_eq!(is_reported, is_closed);
}

#[test]
fn late_turns_and_rare_combinations_reach_their_files() {
    let scratch = project();
    let deep = "d/".repeat(20);
    for path in
        ["part40.key", &format!("{}.key", "x".repeat(30)), &format!("{deep}notes"), "f7/n3.key"]
    {
        scratch.write(path, "secret");
    }
    let branches = |name: &str, start: &str| -> String {
        (1..10).map(|number| format!("some-test && {name}={start}{number}; ")).collect()
    };
    let (folders, names) = (branches("d", "f"), branches("n", "n"));
    let cases = [
        "i=0; while some-test; do cat part$i.key; i=$((i + 1)); done",
        "for ((i = 0; i < 50; i++)); do cat \"part$i.key\"; done",
        "s=x; while some-test; do s=${s}x; done; cat $s.key",
        "s=x.key; while some-test; do s=x$s; done; cat $s",
        &format!("cd {deep}; p=a.key; until test -r $p; do p=../$p; done; cat $p"),
        &format!("{folders}{names}cat $d/$n.key"),
        &format!("{folders}{names}p=\"${{d}}/$n\"; true; cat $p.key"),
        &format!("{folders}{names}echo $(cat $d/$n.key)"),
        &format!("{folders}{names}if some-test; then cat $d/$n.key; fi"),
        &format!("f() {{ cat $d/$n.key; }}; {folders}{names}f"),
        &format!("{folders}cd $d; {names}cat $n.key"),
    ];
    assert_no_faults(&cases, |command| {
        let accesses = try_analysis(&scratch, Dialect::Posix, command).unwrap().accesses;
        let is_key = |access: &Access| match access {
            Access::Path(path, _) => path.extension() == Some("key".as_ref()) && path.exists(),
            _ => false,
        };
        (!accesses.iter().any(is_key)).then(|| "it reads no key".to_owned())
    });
}
