//! Programs that people rely on, and that a sandbox tends to break.

use super::rig::{User, each_user};

#[test]
fn ssh_keys_sign_through_an_agent_outside() {
    each_user(|rig| {
        // OpenSSH demands an entry in `/etc/passwd`, which the other users' real id lacks.
        if rig.changes_user() {
            return;
        }
        rig.outside(
            r"mkdir ~/.ssh; ssh-keygen -qt ed25519 -N '' -f ~/.ssh/id_ed25519
            ssh-keygen -qt ed25519 -N locked -f ~/.ssh/id_locked
            put ~/.config/readignore/policy '[use]\n~/.ssh/*\n!*.pub'
            git init -q; git config gpg.format ssh; git config user.signingkey ~/.ssh/id_ed25519.pub",
        );
        let mut inside = rig.enter("");
        inside.cannot_read("~/.ssh/id_ed25519");
        inside
            .ok("git commit -qS --allow-empty -m one && git cat-file commit HEAD | grep 'SSH SIG'");
        assert_eq!(inside.ok("ssh-add -L"), rig.outside("cat ~/.ssh/id_ed25519.pub"));
        inside.fails("ssh-add -D");
        rig.enter("--untrusted").fails("git commit -qS --allow-empty -m two");
    });
}

#[test]
fn ssh_accepts_settings_that_root_owns() {
    each_user(|rig| {
        if rustix::process::geteuid().is_root() && rig.user == User::Ordinary {
            rig.outside("put ~/.ssh/config \"Include $HOME/site/*.conf\"");
            rig.scratch.prepare("mkdir ~/site; echo 'Port 2222' >~/site/a.conf");
            let mut inside = rig.enter("");
            assert_eq!(inside.ok("stat -c %u ~/site/a.conf"), inside.ok("id -u"));
            inside.fails("echo >~/site/a.conf");
        }
    });
}

#[test]
fn an_agent_saves_settings_that_leave_our_hooks_alone() {
    each_user(|rig| {
        let hooks = r#""hooks":{"PreToolUse":[{"command":"readignore hook claude-code"}]}"#;
        rig.outside(&format!("put ~/.claude/settings.json '{{{hooks}}}'"));
        let save = |text: String| {
            format!(
                "(cd ~/.claude; put draft '{{{text}}}'; perl -e 'rename qw(draft settings.json) or die')"
            )
        };
        let mut inside = rig.enter("");
        inside.ok(&save(format!(r#"{hooks},"model":"small""#)));
        inside.fails("test -e ~/.claude/draft");
        inside.fails(&save(r#""model":"large""#.to_owned()));
        inside.fails(&save(format!(r#"{hooks},"disableAllHooks":true"#)));
        rig.enter("--untrusted").fails(&save(hooks.to_owned()));
        let saved = rig.outside("cat ~/.claude/settings.json");
        assert_eq!(saved, format!("{{{hooks},\"model\":\"small\"}}\n"));
    });
}

#[test]
fn a_test_may_use_a_key_that_it_has_just_made() {
    each_user(|rig| {
        rig.outside("git init -q; put tests/old.pem $SECRET");
        let mut inside = rig.enter("");
        inside.ok("put tests/tmp/new.pem made-up");
        rig.outside(
            "put tests/draft $SECRET; mv tests/draft tests/old.pem; put tests/.env $SECRET",
        );
        inside.soon_cannot_read("tests/.env");
        inside.cannot_read("tests/old.pem");
        inside.ok("cat tests/tmp/new.pem && rm -r tests/tmp");
    });
}

#[test]
fn a_new_protected_folder_can_be_removed_while_it_is_empty() {
    each_user(|rig| {
        let mut inside = rig.enter("");
        inside.ok("mkdir src/secrets api/secrets; sleep .5; rmdir src/secrets");
        rig.outside("put api/secrets/key $SECRET");
        inside.soon_cannot_read("api/secrets/key");
        inside.until("! test -w api/secrets");
    });
}

#[test]
fn grants_cannot_be_written() {
    each_user(|rig| rig.enter("").fails("touch ~/.local/state/readignore/grants/mine"));
}

/// `bindfs` stands for a shared folder: changes made behind it raise no event in it.
#[test]
fn a_save_behind_a_shared_folder_shows_no_secret() {
    each_user(|rig| {
        if rig.user != User::Root {
            return;
        }
        rig.use_dotenv();
        let mut inside = rig.enter_by(
            "mkdir ~/shared; exec unshare --mount --pid --kill-child --mount-proc sh -c '
            bindfs -o attr_timeout=0,entry_timeout=0 ~/app ~/shared && cd ~/shared && readignore run -- bash'",
        );
        for port in 1..5 {
            // `bindfs` keeps a name's dentry, and so the overmount, until it has seen the name
            // gone.
            if port > 1 {
                rig.outside("rm .env");
                inside.until("! test -e .env");
            }
            rig.outside(&format!(
                r#"put ~/draft "API_TOKEN=$SECRET\nPORT={port}"; mv ~/draft .env"#
            ));
            inside.ok("cat .env");
            inside.until(&format!("grep -q PORT={port} .env"));
        }
        rig.outside("put api/new/key.pem $SECRET");
        inside.until("test $(stat -c %a api/new/key.pem) = 0");
        inside.cannot_read("api/new/key.pem");
    });
}

/// Such a sandbox refuses most calls on sockets.
#[test]
fn starts_inside_a_sandbox_that_has_no_network() {
    each_user(|rig| {
        rig.use_dotenv();
        let calls = "sendto,connect,bind,listen,shutdown";
        let refusing = format!("strace -f -o /dev/null -e {calls} -e inject={calls}:error=EPERM");
        assert!(rig.outside(&format!("{refusing} readignore run -- cat .env")).contains("PORT"));
    });
}
