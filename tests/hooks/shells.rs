//! The guard reads a command, and the wrapper runs it, in the shell that the agent picks.

use std::process::Command;

use crate::dialects::{is_neutral, is_refusal, shell};
use crate::support::{BINARY, Scratch, run};
use crate::{hook, localised, project, reply};

/// Each of these reads a protected file in one shell alone.
const LEAKS_IN_BASH: &str = "files='a.txt secrets/n.txt'; cat $files";
const LEAKS_IN_ZSH: &str = "files=(a.txt secrets/n.txt); cat $files";

/// The shells in which the hook that `start` gives has judged a command.
fn judged_in(project: &Scratch, agent: &str, start: impl Fn() -> Command) -> Vec<&'static str> {
    let is_refused = |line: &str| {
        let ran = run(start().args(["hook", agent]), localised(project, &shell(agent, line)));
        assert!(is_refusal(agent, &ran) || is_neutral(agent, &ran), "{ran:?}");
        is_refusal(agent, &ran)
    };
    let lines = [("bash", LEAKS_IN_BASH), ("zsh", LEAKS_IN_ZSH)];
    lines.into_iter().filter(|(_, line)| is_refused(line)).map(|(name, _)| name).collect()
}

/// Starts readignore on a machine whose `/etc/passwd` is the file `passwd` in the home folder.
#[cfg(target_os = "linux")]
fn with_own_accounts(project: &Scratch, login_shell: &str) -> Command {
    let mut command = project.command("unshare");
    let script = r#"mount --bind ~/passwd /etc/passwd && exec readignore "$@""#;
    command.args(["--map-root-user", "--mount", "sh", "-c", script, "sh"]);
    command.env("SHELL", login_shell);
    command
}

#[test]
fn claude_code_passes_over_a_shell_that_cannot_be_run() {
    let project = project();
    project.write("../plain/zsh", "");
    project.prepare("mkdir ~/zsh-user bin; ln -s $(which bash) ~/zsh-user; ln -s $(which zsh) bin");
    let in_home = |path| project.home.join(path).to_str().unwrap().to_owned();
    for (chosen, login, expected) in [
        ("/gone/zsh", "/bin/bash", "bash"),
        ("~/bin/zsh", "/bin/bash", "bash"),
        ("bin/zsh", "/bin/bash", "bash"),
        (&in_home("plain/zsh"), "/bin/bash", "bash"),
        ("zsh", "/bin/bash", "zsh"),
        ("/gone/bash", "/usr/bin/fish", "zsh"),
        ("", "/gone/bash", "bash"),
        ("", "/gone/zsh", "zsh"),
        ("", &in_home("zsh-user/bash"), "bash"),
    ] {
        let start = || {
            let mut command = project.command(BINARY);
            command.env("CLAUDE_CODE_SHELL", chosen).env("SHELL", login);
            command
        };
        let judged = judged_in(&project, "claude-code", start);
        assert!(judged.contains(&expected), "{chosen} {login}: {judged:?}");
        let name = "echo ${BASH_VERSION:+bash}${ZSH_VERSION:+zsh}";
        let ran = run(start().arg(name).env("CLAUDE_CODE_SHELL_PREFIX", BINARY), "");
        assert_eq!(ran.stdout.trim(), expected, "{chosen} {login}: {ran:?}");
    }
}

#[test]
fn claude_code_looks_on_the_path_first() {
    let project = project();
    project.prepare("mkdir ~/bin; printf '#!/bin/sh\\necho own\\n' >~/bin/zsh; chmod +x ~/bin/zsh");
    let line =
        "PATH=~/bin:$PATH SHELL=fish CLAUDE_CODE_SHELL_PREFIX=readignore readignore 'echo x'";
    assert_eq!(project.bash(line).stdout, "own\n");
}

#[test]
fn a_login_shell_that_is_not_installed_is_taken_for_bash() {
    let project = project();
    let start = || {
        let mut command = project.command(BINARY);
        command.env("SHELL", "/gone/zsh-0.1");
        command
    };
    assert_eq!(judged_in(&project, "opencode", start), ["bash"]);
}

#[cfg(target_os = "linux")]
#[test]
fn codex_may_run_either_shell_whatever_the_account_has() {
    let project = project();
    for (account, login, expected) in [
        ("dev:x:0:0::/home/dev:/bin/bash", "/bin/zsh", &["bash", "zsh"][..]),
        ("dev:x:0:0::/home/dev:/bin/zsh", "/bin/bash", &["bash", "zsh"]),
        ("dev:x:0:0::/home/dev:/usr/bin/fish", "/bin/zsh", &["bash", "zsh"]),
        ("other:x:7:7::/home/other:/bin/zsh", "/bin/zsh", &["bash", "zsh"]),
        ("other:x:7:7::/home/other:/bin/zsh", "/bin/bash", &["bash", "zsh"]),
    ] {
        project.write("../passwd", account);
        let judged = judged_in(&project, "codex", || with_own_accounts(&project, login));
        assert_eq!(judged, expected, "{account} {login}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn only_the_accounts_shell_must_be_able_to_parse_a_command_of_codex() {
    let project = project();
    let ask = |account: &str, line: &str| {
        project.write("../passwd", format!("dev:x:0:0::/home/dev:/bin/{account}"));
        let payload = localised(&project, &shell("codex", line));
        run(with_own_accounts(&project, "/bin/sh").args(["hook", "codex"]), payload)
    };
    let short_loop = "for f (a.txt) cat $f";
    assert!(is_neutral("codex", &ask("zsh", short_loop)));
    assert!(is_refusal("codex", &ask("bash", short_loop)));
    for account in ["bash", "zsh"] {
        for line in ["f='a.txt kept.txt'; cat $f", "f=(a.txt kept.txt); wc ${f[@]}", "ls *.txt"] {
            assert!(is_neutral("codex", &ask(account, line)), "{account}: {line}");
        }
    }
}

#[test]
fn any_refusal_in_the_less_likely_shell_counts() {
    let project = project();
    for words in ["gh auth token", "rm .readignore", "readignore uninstall codex"] {
        let line = format!("c='{words}'; $c");
        // With no `SHELL`, zsh is a guess.
        let ran = hook(&project, "claude-code", &shell("claude-code", &*line));
        assert!(is_refusal("claude-code", &ran), "{line}: {ran:?}");
    }
}

#[test]
fn a_narrowed_search_is_safe_in_both_shells() {
    let project = project();
    project.write("one/.env", "A=hidden\n");
    project.write("two/secrets/b", "B=hidden\n");
    for folder in ["one", "two"] {
        project.write(format!("{folder}/open"), "C=shown\n");
    }
    let line = "d=(one two); grep -r '=' ${d[1]}";
    let ran = hook(&project, "codex", &shell("codex", line));
    let narrowed = reply(&ran)["hookSpecificOutput"]["updatedInput"]["command"].clone();
    for shell in ["bash", "zsh"] {
        let found = run(project.command(shell).args(["-c", narrowed.as_str().unwrap()]), "").stdout;
        assert!(found.contains("shown") && !found.contains("hidden"), "{shell}: {narrowed}");
    }
}

#[test]
fn setup_succeeds_where_the_login_shell_is_gone() {
    for login in ["/gone/zsh", "/gone/bash"] {
        let project = project();
        project.prepare(&format!("mkdir ~/.claude ~/.codex; SHELL={login} readignore setup --yes"));
    }
}
