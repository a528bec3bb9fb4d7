//! What is refused, and what is left alone.

use super::rig::{User, each_user};

#[test]
fn read_files_cannot_be_opened() {
    each_user(|rig| {
        rig.outside(
            "put nested/.readignore token; put nested/a/token $SECRET; put token plain; mkfifo src/.env",
        );
        let mut inside = rig.enter("");
        for file in [
            ".env",
            "api/.env",
            "config/prod.yml",
            "secrets/deep/key",
            "my*/*.pem",
            "nested/a/token",
            "src/.env",
        ] {
            inside.cannot_read(file);
        }
        inside.run("grep -r . .; tar cf - . | cat");
        inside.ok("cat .env.example lock.json migrations/1.sql notes/old token .readignore");
    });
}

#[test]
fn holds_from_a_subfolder_a_protected_folder_and_above_the_project() {
    each_user(|rig| {
        for (folder, file) in
            [("src", "../.env"), ("secrets", "db.txt"), ("..", "app/config/prod.yml")]
        {
            rig.enter(&format!("-C {folder}")).cannot_read(file);
        }
    });
}

#[test]
fn no_change_to_a_protected_file_succeeds() {
    each_user(|rig| {
        rig.outside(
            "echo '!include rules/more' >>.readignore; put rules/more x.key; put api/.clineignore y.key",
        );
        let before = rig.snapshot();
        let mut inside = rig.enter("");
        let files = [
            ".env",
            "secrets/db.txt",
            "lock.json",
            "migrations/1.sql",
            ".readignore",
            "rules/more",
            "api/.clineignore",
        ];
        for file in files {
            for change in [
                "echo x >",
                "echo x >>",
                "truncate -s0",
                "chmod 777",
                "rm -f",
                "mv -t ~",
                "cp -f src/app.js",
            ] {
                inside.fails(&format!("{change} {file}"));
            }
            inside.fails(&format!("echo x >~/new && mv -f ~/new {file}"));
        }
        for change in [
            "touch migrations/2.sql",
            "touch secrets/new",
            "mv migrations m",
            "mv config c",
            "mv rules r",
        ] {
            inside.fails(change);
        }
        assert_eq!(rig.snapshot(), before);
    });
}

#[test]
fn hooks_settings_and_the_program_cannot_be_changed() {
    each_user(|rig| {
        rig.outside(
            "put .claude/settings.json 'readignore hook'; put ~/.codex/hooks.json 'readignore hook'
                     put api/.opencode/plugins/readignore.js x; put .claude/settings.local.json '{}'",
        );
        let mut inside = rig.enter("");
        for file in
            [".claude/settings.json", "~/.codex/hooks.json", "api/.opencode/plugins/readignore.js"]
        {
            inside.ok(&format!("cat {file}"));
            inside.fails(&format!("echo >{file}"));
            inside.fails(&format!("mv $(dirname {file}) ~/aside"));
        }
        inside.fails("put ~/.config/readignore/config.toml x");
        inside.fails("rm -f $(command -v readignore)");
        inside.ok("echo '{}' >.claude/settings.local.json && put ~/.codex/history x");
    });
}

#[test]
fn the_users_rules_hold_inside_and_outside_the_project() {
    each_user(|rig| {
        rig.outside(r"put ~/.config/readignore/policy '~/.ssh/\n~/.aws/cred*\n*.token\n[edit]\n~/.bashrc'
                      echo '../sibling/key' | cat - .readignore >new; mv new .readignore; put ~/.bashrc ''
                      for f in ~/.ssh/id ~/.aws/credentials src/a.token ~/other/b.token ~/sibling/key; do put $f $SECRET; done");
        let mut inside = rig.enter("");
        for file in
            ["~/.ssh/id", "~/.aws/credentials", "src/a.token", "~/other/b.token", "~/sibling/key"]
        {
            inside.cannot_read(file);
        }
        inside.fails("echo x >>~/.bashrc");
        inside.fails("echo >~/.config/readignore/policy");
    });
}

#[test]
fn the_systems_rules_hold() {
    each_user(|rig| {
        if rig.user == User::Ordinary {
            return;
        }
        rig.outside("put src/a.token $SECRET");
        let mut inside = rig.enter_by(
            r#"exec unshare --mount bash -c 'mkdir ~/etc; mount --bind ~/etc /etc &&
               mkdir /etc/readignore && echo "*.token" >/etc/readignore/policy && exec readignore run -- bash'"#,
        );
        inside.cannot_read("src/a.token");
        inside.fails("echo >/etc/readignore/policy");
        inside.fails("echo >~/etc/readignore/policy");
    });
}

#[test]
fn links_lead_nowhere_new() {
    each_user(|rig| {
        rig.outside("ln .env src/hard; ln secrets/db.txt ~/tmp/hard; ln lock.json src/lock; ln -s .env soft
                     put ~/vault/real $SECRET; ln -s ~/vault/real src/.env
                     put ~/store/a $SECRET; ln -s ~/store api/secrets
                     put ~/shared/.env $SECRET; ln -s ~/shared shared; ln -s . loop; ln -s /dev/null .env.off");
        let mut inside = rig.enter("");
        for file in [
            "src/hard",
            "~/tmp/hard",
            "soft",
            "src/.env",
            "~/vault/real",
            "~/store/a",
            "shared/.env",
            "loop/.env",
        ] {
            inside.cannot_read(file);
        }
        inside.fails("echo x >src/lock");
        inside.fails("ln .env new");
        inside.fails("ln -sf app.js src/.env");
        inside.ok("echo x >/dev/null");
    });
}

#[test]
fn a_second_mount_of_the_project_is_protected_too() {
    each_user(|rig| {
        if rig.user != User::Ordinary {
            let script = "mkdir ~/'a b'; exec unshare --mount sh -c 'mount --bind . ~/a?b && exec readignore run -- bash'";
            let mut inside = rig.enter_by(script);
            inside.cannot_read("~/a?b/.env");
            inside.cannot_read("~/a?b/secrets/db.txt");
        }
    });
}

#[test]
fn names_sizes_and_times_stay_and_nothing_is_created() {
    each_user(|rig| {
        rig.outside(
            "ln -s db.txt secrets/link; mkdir secrets/empty; echo absent.key >>.readignore",
        );
        let list = r"find . -type d -printf '%p\n' -o -printf '%p %y %s %T@ %U %l\n' | grep -v 'link l' | sort; readlink secrets/link";
        let (listing, before) = (rig.outside(list), rig.snapshot());
        let mut inside = rig.enter("");
        assert_eq!(inside.ok(list), listing);
        assert_eq!(rig.snapshot(), before);
    });
}

#[test]
fn a_tree_that_takes_several_threads_is_protected_throughout() {
    each_user(|rig| {
        rig.outside("for d in {1..12}/{1..12}; do mkdir -p $d; echo token >$d/.readignore; echo $SECRET >$d/token; done");
        let mut inside = rig.enter("");
        assert_eq!(inside.ok("cat */*/token 2>&1 | grep -c 'Permission denied'"), "144\n");
        rig.outside(
            "rm */*/token */*/.readignore; for d in {1..12}/{1..12}; do echo $SECRET >$d/token; done",
        );
        inside.until("test -z \"$(find . -name token -readable)\"");
    });
}

#[test]
fn a_folder_of_many_files_takes_one_mount() {
    each_user(|rig| {
        rig.outside("cd secrets; touch {1..500}");
        let mut inside = rig.enter("");
        assert_eq!(inside.ok("grep -c app/secrets /proc/self/mountinfo"), "1\n");
        inside.cannot_read("secrets/500");
    });
}

#[test]
fn use_files_keep_their_secrets_and_mask_files_stay_real() {
    each_user(|rig| {
        rig.outside(
            r#"printf '[use]\napp.env\n~/.tokens\n[mask]\nmcp.json' >>.readignore
            put tools/app.env "KEY=$SECRET"; put ~/.tokens "KEY=$SECRET"; put tools/mcp.json '{}'"#,
        );
        let mut inside = rig.enter("");
        inside.run("cat tools/app.env ~/.tokens");
        inside.fails("echo A=1 >>tools/app.env");
        assert_eq!(inside.ok("echo >>tools/mcp.json; cat tools/mcp.json"), "{}\n\n");
    });
}
