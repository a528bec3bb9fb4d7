//! `--global`, `--system` and `--policy-ref`.

use std::fs;

use crate::support::{BINARY, Ran, Scratch, run};
use crate::{agent_ids, assert_has, assert_lacks, project, snapshot};

#[test]
fn a_global_install_names_the_binary_and_leaves_the_project_alone() {
    let scratch =
        project(&[("../.claude/settings.json", "{}"), ("../.config/readignore/policy", "~/x\n")]);
    let (before, project_before) = (snapshot(&scratch.home), snapshot(&scratch.root));
    agent_ids().for_each(|id| drop(scratch.ok(&format!("install {id} --global"))));
    assert_has(&scratch.read("../.claude/settings.json"), BINARY);
    assert_has(&scratch.ok("check"), "claude-code    not installed; user: installed");
    assert_lacks(&scratch.ok("check"), "warning");
    assert_eq!(snapshot(&scratch.root), project_before);
    // With a config at its first start, kilo would allow every command.
    assert!(!scratch.has("../.config/kilo/kilo.json"));
    scratch.ok("uninstall --all --global");
    assert_eq!(snapshot(&scratch.home), before);
}

#[test]
fn a_policy_ref_is_stored_beside_the_users_settings_and_must_exist() {
    let config = "../.config/readignore/config.toml";
    let scratch = project(&[(config, "# mine\n[sandbox]\nallow_read = []\n")]);
    scratch.prepare("git init -qb main && git add -A && git commit -qm policy && git tag v1");
    assert_has(
        &scratch.expect(1, "install pi --global --policy-ref mian").stderr,
        "mian is not in this repository",
    );
    scratch.ok("install pi --global --policy-ref v1");
    scratch.ok("install pi --global --policy-ref main");
    assert_eq!(scratch.read(config), "policy_ref = \"main\"\n# mine\n[sandbox]\nallow_read = []\n");
    fs::remove_file(scratch.root.join(".readignore")).unwrap();
    scratch.expect(1, "match .env");
}

/// Runs a script with `etc` in the home folder mounted privately on `/etc`.
fn with_private_etc(scratch: &Scratch, script: &str) -> Ran {
    let script = format!("mount --bind \"$HOME/etc\" /etc && umask 077 && {script}");
    run(scratch.command("unshare").args(["--map-root-user", "--mount", "sh", "-c", &script]), "")
}

#[test]
fn a_system_install_pins_hooks_on_for_every_user_and_is_undone() {
    let requirements = "../etc/codex/requirements.toml";
    let scratch = project(&[(requirements, "[features]\nhooks = false # ours\n")]);
    if scratch.bash("unshare --map-root-user --mount mount --bind . .").status != 0 {
        return eprintln!("skipped: needs user namespaces");
    }
    let before = snapshot(&scratch.home);
    let installed =
        with_private_etc(&scratch, "readignore install --all --system && readignore check");
    assert_eq!(installed.status, 0, "{installed:?}");
    assert_has(&installed.stdout, "codex          not installed; system: installed");
    assert_has(&scratch.read(requirements), "hooks = true # ours");
    assert_eq!(scratch.bash("find ../etc ! -perm -o=r").stdout, "");
    assert_eq!(with_private_etc(&scratch, "readignore uninstall --all --system").status, 0);
    assert_eq!(snapshot(&scratch.home), before);
}
