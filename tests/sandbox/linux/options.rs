//! The options of `run`, and what it does for each agent.

use super::rig::{SECRET, each_user};

#[test]
fn allow_read_opens_files_for_reading_only() {
    each_user(|rig| {
        rig.outside(r#"put ~/.config/readignore/config.toml '[sandbox]\nallow_read = ["*.pem"]'"#);
        let mut inside = rig.enter("--allow-read /.env --allow-read secrets/db.txt");
        for file in [".env", "secrets/db.txt", "my*/*.pem"] {
            assert_eq!(inside.run_unchecked(&format!("cat {file}")).1.trim(), SECRET);
            inside.fails(&format!("echo >>{file}"));
        }
        inside.cannot_read("api/.env");
        inside.cannot_read("secrets/deep/key");
    });
}

#[test]
fn untrusted_hides_the_checkouts_agent_files() {
    each_user(|rig| {
        let files = ".claude/settings.json .mcp.json .codex/hooks.json .opencode/plugins/x.js";
        rig.outside(&format!("for f in {files}; do put $f evil; put ~/$f own; done"));
        rig.outside("git init -q; git add -A; git commit -qm first");
        assert_eq!(rig.enter("").ok(&format!("cat {files}")), "evil\n".repeat(4));

        let mut inside = rig.enter("--untrusted -C src");
        assert_eq!(inside.ok(&format!("cd ~; cat {files}; cd app")), "own\n".repeat(4));
        assert_eq!(
            inside.ok("cat .claude/settings.json .mcp.json .codex/hooks.json"),
            "{}   ".repeat(3)
        );
        inside.cannot_read(".opencode/plugins/x.js");
        inside.fails("ls .opencode/plugins");
        inside.ok("echo one >>src/app.js && git add -A && git commit -qam second");
        assert_eq!(inside.ok("git diff --name-only HEAD~"), "src/app.js\n");
    });
}

#[test]
fn a_policy_ref_holds_against_a_branch_that_drops_the_policy() {
    each_user(|rig| {
        rig.outside("git init -q -b main; git add .readignore; git commit -qm first; git checkout -qb evil; git rm -q .readignore");
        let mut inside = rig.enter("--policy-ref main");
        inside.cannot_read(".env");
        rig.outside("put late.pem $SECRET");
        inside.soon_cannot_read("late.pem");
        assert_eq!(rig.attempt("readignore run --policy-ref missing -- true").status, 1);
    });
}

#[test]
fn an_agent_keeps_its_own_login_and_no_other() {
    each_user(|rig| {
        rig.outside(r"put ~/.config/readignore/policy '~/.claude/.credentials.json\n~/.codex/auth.json'
                      put ~/.claude/.credentials.json own; put ~/.codex/auth.json $SECRET; ln -s $(command -v bash) ~/claude");
        let mut inside = rig.enter_by("exec readignore run -- ~/claude");
        inside.ok(
            "cat ~/.claude/.credentials.json && echo renewed >~/new && mv ~/new ~/.claude/.credentials.json",
        );
        inside.cannot_read("~/.codex/auth.json");
        rig.enter("").cannot_read("~/.claude/.credentials.json");
    });
}

#[test]
fn agents_are_kept_from_their_daemons() {
    each_user(|rig| {
        let mut inside = rig.enter_by("KILO_NO_DAEMON=0 exec readignore run -- bash");
        let settings = inside.ok(
            "echo $KILO_NO_DAEMON $CLINE_SANDBOX $CLINE_SESSION_BACKEND_MODE $READIGNORE_SANDBOX",
        );
        assert_eq!(settings, "1 1 local 1\n");
    });
}

#[test]
fn codex_can_neither_reach_nor_start_its_daemon() {
    each_user(|rig| {
        rig.outside(r#"put ~/.codex/app-server-control/socket x; put ~/codex 'echo "$@"'; chmod +x ~/codex"#);
        assert_eq!(
            rig.outside("readignore run -- ~/codex resume"),
            "-c features.daemon_auto_start=false resume\n"
        );
        let mut inside = rig.enter("");
        inside.fails("test -e ~/.codex/app-server-control/socket");
        inside.fails("touch ~/.codex/app-server-daemon/daemon.lock");
    });
}
