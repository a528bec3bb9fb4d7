//! The shell evaluator, through the guard. Commands are judged and never run.
#![no_main]

use libfuzzer_sys::fuzz_target;
use readignore::guard::{Action, Decision, Dialect, Guard, Masking, Rewrite, ToolCall};
use readignore::secrets::MARKER_PREFIX;
use readignore::shell::quote;
use readignore_fuzz::{PROJECT, SECRET, policy_at};

fuzz_target!(|command: &str| {
    let (policy, hook_files) = (policy_at(&PROJECT), readignore::agents::hook_files());
    let guard = Guard::new(&policy, &hook_files);
    let decide = |command: &str, dialect| {
        let actions = vec![Action::Shell { command: command.to_owned(), dialect, cwd: None }];
        guard.decide(&ToolCall::new("Bash", PROJECT.clone(), actions, Masking::On))
    };
    let is_refused = |command: &str| matches!(decide(command, Dialect::Posix), Decision::Refuse(_));

    assert_ne!(decide(command, Dialect::Windows), Decision::Approve);
    assert_ne!(decide(command, Dialect::Zsh), Decision::Approve);
    match decide(command, Dialect::Posix) {
        Decision::Pass => {}
        Decision::Approve => panic!("nothing in this project approves a command"),
        Decision::Refuse(refusal) => {
            let message = refusal.message(&PROJECT);
            assert!(!message.contains(char::is_control), "{refusal:?}");
            assert!(!message.contains(SECRET) || command.contains(SECRET), "{refusal:?}");
            if refusal.rule().is_some() && refusal.path().is_some() {
                // The space keeps a leading `-` from being bash's own option.
                let wrapped = format!("bash -c {}", quote(&format!(" {command}")));
                assert!(is_refused(&wrapped), "`bash -c` hid {refusal:?}");
            }
        }
        Decision::Narrow(narrowing) => {
            for (_, rewrite) in &narrowing.rewrites {
                let Rewrite::Command(narrowed) = rewrite else {
                    panic!("{rewrite:?} is no command")
                };
                let again = decide(narrowed, Dialect::Posix);
                let is_settled = matches!(&again, Decision::Pass)
                    || matches!(&again, Decision::Narrow(n) if !n.required);
                assert!(is_settled, "the narrowed command {narrowed:?} gets {again:?}");
            }
        }
    }

    assert!(is_refused(&format!("cat .env\n{command}")), "what follows hid a read");
    // The evaluator refuses NUL, and the noncharacters that it uses as its own marks.
    if !command.contains(|c| matches!(c, '\0' | '\u{fdd0}'..='\u{fdef}'))
        && !command.contains(MARKER_PREFIX)
    {
        let printed = format!("echo {}", quote(command));
        assert_eq!(
            decide(&printed, Dialect::Posix),
            Decision::Pass,
            "text was taken for a command"
        );
    }
});
