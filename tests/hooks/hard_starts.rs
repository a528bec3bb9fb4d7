//! The hook in a process that was started with too little.
#![cfg(target_os = "linux")]

use serde_json::json;

use crate::support::Scratch;

fn with_call(command: &str) -> Scratch {
    let scratch = Scratch::with(&[(".readignore", ".env"), (".env", "")]);
    let input = json!({ "command": command });
    let call = json!({ "hook_event_name": "PreToolUse", "cwd": scratch.root, "tool_name": "Bash", "tool_input": input });
    scratch.write("call.json", call.to_string());
    scratch
}

#[test]
fn a_stack_overflow_is_a_refusal() {
    let scratch = with_call(&format!("{}ls{}", "( ".repeat(60), " )".repeat(60)));
    assert_eq!(scratch.bash("readignore hook claude-code <call.json").stdout, "");
    let ran = scratch.bash("ulimit -s 96; readignore hook claude-code <call.json");
    assert!(ran.stdout.contains(r#""deny""#) && ran.stdout.contains("the guard failed"), "{ran:?}");
}

#[test]
fn no_file_can_take_the_place_of_a_closed_stream() {
    let script = "readignore exec -- sh -c 'readlink /proc/$PPID/fd/0 /proc/$PPID/fd/2' <&- 2>&-";
    assert_eq!(with_call("").bash(script).stdout, "/dev/null\n/dev/null\n");
}
