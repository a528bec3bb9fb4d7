//! The command's status, ids, signals and terminal.

use std::io::{Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;
use std::sync::{Arc, Mutex};

use super::rig::{each_user, wait_until};

#[test]
fn ends_as_the_command_does() {
    each_user(|rig| {
        for (command, status) in [("sh -c 'exit 42'", 42), ("no-such-program", 127), ("./src", 126)]
        {
            assert_eq!(rig.attempt(&format!("readignore run -- {command}")).status, status);
        }
        for signal in [9, 13, 15] {
            let status = rig
                .shell(&format!("exec readignore run -- sh -c 'kill -{signal} $$'"))
                .status()
                .unwrap();
            assert_eq!(status.signal(), Some(signal));
        }
    });
}

#[test]
fn keeps_ids_arguments_streams_and_signal_state() {
    each_user(|rig| {
        let probe = r#"sh -c 'id -u; id -g; umask; pwd; cat; printf "<%s>" "$@"; ls /proc/self/fd' - '' --help -C"#;
        for probe in [probe, "grep -E 'SigBlk|SigIgn' /proc/self/status"] {
            let start = "trap '' HUP; umask 027; echo input |";
            assert_eq!(
                rig.outside(&format!("{start} readignore run -- {probe}")),
                rig.outside(&format!("{start} {probe}"))
            );
        }
    });
}

#[test]
fn the_command_has_the_launchers_process_id() {
    each_user(|rig| {
        let mut inside = rig.enter("");
        assert_eq!(inside.ok("echo $$").trim(), inside.launcher.id().to_string());
    });
}

#[test]
fn each_signal_arrives_once() {
    each_user(|rig| {
        let mut inside = rig.enter_by("exec setsid readignore run -- bash");
        // Real-time signals queue, so a second copy cannot merge with the first.
        inside
            .ok(r#"exec perl -e '$| = 1; $SIG{RTMIN} = sub { print STDERR "x" }; $SIG{RTMAX} = sub { exit };
                     open STDERR, ">", "$ENV{HOME}/got"; print "<end 0>\n"; sleep 1 while 1'"#);
        let launcher = inside.launcher.id();
        rig.scratch.prepare(&format!(
            "kill -RTMIN {launcher}; sleep .2; kill -RTMIN -{launcher}; sleep .2; kill -RTMAX {launcher}"
        ));
        assert!(inside.launcher.wait().unwrap().success());
        assert_eq!(rig.outside("cat ~/got"), "xx");
    });
}

/// As under `docker exec`, the inner launcher's process group has no number that it can see.
#[test]
fn signals_arrive_when_the_group_is_in_an_outer_namespace() {
    each_user(|rig| {
        let mut inside = rig.enter_by("exec readignore run -- readignore run -- bash");
        inside.ok("trap 'exit 7' USR1; echo '<end 0>'; while :; do sleep .05; done");
        rig.scratch.prepare(&format!("kill -USR1 {}", inside.launcher.id()));
        assert_eq!(inside.launcher.wait().unwrap().code(), Some(7));
    });
}

#[test]
fn the_command_dies_with_its_launcher() {
    each_user(|rig| {
        let mut inside = rig.enter("");
        inside.ok("exec 9>~/held; flock 9; echo '<end 0>'; exec sleep 1000");
        inside.launcher.kill().unwrap();
        rig.outside("flock -w 30 ~/held true");
    });
}

#[test]
fn job_control_works_at_a_terminal() {
    each_user(|rig| {
        let mut command =
            rig.shell("PS1='<outer>' TERM=dumb exec script -qec 'bash --norc -i' /dev/null");
        let mut terminal = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut keys, mut output) =
            (terminal.stdin.take().unwrap(), terminal.stdout.take().unwrap());
        let screen = Arc::new(Mutex::new(String::new()));
        let shared = screen.clone();
        std::thread::spawn(move || {
            let mut bytes = [0; 256];
            while let Ok(length @ 1..) = output.read(&mut bytes) {
                print!("{}", String::from_utf8_lossy(&bytes[..length]));
                *shared.lock().unwrap() += &String::from_utf8_lossy(&bytes[..length]);
            }
        });
        let mut expect = |typed: &str, shown: &str| {
            screen.lock().unwrap().clear();
            keys.write_all(typed.as_bytes()).unwrap();
            wait_until(shown, || screen.lock().unwrap().contains(shown));
        };
        let echo = "sh -c 'echo $((6*7)); exec sed -u s/ping/pong/'";
        for job in [echo.to_owned(), format!("{echo} | cat")] {
            expect(&format!("readignore run -- {job}\n"), "42");
            expect("\x1a", "Stopped");
            expect("fg\n", "readignore");
            expect("ping\n", "pong");
            expect("\x03", "\n");
            expect("echo status $?\n", "status 130");
        }
        expect("PS1='<in''ner>' readignore run -- sh -i\n", "<inner>");
        expect("sh -c 'kill -TSTP $$'\n", "Stopped");
        expect("fg; exit 5\n", "kill");
        expect("echo status $?\n", "status 5");
        expect("exit 0\n", "exit");
        assert!(terminal.wait().unwrap().success());
    });
}
