//! `readignore exec`.

use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Stdio};

use crate::support::{BINARY, Ran, Scratch};
use crate::{TOKEN, protecting};

const MARKER: &str = "[readignore:masked API_KEY in .env]";

fn project() -> Scratch {
    protecting(".env", format!("API_KEY={TOKEN}\nPORT=3000\n"))
}

fn exec(project: &Scratch, script: &str) -> Ran {
    project.readignore(&["exec", "--env-file", ".env", "--", "sh", "-c", script])
}

fn start(project: &Scratch, script: &str) -> Child {
    let mut command = project.command("perl");
    command
        // Under `nohup` the tests inherit an ignored SIGHUP, which no shell can take back.
        .args(["-e", "$SIG{HUP} = 'DEFAULT'; exec @ARGV", BINARY])
        .args(["exec", "--", "sh", "-c", script])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap()
}

#[test]
fn the_program_gets_the_values_and_both_streams_are_masked() {
    let project = project();
    let ran = exec(
        &project,
        "printf %s $API_KEY >got; echo $PORT $API_KEY; echo oops $API_KEY >&2; exit 7",
    );
    assert_eq!(
        (ran.status, ran.stdout, ran.stderr),
        (7, format!("3000 {MARKER}\n"), format!("oops {MARKER}\n"))
    );
    assert_eq!(project.read("got"), TOKEN);
}

#[test]
fn values_are_what_a_shell_would_give() {
    let text = "export A='a $b \\n'\nB=\"x \\\"$A\\\" \\$y\" # note\nC=${A}-${MISSING:-z}\nD=\"one\ntwo\"\nE=a#b\nF='it'\\''s'\nG=\n";
    let project = protecting(".env", text);
    let print = r#"printf '<%s>' "$A" "$B" "$C" "$D" "$E" "$F" "$G""#;
    assert_eq!(exec(&project, print).stdout, project.bash(&format!(". ./.env; {print}")).stdout);
}

#[test]
fn later_files_win_and_need_no_policy() {
    let project = Scratch::with(&[("a", "X=1\nY=1\nAPI_KEY=first-7x1\n"), ("b", "Y=2$X\n")]);
    let ran =
        project.bash("X=0 readignore exec --env-file a --env-file b sh -c 'echo $X $Y $API_KEY'");
    assert_eq!(ran.stdout, "1 21 [readignore:masked API_KEY in a]\n");
}

#[test]
fn a_secret_written_in_halves_is_masked() {
    let script = format!("printf {}; sleep 0.4; printf {}", &TOKEN[..10], &TOKEN[10..]);
    assert_eq!(exec(&project(), &script).stdout, MARKER);
}

#[test]
fn other_bytes_and_the_order_of_joined_streams_are_kept() {
    let project = project();
    project
        .prepare("head -c 3000000 /dev/urandom >data; readignore exec -- cat <data | cmp - data");
    let ran = project.bash(
        "readignore exec -- sh -c 'for n in 1 3 5; do echo $n; echo $((n+1)) >&2; done' 2>&1",
    );
    assert_eq!(ran.stdout, "1\n2\n3\n4\n5\n6\n");
}

#[test]
fn a_prompt_arrives_before_its_answer() {
    let project = project();
    let mut child = start(&project, "printf 'press q'; read answer; echo \" got $answer\"");
    let (mut stdout, mut prompt) = (child.stdout.take().unwrap(), [0; 7]);
    stdout.read_exact(&mut prompt).unwrap();
    child.stdin.take().unwrap().write_all(b"yes\n").unwrap();
    assert_eq!(
        (&prompt, std::io::read_to_string(stdout).unwrap().as_str()),
        (b"press q", " got yes\n")
    );
    assert!(child.wait().unwrap().success());
}

#[test]
fn signals_go_to_the_program_and_come_back() {
    let project = project();
    for (name, trap, code, signal) in
        [("TERM", "trap 'exit 42' TERM", Some(42), None), ("HUP", ":", None, Some(1))]
    {
        let mut child =
            start(&project, &format!("{trap}; echo ready; while :; do sleep 0.05; done"));
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
        project.prepare(&format!("kill -{name} {}", child.id()));
        let status = child.wait().unwrap();
        assert_eq!((status.code(), status.signal()), (code, signal));
    }
}

#[test]
fn a_closed_reader_ends_the_program() {
    let ran = project().bash("readignore exec -- yes | head -1; echo ${PIPESTATUS[0]}");
    assert_eq!((ran.stdout.as_str(), ran.stderr.as_str()), ("y\n141\n", ""));
}

#[test]
fn a_background_process_is_not_waited_for_and_stays_masked() {
    let project = project();
    let mut child =
        start(&project, "(until [ -e go ]; do sleep 0.05; done; echo late $API_KEY) & exit 3");
    assert_eq!(child.wait().unwrap().code(), Some(3));
    project.write("go", "");
    assert_eq!(std::io::read_to_string(child.stdout.unwrap()).unwrap(), format!("late {MARKER}\n"));
}

#[test]
fn errors_name_the_cause_and_no_value() {
    let broken = exec(&protecting(".env", format!("A=1\n{TOKEN}\n")), "echo ran");
    assert_eq!((broken.status, broken.stdout.as_str()), (1, ""));
    assert!(broken.stderr.contains(".env:2") && !broken.stderr.contains(TOKEN), "{broken:?}");
    assert!(exec(&protecting(".env", b"A=p\xe4ss"), "true").stderr.contains("not UTF-8"));
    assert_eq!(project().readignore(&["exec", "--", "./missing"]).status, 127);
    assert_eq!(project().readignore(&["exec", "--", "./.env"]).status, 126);
}

#[test]
fn no_env_file_is_needed() {
    let project = Scratch::new();
    let ran = project.bash(&format!("API_KEY={TOKEN} readignore exec -- sh -c 'echo $API_KEY'"));
    assert!(ran.stdout.starts_with("[readignore:masked API_KEY"), "{ran:?}");
    assert_eq!(project.readignore(&["exec", "--env-file", ".env", "true"]).status, 1);
}

#[test]
fn a_file_gets_real_values_but_a_log_and_an_agents_capture_do_not() {
    let project = project();
    project.prepare(
        "mkdir tasks; show() { readignore exec -- sh -c 'echo $API_KEY'; }
         show >data; show >log 2>&1; show >tasks/b1.output 2>/dev/null",
    );
    assert_eq!(project.read("data").trim(), TOKEN);
    assert_eq!([project.read("log").trim(), project.read("tasks/b1.output").trim()], [MARKER; 2]);
}

#[test]
fn one_value_can_be_handed_over_as_input() {
    let project = project();
    let ran = project.bash("readignore exec --stdin API_KEY -- sh -c 'tee stored; echo $PORT'");
    assert_eq!((ran.stdout.trim(), project.read("stored")), (MARKER, TOKEN.to_owned()));
    let unknown = project.readignore(&["exec", "--stdin", "NOPE", "--", "echo", "ran"]);
    assert!(unknown.status == 1 && unknown.stdout.is_empty(), "{unknown:?}");
}
