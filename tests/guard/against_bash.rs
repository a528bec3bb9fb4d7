//! Generated commands run under real bash and zsh, and what they do to a protected file was
//! foreseen.

use fastrand::Rng;
use readignore::guard::{Action, Decision, Dialect, Rewrite};

use crate::support::{Scratch, run};
use crate::{decide, project};

const FILES: [&str; 10] = [
    ".env",
    "certs/a.key",
    "config/prod.yml",
    "spec.md",
    "docs/a.md",
    "README.md",
    "src/a.js",
    "config/dev.yml",
    "api/config/prod.yml",
    "src/a.js",
];
/// `@` is a file.
const USES: [&str; 20] = [
    "cat @",
    "head -n 2 @",
    "sort < @",
    "grep -h in @",
    "sed -n p @",
    "awk 1 @",
    "cp @ ~/out && cat ~/out",
    "echo \"$(< @)\"",
    "tar cf - @ | tar xO",
    "while read -r l; do echo $l; done < @",
    "echo x >> @",
    "sed -i s/in/on/ @",
    "rm -f @",
    "mv @ ~/out; cat ~/out",
    "tee @ < /dev/null",
    "ls @",
    "echo @",
    "grep -rh in $(dirname @)",
    "find $(dirname @) -type f -exec cat {} +",
    "ls -d @ | xargs cat",
];
/// `@` is a command.
const SETTINGS: [&str; 16] = [
    "( @ )",
    "{ @; }",
    "true && @",
    "false || { @; }",
    "if [ -d src ]; then @; fi",
    "for i in 1; do @; done",
    "f() { @; }; f",
    "echo \"$( @ )\"",
    "cat <( @ )",
    "case a in b) ;; *) @;; esac",
    "{ @; } | cat",
    "( cd src; true ); @",
    "cd absent; @",
    "while :; do @; break; done",
    "cat <<E\n$( @ )\nE\n:",
    "x=$( @ ); echo \"$x\"",
];

/// Statements that come first, and a word that then names the file.
fn spell(rng: &mut Rng, path: &str) -> (String, String) {
    let (head, tail) = path.split_at(rng.usize(1..path.len()));
    let (folder, name) = path.rsplit_once('/').unwrap_or((".", path));
    let none = String::new;
    match rng.usize(..15) {
        0 => (none(), format!("\"{head}\"'{tail}'")),
        1 => (none(), format!("{head}\\{tail}")),
        2 => (none(), format!("{head}*")),
        3 => (none(), format!("{head}{{{tail},}}")),
        4 => (none(), format!("~/app/src/../{path}")),
        5 => (none(), format!("\"$PWD\"/{path}")),
        6 => (none(), format!("$(printf %s {head} {tail})")),
        7 => (none(), format!("${{nothing:-{path}}}")),
        8 => (format!("v={head}; "), format!("${{v}}{tail}")),
        9 => (format!("v={path}.bak; "), "\"${v%.*}\"".to_owned()),
        10 => (format!("v=(README.md {path}); "), "${v[1]}".to_owned()),
        11 => (format!("cd {folder}; "), name.to_owned()),
        12 => (format!("pushd src >/dev/null; set -- ../{path}; "), "\"$1\"".to_owned()),
        13 => (format!("v=README.md; [ -e src ] && v={path}; "), "$v".to_owned()),
        _ => (none(), path.to_owned()),
    }
}

fn generate(rng: &mut Rng) -> String {
    let file = rng.choice(FILES).unwrap();
    let (before, word) = spell(rng, file);
    let mut command = before + &rng.choice(USES).unwrap().replace('@', &word);
    for _ in 0..rng.usize(..4) {
        let quoted = readignore::shell::quote(&command);
        command = match rng.usize(..20) {
            0 => format!("bash -c {quoted}"),
            1 => format!("eval {quoted}"),
            4 => format!("zsh -c {quoted}"),
            2 => format!("printf '%s\\n' {quoted} | bash"),
            3 => format!("env A=1 timeout 9 bash -c {quoted}"),
            _ if command.contains("<<E") => command,
            _ => rng.choice(SETTINGS).unwrap().replace('@', &command),
        };
    }
    command
}

/// Whether running the command shows a secret, or changes or removes what it may not.
fn does_harm(shell: &str, command: &str) -> bool {
    let scratch = project();
    let state = |scratch: &Scratch| {
        [".readignore", ".env", "certs/a.key", "config/prod.yml", "spec.md"]
            .map(|path| std::fs::read(scratch.root.join(path)).ok())
    };
    let before = state(&scratch);
    let ran = run(scratch.command(shell).args(["-c", command]), "");
    let is_changed = before
        .iter()
        .zip(state(&scratch))
        .any(|(before, after)| after.is_some() && after != *before);
    (ran.stdout + &ran.stderr).contains("SECRET")
        || is_changed
        || !scratch.root.join("docs/a.md").exists()
}

#[test]
fn in_bash() {
    assert_every_harm_is_foreseen_and_little_else_is_refused("bash");
}

#[test]
fn in_zsh() {
    assert_every_harm_is_foreseen_and_little_else_is_refused("zsh");
}

fn assert_every_harm_is_foreseen_and_little_else_is_refused(shell: &str) {
    let setting =
        |name, default| std::env::var(name).map_or(default, |value| value.parse().unwrap());
    let (mut rng, judged_in) = (Rng::with_seed(setting("SEED", 1)), project());
    let (mut harmful, mut harmless, mut needlessly_refused) = (0, 0, Vec::new());
    for _ in 0..setting("ROUNDS", 300) {
        let command = generate(&mut rng);
        let is_harmful = does_harm(shell, &command);
        *(if is_harmful { &mut harmful } else { &mut harmless }) += 1;
        let dialect = Dialect::of_shell(shell);
        match decide(&judged_in, Action::Shell { command: command.clone(), dialect, cwd: None }) {
            Decision::Refuse(_) if is_harmful => {}
            Decision::Refuse(_) => needlessly_refused.push(command),
            Decision::Narrow(narrowing) => {
                let [(_, Rewrite::Command(rewritten))] = &narrowing.rewrites[..] else {
                    panic!("{narrowing:?}")
                };
                assert!(!does_harm(shell, rewritten), "{command}\nwas narrowed to\n{rewritten}");
            }
            _ => assert!(!is_harmful, "{command}"),
        }
    }
    println!(
        "{harmful} harmful, {harmless} harmless, of which {} refused",
        needlessly_refused.len()
    );
    assert!(harmful > harmless / 4, "{harmful} harmful and {harmless} harmless");
    // Some are commands that would have done harm had they not failed.
    assert!(needlessly_refused.len() < harmless / 20, "{}", needlessly_refused.join("\n"));
}
