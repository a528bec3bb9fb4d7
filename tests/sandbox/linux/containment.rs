//! The sandbox against the program in it.

use std::io::Read;

use super::rig::{SECRET, each_user, wait_until};

#[test]
fn overmounts_cannot_be_unmounted_or_bound_away() {
    each_user(|rig| {
        let mut inside = rig.enter("");
        for wrapper in ["", "unshare --mount", "unshare --map-root-user --mount"] {
            for attempt in [
                "umount .env",
                "umount -l secrets",
                "umount -l /proc",
                "mount -o remount,rw,bind migrations",
                "mount --bind . ~/tmp",
            ] {
                inside.fails(&format!("{wrapper} {attempt}"));
            }
            inside.run(&format!(
                "{wrapper} sh -c 'cat .env; mount --rbind . ~/tmp; cat ~/tmp/.env ~/tmp/secrets/*'"
            ));
        }
        inside.cannot_read(".env");
    });
}

#[test]
fn other_processes_lend_no_view() {
    each_user(|rig| {
        let mut inside = rig.enter_by("exec 5<.env; exec readignore run -- bash");
        for process in [inside.launcher.id().to_string(), inside.watcher(), "1".to_owned()] {
            inside.fails(&format!("cat /proc/{process}/root$PWD/.env"));
            inside.fails(&format!("cat /proc/{process}/fd/5"));
        }
        inside.run("cat /proc/*/cwd/.env /proc/*/root$PWD/.env /proc/*/*/prod.yml");
    });
}

#[test]
fn inherited_descriptors_lend_no_view() {
    each_user(|rig| {
        let mut inside = rig.enter_by(
            "exec readignore run -- bash 3<.env 4<. 5<lock.json 6>>lock.json 7<src/app.js 8< <(echo piped)",
        );
        inside.fails("cat <&3");
        inside.cannot_read("/proc/self/fd/4/.env");
        inside.fails("echo x >/proc/self/fd/5");
        inside.fails("echo x >&6");
        assert_eq!(inside.ok("cat <&5; cat <&7; cat <&8"), "plain\nplain\npiped\n");

        let ran = rig.attempt("readignore run -- cat <.env");
        assert!(
            ran.status == 1 && !ran.stdout.contains(SECRET) && ran.stderr.contains("redirection"),
            "{ran:?}"
        );
    });
}

#[test]
fn disks_are_closed() {
    each_user(|rig| {
        let script = r#"for disk in /dev/*; do test -b "$disk" && (: <"$disk") 2>/dev/null && echo "$disk"; done; true"#;
        assert_eq!(rig.enter("").ok(script), "");
    });
}

#[test]
fn the_watcher_cannot_be_signalled() {
    each_user(|rig| {
        let mut inside = rig.enter("");
        let watcher = inside.watcher();
        inside.fails(&format!("kill -KILL {watcher}"));
        inside.run("kill -STOP 1; kill -KILL 1");
        rig.outside("put late.pem $SECRET");
        inside.soon_cannot_read("late.pem");
    });
}

#[test]
fn everything_stops_if_the_watcher_dies() {
    each_user(|rig| {
        let mut inside = rig.enter_by("exec readignore run -- bash 2>~/errors");
        inside.ok("setsid flock ~/held sleep 1000 >/dev/null 2>&1 &");
        wait_until("the lock is held", || rig.attempt("flock -n ~/held true").status != 0);
        rig.scratch.prepare(&format!("kill -KILL {}", inside.watcher()));
        let _input = inside.launcher.stdin.take();
        assert_eq!(inside.launcher.wait().unwrap().code(), Some(1));
        assert!(
            rig.outside("flock -w 30 ~/held cat ~/errors").contains("could no longer be protected")
        );
    });
}

#[test]
fn a_background_process_stays_protected_after_the_command_ends() {
    each_user(|rig| {
        let script = "mkfifo ~/go; readignore run -- sh -c '(read x <~/go; while test -r late.pem; do sleep .01; done; cat late.pem) 2>&1 &'
                      put late.pem $SECRET; echo >~/go";
        let mut shell = rig.shell(script).stdout(std::process::Stdio::piped()).spawn().unwrap();
        let mut output = String::new();
        shell.stdout.take().unwrap().read_to_string(&mut output).unwrap();
        assert!(
            shell.wait().unwrap().success() && output.contains("Permission denied"),
            "{output}"
        );
    });
}

#[test]
fn refuses_to_start_where_it_cannot_be_set_up() {
    each_user(|rig| {
        let forbid = "echo 0 >/proc/sys/user/max_user_namespaces";
        let ran = rig.attempt(&format!(
            "unshare --map-root-user sh -c '{forbid}; readignore run -- touch started'"
        ));
        assert!(
            ran.status == 1 && ran.stderr.contains("sysctl user.max_user_namespaces"),
            "{ran:?}"
        );

        // Containers hide parts of /proc, and the kernel then allows no new one.
        let hide = "mount --bind /dev/null /proc/uptime";
        let ran = rig.attempt(&format!(
            "unshare --map-root-user --mount sh -c '{hide}; readignore run -- touch started'"
        ));
        assert!(ran.status == 1 && ran.stderr.contains("container"), "{ran:?}");

        let ran = rig.attempt("echo '[raed]' >>.readignore; readignore run -- touch started");
        assert!(ran.status == 1 && ran.stderr.contains(".readignore:14"), "{ran:?}");
        assert!(!rig.scratch.root.join("started").exists());
    });
}
