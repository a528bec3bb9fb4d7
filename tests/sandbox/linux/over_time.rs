//! Files and rules that change while the sandbox runs.

use super::rig::{Inside, Rig, each_user};

/// Changes are followed in order, so once a new file is protected, all before it have been seen.
fn catch_up(rig: &Rig, inside: &mut Inside) {
    let marker = rig.outside("mktemp -p . --suffix .pem");
    inside.soon_cannot_read(marker.trim());
}

#[test]
fn protects_a_file_that_is_saved_by_rename() {
    each_user(|rig| {
        rig.outside("put ~/vault/real $SECRET; ln -s ~/vault/real src/.env");
        let mut inside = rig.enter("");
        for file in [".env", "config/prod.yml", "secrets/db.txt", "~/vault/real"] {
            for save in
                ["put ~/draft $SECRET; mv ~/draft $f", "mv $f ~/old; put $f $SECRET; rm ~/old"]
            {
                rig.outside(&format!("f={file}; {save}"));
                inside.soon_cannot_read(file);
            }
        }
        rig.outside("sed -i s/plain/new/ lock.json");
        inside.until("! test -w lock.json");
        assert_eq!(inside.ok("cat lock.json"), "new\n");
    });
}

#[test]
fn protects_what_is_created_or_moved_in() {
    each_user(|rig| {
        rig.outside("put ~/.config/readignore/policy '~/.aws/credentials'; mkdir node_modules");
        let mut inside = rig.enter("");
        let created = [
            "a/b/c/.env",
            "secrets/new/key",
            "api/secrets/key",
            "node_modules/x/.env",
            "~/.aws/credentials",
        ];
        for file in created {
            rig.outside(&format!("put {file} $SECRET"));
            inside.soon_cannot_read(file);
        }
        rig.outside("put ~/p/.readignore token; put ~/p/a/token $SECRET; mv ~/p moved; ln .env src/hard; ln api/.env ~/hard");
        rig.outside("put api/secrets/second $SECRET; rm -r secrets; put secrets/again $SECRET");
        for file in ["moved/a/token", "src/hard", "~/hard", "api/secrets/second", "secrets/again"] {
            inside.soon_cannot_read(file);
        }
        inside.fails("echo >moved/.readignore");
    });
}

#[test]
fn listings_follow_the_real_files() {
    each_user(|rig| {
        let mut inside = rig.enter("");
        rig.outside("echo more >>.env; echo more >>secrets/db.txt; rm -r secrets/deep; put secrets/new x; rm api/.env");
        catch_up(rig, &mut inside);
        let list = r"find . -type f -printf '%p %s\n' | sort";
        assert_eq!(inside.ok(list), rig.outside(list));
    });
}

#[test]
fn rules_only_tighten() {
    each_user(|rig| {
        rig.outside("for f in a b c d; do put src/$f.txt $SECRET; done; put more ''; echo '!include more' >>.readignore");
        let mut inside = rig.enter("");
        for (edit, file) in [
            (r"printf '[read]\na.txt\n' >>.readignore", "src/a.txt"),
            (r"printf '[read]\nb.txt\n' >more", "src/b.txt"),
            ("put src/.readignore c.txt", "src/c.txt"),
            ("put ~/.config/readignore/policy d.txt", "src/d.txt"),
        ] {
            rig.outside(edit);
            inside.soon_cannot_read(file);
        }
        for loosen in
            ["echo '[raed]' >.readignore", ": >.readignore", "rm .readignore src/.readignore"]
        {
            rig.outside(&format!("{loosen}; rm -f .env src/c.txt; put .env $SECRET; put src/c.txt $SECRET; put docs/a.txt $SECRET"));
            for file in [".env", "src/c.txt", "docs/a.txt"] {
                inside.soon_cannot_read(file);
            }
        }
    });
}

#[test]
fn a_policy_file_made_inside_loosens_nothing() {
    each_user(|rig| {
        let mut inside = rig.enter("");
        inside.ok("put api/.readignore '!.env'");
        inside.until("! test -w api/.readignore");
        rig.outside("rm api/.env; put api/.env $SECRET");
        inside.soon_cannot_read("api/.env");
    });
}

#[test]
fn stops_if_a_new_folder_cannot_be_judged() {
    each_user(|rig| {
        let mut inside = rig.enter_by("exec readignore run -- bash 2>~/errors");
        rig.outside("put ~/p/.readignore '[raed]'; mv ~/p .");
        let _input = inside.launcher.stdin.take();
        assert_eq!(inside.launcher.wait().unwrap().code(), Some(1));
        assert!(rig.outside("cat ~/errors").contains("p/.readignore:1"));
    });
}

#[test]
fn holds_when_a_parent_folder_is_renamed() {
    each_user(|rig| {
        let mut inside = rig.enter("");
        inside.ok("mv api service");
        inside.cannot_read("service/.env");
        rig.outside(
            "mv config settings; put config/prod.yml $SECRET; put service/late.pem $SECRET",
        );
        inside.cannot_read("settings/prod.yml");
        inside.soon_cannot_read("config/prod.yml");
        inside.soon_cannot_read("service/late.pem");

        rig.outside("mv ~/app ~/renamed; put src/late.pem $SECRET");
        inside.soon_cannot_read("src/late.pem");
    });
}

#[test]
fn recovers_from_lost_events() {
    each_user(|rig| {
        let mut inside = rig.enter("");
        // The launcher would wake the watcher, so it is stopped first.
        let processes = format!("{} {}", inside.launcher.id(), inside.watcher());
        rig.scratch.prepare(&format!("kill -STOP {processes}"));
        rig.outside(
            "cd src; seq 0 $(cat /proc/sys/fs/inotify/max_queued_events) | xargs touch; put lost.pem $SECRET",
        );
        rig.scratch.prepare(&format!("kill -CONT {processes}"));
        inside.soon_cannot_read("src/lost.pem");
    });
}

#[test]
fn reaches_a_nested_namespace_and_a_process_already_in_the_folder() {
    each_user(|rig| {
        let mut inside =
            rig.enter_by("exec readignore run -- unshare --map-current-user --mount bash");
        rig.outside("rm .env; put .env $SECRET");
        inside.until("test $(stat -c %a .env) = 0");
        inside.run("cat .env");

        let mut inside = rig.enter("-C docs");
        rig.outside(r"put docs/one $SECRET; printf '[read]\ndocs/\n' >>.readignore");
        inside.soon_cannot_read("one");
        rig.outside("put docs/two $SECRET");
        inside.soon_cannot_read("two");
    });
}
