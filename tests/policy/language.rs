//! Sections, noise, and files as people type them.

use readignore::policy::{Operation, PolicyFile, STARTER, Section};

use crate::support::Scratch;
use crate::{assert_reads, open, outcome};

const OPERATIONS: [Operation; 3] = [Operation::Read, Operation::Write, Operation::Delete];

fn policy(text: &str) -> Scratch {
    Scratch::with(&[(".readignore", text)])
}

#[test]
fn each_section_forbids_its_own_operations() {
    let scratch = policy("r\n[EDIT] # why\ne\n[delete]#why\nd\n[ hide ]\nh\n");
    let row = |path| {
        [Operation::Read, Operation::Write, Operation::Delete].map(|op| outcome(&scratch, path, op))
    };
    assert_eq!(row("r"), ["read", "read", "allowed"]);
    assert_eq!(row("e"), ["allowed", "edit", "allowed"]);
    assert_eq!(row("d"), ["allowed", "allowed", "delete"]);
    assert_eq!(row("h"), ["hide", "allowed", "allowed"]);
}

#[test]
fn noise_is_hidden_only_before_any_header() {
    let scratch = policy(
        "node_modules/**\n/web/dist\n*.log\n!keep.log\n[Bb]in/\nnpm-debug.log*\n*.py[cod]\nCargo.lock\n\
         secrets.log\nout/keys.json\nenv/\n*.sqlite\n[read]\nbuild/\n",
    );
    for path in [
        "node_modules/a/b.js",
        "web/dist/a",
        "x.log",
        "Bin/a",
        "npm-debug.log.1",
        "a.pyc",
        "Cargo.lock",
    ] {
        assert_reads(&scratch, &[(path, "hide")]);
    }
    for path in
        ["secrets.log", "out/keys.json", "env/prod", "a.sqlite", "build/a", "node_modules/a.sqlite"]
    {
        assert_reads(&scratch, &[(path, "read")]);
    }
    assert_reads(&scratch, &[("keep.log", "allowed")]);
    scratch.write("env/pyvenv.cfg", "");
    assert_reads(&scratch, &[("env/prod", "hide")]);
}

#[test]
fn typed_forms_mean_what_their_authors_meant() {
    let scratch = Scratch::new();
    let absolute = format!("{}/keys/**", scratch.root.display());
    for (line, matched, spared) in [
        ("  \t.env \u{a0}", "a/.env", ".envrc"),
        (".env   # local keys", ".env", ".envrc"),
        (".env #local keys", ".env", ".envrc"),
        ("notes #1.txt", "notes #1.txt", "notes #2.txt"),
        ("./x", "x", "a/x"),
        (r".\conf\prod.yml", "conf/prod.yml", "a/conf/prod.yml"),
        (r"store\*", "store/a", "stores"),
        (r"vault\", "vault/a", "vaults/a"),
        (r"*\.pem", "a/b.pem", "a/pem"),
        (r"app/\[id\].ts", "app/[id].ts", "app/i.ts"),
        ("*.{pem, key}", "a/b.key", "b.pub"),
        ("{a,b/{c,d}}.txt", "b/d.txt", "b/e.txt"),
        ("{{x}}.conf", "{{x}}.conf", "x.conf"),
        ("[0-9]", "7", "x"),
        ("[abc].txt", "b.txt", "d.txt"),
        (&absolute, "keys/a", "a/keys/a"),
        ("~/.ssh/*\n!*.pub", "../.ssh/id", "../.ssh/id.pub"),
        ("../shared/.env", "../shared/.env", "shared/.env"),
        ("/*\n!/app/", "other/a.ts", "app/a.ts"),
    ] {
        scratch.write(".readignore", line);
        assert_reads(&scratch, &[(matched, "read"), (spared, "allowed")]);
    }
}

#[test]
fn encodings_and_line_ends_change_nothing() {
    let text = "\u{feff}[edit]\r\nspéc.md\r\n[read]\r\n.env";
    let little = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let big = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
    let latin_comment = [b"# caf\xe9\n", &text.as_bytes()[3..]].concat();
    for bytes in [text.into(), text.replace('\n', "").into_bytes(), little, big, latin_comment] {
        let scratch = Scratch::new();
        scratch.write(".readignore", bytes);
        assert_eq!(outcome(&scratch, "spéc.md", Operation::Write), "edit");
        assert_reads(&scratch, &[(".env", "read"), ("spéc.md", "allowed")]);
    }
}

#[test]
fn what_would_drop_protection_is_an_error_with_its_line() {
    for (line, cause) in [
        ("[write]".as_bytes(), "unknown header"),
        (b"[read-only]", "unknown header"),
        (b"[edit] spec.md", "text follows"),
        (b"[edit", "not closed"),
        (b"[use, delte", "not closed"),
        (b"[use, delte]", "unknown header"),
        (b"[use; delete]", "unknown header"),
        (b"[use/delete]", "unknown header"),
        (b"[use][delete]", "another header"),
        (b"[use], [delete]", "another header"),
        (b"[use],delete", "text follows"),
        (b"!include absent", "cannot include"),
        (b"!include .readignore", "cycle"),
        (b".\0e\0n\0v\0", "not valid text"),
        (b"caf\xe9.key", "not valid text"),
        (&b"*a".repeat(70), "stars"),
        (&b"{a,b}".repeat(30), "braces"),
    ] {
        let scratch = Scratch::new();
        scratch.write(".readignore", [b".env\n", line].concat());
        let message = open(&scratch).unwrap_err().to_string();
        assert!(message.contains(".readignore:2: ") && message.contains(cause), "{message}");
    }
}

#[test]
fn negations_that_cannot_act_are_found() {
    let scratch = policy("s/\n!s/ok\n!a.key\n*.key\n!b.key\nd/*\n!d/ok\n[edit]\n!x\n");
    let file = PolicyFile::load(&scratch.root.join(".readignore"), &scratch.home).unwrap();
    assert_eq!(
        file.inert_negations().iter().map(|(rule, _)| rule.line).collect::<Vec<_>>(),
        [2, 3, 9]
    );
}

#[test]
fn a_header_may_name_several_sections_in_any_spelling() {
    for header in ["[use, delete]", "[use,delete]", "[ Delete  USE ] # keys", "[use,\u{a0}delete,]"]
    {
        let scratch = policy(&format!("{header}\n.env*\n!.env.example\n"));
        let row = |path| OPERATIONS.map(|operation| outcome(&scratch, path, operation));
        assert_eq!(row(".env"), ["use", "use", "delete"], "{header}");
        assert_eq!(row(".env.example"), ["allowed"; 3], "{header}");
    }
}

#[test]
fn the_strictest_section_wins_in_any_order_and_a_negation_stays_in_its_own() {
    let scratch = policy("[mask]\na\nb\nc\n[read]\na\nd\n[use]\na\nb\n!c\n!d\n");
    let strictest = |path: &str| {
        open(&scratch).unwrap().protection(path.as_ref(), false).unwrap().masked_as().unwrap()
    };
    let sections = [Section::Read, Section::Use, Section::Mask, Section::Read];
    assert_eq!(["a", "b", "c", "d"].map(strictest), sections);
    assert_eq!(OPERATIONS.map(|operation| outcome(&scratch, "c", operation)), ["allowed"; 3]);
}

#[test]
fn a_negation_that_acts_in_one_section_of_its_header_is_not_reported() {
    let scratch = policy("[use]\n.env*\n[use, delete]\n!.env.example\n");
    let file = PolicyFile::load(&scratch.root.join(".readignore"), &scratch.home).unwrap();
    assert_eq!(file.inert_negations(), []);
}

#[test]
fn the_starter_is_a_sound_policy() {
    let scratch = policy(STARTER);
    let file = PolicyFile::load(&scratch.root.join(".readignore"), &scratch.home).unwrap();
    assert_eq!(file.inert_negations(), []);
}
