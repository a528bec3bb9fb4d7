//! The sandbox against a program that makes mount namespaces of its own.

use super::rig::{Inside, Rig, each_user, wait_until};

/// Runs a command in a namespace that has none of the project's mounts, with the project as `$P`.
const ELSEWHERE: &str = r#"export SYSTEM=$(for top in /usr /bin /lib /lib64; do echo --ro-bind-try $top $top; done)
    elsewhere() { P=/proc/self/fd/3 bwrap --unshare-all $SYSTEM --proc /proc --dev /dev sh -c "$1" 3<.; }"#;
const ONE_PROCESSOR: &str =
    "taskset -c $(grep -Po 'Cpus_allowed_list:\\s*\\K\\d+' /proc/self/status)";
const CHANGES: [&str; 8] = [
    "rm $P/.env",
    "mv $P/.env $P/plain",
    "mv $P/.env.example $P/.env",
    "mv $P/src/app.js $P/lock.json",
    "rm $P/.readignore",
    "mv $P/secrets $P/plain",
    "mv $P/migrations $P/plain",
    "mv $P/config $P/plain",
];

/// A shell that has every power over a mount namespace of its own.
fn nested(rig: &Rig, propagation: &str) -> Inside {
    rig.enter_by(&format!(
        "exec readignore run -- unshare --map-root-user --mount --propagation {propagation} bash"
    ))
}

/// Saves a secret and an `[edit]` file by rename, in a folder with no other overmount.
fn save(rig: &Rig) {
    rig.outside(
        "put ~/draft plain; mv ~/draft src/lock.json; put ~/draft $SECRET; mv ~/draft src/.env",
    );
}

fn wait_for_overmounts(inside: &mut Inside, folder: &str) {
    inside.until(&format!("test $(stat -c %a {folder}/.env) = 0"));
}

#[test]
fn a_namespace_without_the_overmounts_can_change_nothing() {
    each_user(|rig| {
        let mut inside = rig.enter("");
        rig.outside("put late.pem $SECRET");
        inside.soon_cannot_read("late.pem");
        let before = rig.snapshot();
        inside.ok(ELSEWHERE);
        for change in CHANGES.into_iter().chain(["rm $P/late.pem"]) {
            inside.fails(&format!("elsewhere '{change}'"));
        }
        inside.fails("elsewhere 'cat $P/.env'");
        assert_eq!(rig.snapshot(), before);
        inside.ok("elsewhere 'mv $P/src/app.js $P/src/main.js && rm $P/src/main.js'");
    });
}

#[test]
fn protects_that_came_after_a_namespace_hold_there_too() {
    each_user(|rig| {
        rig.outside("put api/.readignore /conf/key");
        let script = "elsewhere 'exec bash'";
        let mut inside = rig.enter_by(&format!(
            "{ELSEWHERE}; export -f elsewhere; exec readignore run -- bash -c \"{script}\""
        ));
        rig.outside("put api/conf/key $SECRET");
        save(rig);
        wait_for_overmounts(&mut inside, "$P/src");
        for change in
            ["rm $P/src/.env", "mv $P/src/lock.json $P/plain", "mv $P/api/conf $P/api/plain"]
        {
            inside.fails(change);
        }
    });
}

#[test]
fn a_new_folder_overmount_holds_and_leaves_the_overmounts_in_it() {
    each_user(|rig| {
        rig.outside("put docs/.env $SECRET");
        let mut shells = ["private", "slave"].map(|propagation| nested(rig, propagation));
        rig.outside(r"printf '[edit]\ndocs/\n' >>.readignore");
        for inside in &mut shells {
            inside.until("! test -w docs");
            for attempt in ["umount -l docs", "mount -o remount,rw,bind docs", "touch docs/new"] {
                inside.fails(attempt);
            }
            inside.run("cat docs/.env");
        }
        rig.outside("put docs/late.pem $SECRET");
        shells.iter_mut().for_each(|inside| inside.until("test $(stat -c %a docs/late.pem) = 0"));
    });
}

#[test]
fn no_mount_or_unmount_passes_back_through_a_new_overmount() {
    each_user(|rig| {
        rig.outside("put docs/.env $SECRET");
        let mut inside = rig.enter("");
        let script = "touch ~/ready; until test -e ~/go; do sleep .01; done
                      mount --bind lock.json src/.env; mount --rbind docs ~/tmp; umount -l ~/tmp";
        inside.ok(&format!("unshare -Urm sh -c '{script}' &"));
        inside.until("test -e ~/ready");
        rig.outside(r"printf '[edit]\ndocs/\n' >>.readignore");
        inside.until("! test -w /proc/$!/cwd/docs");
        save(rig);
        wait_for_overmounts(&mut inside, "/proc/$!/cwd/src");
        inside.run("touch ~/go; wait");
        inside.cannot_read("docs/.env");
        inside.cannot_read("src/.env");
    });
}

#[test]
fn many_new_overmounts_are_all_locked() {
    each_user(|rig| {
        let mut shells = ["private", "slave"].map(|propagation| nested(rig, propagation));
        rig.outside(
            "mkdir -p ~/many/{1..300}; echo $SECRET | tee ~/many/{1..300}/.env >/dev/null; mv ~/many .",
        );
        wait_for_overmounts(&mut shells[0], "many/300");
        wait_for_overmounts(&mut shells[1], "many/300");
        // Once a later file is protected, the watcher is done with these.
        save(rig);
        for inside in &mut shells {
            wait_for_overmounts(inside, "src");
            assert_eq!(inside.ok("grep -c many/ /proc/self/mountinfo"), "300\n");
            for folder in ["many/1", "many/150", "many/300"] {
                inside.fails(&format!("mount --bind {folder} ~/tmp"));
            }
            inside.run("umount many/*/.env; cat many/*/.env");
        }
    });
}

#[test]
fn new_overmounts_leave_no_other_mounts_behind() {
    each_user(|rig| {
        let mut inside = nested(rig, "private");
        let count = "wc -l </proc/self/mountinfo; grep -v .env /proc/self/mountinfo | grep -c shared:; true";
        let before = inside.ok(count);
        for _ in 0..5 {
            rig.outside("put ~/draft $SECRET; mv ~/draft .env");
            wait_for_overmounts(&mut inside, ".");
        }
        wait_until("the mounts are as before", || inside.ok(count) == before);
        inside.ok("mount -t tmpfs none ~/tmp && umount ~/tmp");
    });
}

#[test]
fn sandboxes_start_while_files_are_saved() {
    each_user(|rig| {
        let mut inside = rig.enter("");
        let saving =
            "set -e; until test -e ~/done; do put ~/draft plain; mv ~/draft .env; sleep .01; done";
        let mut saver = rig.shell(saving).spawn().unwrap();
        let sandbox = "bwrap --unshare-all --ro-bind / / --dev /dev --proc /proc";
        let outcome = inside.run(&format!("(for _ in $(seq 30); do {sandbox} true || exit; done)"));
        rig.outside("touch ~/done");
        saver.wait().unwrap();
        assert!(outcome.0, "{}", outcome.1);
    });
}

/// File systems reuse inodes, so the next version of a file can look like the one just overmounted.
#[test]
fn quick_saves_end_no_process() {
    each_user(|rig| {
        let mut inside = nested(rig, "private");
        rig.outside(r#"perl -e 'for (1..3000) { open F, ">../draft"; close F; rename "../draft", ".env" }'"#);
        save(rig);
        wait_for_overmounts(&mut inside, "src");
        wait_for_overmounts(&mut inside, ".");
    });
}

#[test]
fn a_sandbox_of_our_own_goes_on_inside_while_files_are_saved() {
    each_user(|rig| {
        let mut inside = rig.enter_by("exec readignore run -- readignore run -- bash");
        for _ in 0..3 {
            save(rig);
            inside.soon_cannot_read("src/.env");
        }
        rig.outside("put last.pem $SECRET");
        inside.soon_cannot_read("last.pem");
    });
}

#[test]
fn a_new_overmount_cannot_be_shed() {
    let overlay = "mount -t overlay -o lowerdir=src:docs none ~/tmp";
    let clone = format!(
        r#"perl -e '$s = "src"; $n = syscall({}, -100, $s, 1); print <F> if open F, "/proc/self/fd/$n/.env"'"#,
        libc::SYS_open_tree
    );
    let attempts = [
        "umount src/.env",
        "umount -l src/lock.json; echo changed >src/lock.json",
        "mount -o remount,rw,bind src/lock.json; echo changed >src/lock.json",
        "mount --move src/.env docs/guide",
        "mount --bind src ~/tmp",
        "mount --rbind src ~/tmp; (cd ~/tmp; umount -l ~/tmp; cat .env)",
        "unshare --mount sh -c 'umount src/.env; cat src/.env'",
        "unshare --map-root-user --mount sh -c 'umount src/.env; cat src/.env'",
        "unshare --mount sleep 100 & sleep .1; exec 3</proc/$!/cwd; kill $!; wait; cat /proc/self/fd/3/src/.env",
        overlay,
        &clone,
    ];
    each_user(|rig| {
        for propagation in ["private", "slave"] {
            rig.outside("rm -f src/.env src/lock.json");
            let mut inside = nested(rig, propagation);
            save(rig);
            wait_for_overmounts(&mut inside, "src");
            for attempt in attempts {
                inside.run(&format!("{attempt}; cat src/.env ~/tmp/.env"));
                assert_eq!(rig.outside("cat src/lock.json"), "plain\n", "{attempt}");
            }
        }
    });
}

#[test]
fn a_new_overmount_reaches_every_view_that_a_namespace_has() {
    each_user(|rig| {
        let mut inside = nested(rig, "private");
        inside.ok("mkdir ~/tmp/{a,b,c}; mount --rbind . ~/tmp/a; mount --bind src ~/tmp/b");
        inside.ok("mount -t overlay -o lowerdir=src:docs none ~/tmp/c");
        save(rig);
        for folder in ["src", "~/tmp/a/src", "~/tmp/b", "~/tmp/c"] {
            wait_for_overmounts(&mut inside, folder);
            inside.run(&format!("cat {folder}/.env"));
        }
    });
}

#[test]
fn a_new_overmount_outlives_its_namespace() {
    each_user(|rig| {
        let mut inside = rig.enter("");
        inside.ok("unshare --map-current-user --mount sh -c 'touch ~/ready; exec sleep 1000' &");
        inside.until("test -e ~/ready");
        save(rig);
        wait_for_overmounts(&mut inside, "/proc/$!/cwd/src");
        inside.fails(
            "nsenter --target $! --user --mount --preserve-credentials --wd umount src/.env",
        );
        inside.ok("exec 3</proc/$!/cwd; kill $!; wait; test -e /proc/self/fd/3/src/.env");
        inside.run("cat /proc/self/fd/3/src/.env");
    });
}

#[test]
fn a_process_with_a_view_that_no_cover_can_reach_is_ended() {
    let wait = "touch ~/ready; exec sleep 1000";
    let copy_root = format!(
        "syscall({}, -100, $_ = q(/), 0x8001); exec q(sh), q(-c), q({wait})",
        libc::SYS_open_tree
    );
    let holders = [
        format!(
            "exec unshare -Urm sh -c 'mount --rbind . ~/tmp; cd ~/tmp; umount -l ~/tmp; {wait}'"
        ),
        format!(
            "exec unshare -Urm sh -c 'mount --bind src ~/tmp; exec 3<~/tmp; mount -t tmpfs x ~/tmp; {wait}'"
        ),
        format!(
            "unshare -Urm sh -c 'echo >~/fifo; exec sleep 1000' & read <~/fifo
             exec 3</proc/$!/cwd/docs; kill $!; wait; {wait}"
        ),
        format!(
            "exec bwrap $SYSTEM --dev /dev --bind /proc /proc --bind ~ ~ unshare -Urm perl -e '{copy_root}'"
        ),
    ];
    each_user(|rig| {
        rig.outside("mkfifo ~/fifo");
        for holder in &holders {
            rig.outside("rm -f ~/ready src/.env src/lock.json");
            let mut inside = rig.enter("");
            inside
                .ok(&format!("{ELSEWHERE}; sleep 1000 3<src & bystander=$!; ({holder}) & disown"));
            inside.until("test -e ~/ready");
            save(rig);
            inside.until("! kill -0 $!");
            inside.ok("kill $bystander");
        }
    });
}

#[test]
fn a_new_overmount_reaches_a_namespace_that_has_no_process() {
    each_user(|rig| {
        for keep in [
            "exec 3</proc/$!/ns/mnt; N=/proc/self/fd/3",
            "N=~/kept; touch $N; mount --bind /proc/$!/ns/mnt $N",
        ] {
            rig.outside("rm -f ~/ready src/.env src/lock.json");
            // The kernel mounts only a younger namespace, and tells age reliably on one processor.
            let mut inside =
                rig.enter_by(&format!("exec readignore run -- {ONE_PROCESSOR} unshare -Urm bash"));
            inside.ok("unshare --mount sh -c 'touch ~/ready; exec sleep 1000' & :");
            inside.until("test -e ~/ready");
            inside.ok(&format!("{keep}; kill $!; wait"));
            save(rig);
            inside.until("test $(nsenter --mount=$N stat -c %a $PWD/src/.env) = 0");
            inside.fails("nsenter --mount=$N umount $PWD/src/.env");
        }
    });
}
