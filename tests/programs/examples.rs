//! Each spec's examples, under each of its names, through the guard.

use readignore::programs::footprint;
use readignore::shell::Dialect;

use crate::project::{Answer, ask, assert_none, with_git};
use crate::specs::commands;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Refused,
    Narrowed,
    Passed,
    Masked,
}

#[test]
fn every_example_gets_its_answer() {
    let scratch = with_git();
    let (mut faults, mut count) = (Vec::new(), 0);
    for command in commands() {
        let examples = command.spec.examples;
        let lists = [
            (examples.refused, Outcome::Refused),
            (examples.narrowed, Outcome::Narrowed),
            (examples.passed, Outcome::Passed),
            (examples.masked, Outcome::Masked),
        ];
        for (list, wanted) in lists {
            for line in list.iter().map(|example| command.line(example)) {
                let answer = ask(&scratch, &line);
                let is_masked =
                    || footprint(&line, Dialect::Posix, &scratch.root).unwrap().prints_settings;
                let outcome = match &answer {
                    // A limit or an error is no proof that the spec is right.
                    Answer::Refused(message) if message.contains("could not") => None,
                    Answer::Refused(_) => Some(Outcome::Refused),
                    Answer::Narrowed(_) => Some(Outcome::Narrowed),
                    Answer::Passed if is_masked() => Some(Outcome::Masked),
                    Answer::Passed => Some(Outcome::Passed),
                };
                if outcome != Some(wanted) {
                    faults.push(format!("{line}: wanted {wanted:?}, got {outcome:?}, {answer:?}"));
                }
                count += 1;
            }
        }
    }
    println!("{count} examples");
    assert_none(&faults);
}
