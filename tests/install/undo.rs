//! `setup --undo` takes back what `setup` did, and no more.

use crate::support::{Scratch, is_wine};
use crate::{CLAUDE, assert_has, assert_lacks, snapshot};

fn machine() -> Scratch {
    let scratch = Scratch::with(&[
        ("../.claude/settings.json", "{ \"env\": {\"CLAUDE_CODE_SHELL_PREFIX\": \"/bin/mine\"} }"),
        ("../.codex/config.toml", "model = 'x'"),
        ("../.config/opencode/opencode.json", "{}"),
        (".env", "DATABASE_URL=postgres://app:Marmalade4827@db.shop.test/app\n"),
        (".gitignore", ".env\n"),
    ]);
    if is_wine() {
        // Its hooks need PowerShell, so `setup` would find that they do not run.
        std::fs::remove_dir_all(scratch.home.join(".codex")).unwrap();
    }
    scratch.prepare("git init -q");
    scratch
}

#[test]
fn every_byte_comes_back() {
    for own_policy in [None, Some("plans/")] {
        let scratch = machine();
        own_policy.iter().for_each(|text| scratch.write(".readignore", text));
        let before = snapshot(&scratch.home);
        let said = scratch.ok("setup --yes");
        assert_has(&said, "`readignore setup --undo`");
        if cfg!(target_os = "linux") {
            assert_has(&said, "DATABASE_URL in ");
        }
        assert_lacks(&said, "Marmalade");
        scratch.ok("setup --yes");
        scratch.ok("setup --undo --yes");
        assert_eq!(snapshot(&scratch.home), before);
        assert_has(&scratch.ok("setup --undo"), "Nothing to undo");
    }
}

#[test]
fn earlier_installs_and_later_edits_stay() {
    if is_wine() {
        return eprintln!("this needs PowerShell, for Codex's hooks");
    }
    let scratch = machine();
    scratch.ok("install codex --global");
    scratch.ok("setup --yes");
    scratch.write(".readignore", scratch.read(".readignore") + "mine\n");
    assert_has(&scratch.ok("setup --undo --yes"), ".readignore stays, since it has been edited");
    let report = scratch.ok("check");
    assert_has(&report, "claude-code    not installed\n");
    assert_has(&report, "codex          not installed; user: installed");
}

#[test]
fn the_users_hooks_go_with_the_last_project() {
    if is_wine() {
        return eprintln!("this needs PowerShell, for Codex's hooks");
    }
    let scratch = machine();
    scratch.prepare("git init -q ../other");
    let before = snapshot(&scratch.home);
    scratch.ok("setup --yes");
    scratch.ok("-C ../other setup --yes");
    assert_has(&scratch.ok("setup --undo --yes"), "Your user hooks stay, since ~/other is set up");
    assert!(!scratch.has(CLAUDE) && scratch.has("../.codex/hooks.json"));
    scratch.ok("-C ../other setup --undo --yes");
    assert_eq!(snapshot(&scratch.home), before);
}

#[test]
fn a_teammates_undo_leaves_what_is_committed() {
    if is_wine() {
        return eprintln!("this needs PowerShell, for Codex's hooks");
    }
    let author = machine();
    author.ok("setup --yes");
    author.prepare("git add -A && git commit -qm protect");
    let teammate = Scratch::with(&[("../.claude.json", "{}"), ("../.codex/config.toml", "")]);
    teammate.clone_repository(&author);
    let before = snapshot(&teammate.home);
    teammate.ok("setup --yes");
    teammate.ok("setup --undo --yes");
    assert_eq!(snapshot(&teammate.home), before);
}
