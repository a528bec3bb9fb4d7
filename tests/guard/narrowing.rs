//! A narrowed search keeps its start, is narrowed no further, and loses only what is protected.

use readignore::guard::{Action, Decision, Dialect, Masking, Rewrite, Search};

use crate::{assert_commands, decide, decide_with, narrowed, project, shell};

#[test]
fn narrowing_is_idempotent_and_leaves_out_just_what_is_protected() {
    let scratch = project();
    let wildcard = if cfg!(windows) { "[a]" } else { "*" };
    scratch.write(format!("src/it's a $(touch pwned) {wildcard}.key"), "SECRET in a strange name");
    scratch.prepare("git init -q && git add -A && git commit -qm one");
    for command in [
        "grep -rn ' in ' . --exclude-dir=.git",
        "grep -r --exclude-dir=.git ' in '",
        "grep -r ' in ' *",
        "rg ' in '",
        "rg -uu -g '!.git' -- ' in ' .",
        "sh -c \"rg ' in '\" | cat",
        "find . -name .git -prune -o -type f -exec grep -H ' in ' {} +",
        "git grep ' in '",
        "git show",
    ] {
        let rewritten = narrowed(&scratch, command);
        assert!(
            rewritten
                .starts_with(command.split(' ').take(2).collect::<Vec<_>>().join(" ").as_str()),
            "{rewritten}"
        );
        assert_eq!(shell(&scratch, &rewritten), Decision::Pass, "{rewritten}");
        let shown = scratch.bash(&format!("exec </dev/null; {rewritten}")).stdout;
        assert!(!shown.contains("SECRET"), "{rewritten}\n{shown}");
        for kept in ["README.md", "src/a.js", "config/dev.yml", "api/config/prod.yml", "spec.md"] {
            assert!(shown.contains(&format!("plain in {kept}")), "{rewritten} lost {kept}");
        }
    }
    assert!(!scratch.root.join("pwned").exists());
}

#[test]
fn a_search_that_reaches_nothing_protected_is_untouched() {
    let scratch = project();
    scratch.write(".gitignore", "secrets/\n*.key\ndist\n*.log\n");
    scratch.write("config/.ignore", "prod.yml\n");
    scratch.prepare("git init -q");
    assert_commands(
        &scratch,
        &[],
        &[
            "rg x",
            "grep -r x src api",
            "grep -r x --include='*.md' . --exclude-dir=dist",
            "rg -uu x -d1 -tmd -g '!dist'",
            "grep x src/*",
        ],
    );
    assert_eq!(narrowed(&scratch, "rg --hidden x"), "rg --hidden x --glob='!.env'");
}

#[test]
fn noise_is_left_out_where_possible_and_never_refuses_a_search() {
    let scratch = project();
    scratch.write("web/dist/a.js", "");
    let Decision::Narrow(narrowing) = shell(&scratch, "grep -r x web") else { panic!() };
    assert_eq!(
        narrowing.rewrites,
        [(0, Rewrite::Command("grep -r x web --exclude-dir=dist".to_owned()))]
    );
    assert_eq!(narrowing.without_rewriting(), Decision::Pass);
    assert_eq!(shell(&scratch, "echo 'grep -r x web' | sh"), Decision::Pass);
    scratch.write("web/dist/.env", "");
    assert!(
        crate::refusal(shell(&scratch, "echo 'grep -r x web' | sh"))
            .ends_with("--exclude-dir=dist")
    );
}

#[test]
fn a_search_tool_gets_globs_and_an_argument_list_gets_arguments() {
    let scratch = project();
    let Decision::Narrow(narrowing) = decide(&scratch, Action::Search(Search::default())) else {
        panic!()
    };
    let globs =
        ["**/.env", "**/a.key", "**/build.log", "**/dist", "**/secrets", "/config/prod.yml"];
    assert_eq!(narrowing.rewrites, [(0, Rewrite::Exclude(globs.map(str::to_owned).into()))]);
    let words = |line: &str| line.split('|').map(str::to_owned).collect::<Vec<_>>();
    let Decision::Narrow(narrowing) = decide(&scratch, Action::Program(words("rg|a $b|certs")))
    else {
        panic!()
    };
    assert_eq!(narrowing.rewrites, [(0, Rewrite::Program(words("rg|a $b|certs|--glob=!a.key")))]);
}

#[cfg(unix)]
#[test]
fn a_hard_link_is_found_in_a_sweep_too_large_to_ask_each_file() {
    let scratch = project();
    scratch.prepare(
        "mkdir big; cd big; touch {1..5000}; for i in {1..20}; do ln ../.env copy$i; done",
    );
    let rewritten = narrowed(&scratch, "grep -r SECRET big");
    assert_eq!(scratch.bash(&rewritten).stdout, "", "{rewritten}");
}

#[test]
fn a_recursive_listing_leaves_noise_out_unless_it_asks_for_it() {
    let scratch = project();
    scratch.write("web/dist/bundle.js", "");
    for command in ["find .", "find . -type f", "find web -name '*.js' | sort", "ls -R"] {
        let rewritten = narrowed(&scratch, command);
        let listed = scratch.bash(&rewritten).stdout;
        assert!(!listed.contains("bundle.js"), "{rewritten}\n{listed}");
        assert!(command.contains("web") || listed.contains("a.key"), "{rewritten}\n{listed}");
    }
    assert_commands(&scratch, &[], &["find web/dist", "ls -R dist", "find src"]);
    let logs = scratch.bash(&narrowed(&scratch, "find . -name '*.log'")).stdout;
    assert!(logs.contains("build.log"), "{logs}");
}

#[cfg(unix)]
#[test]
fn searches_keep_out_of_a_named_pipe_and_of_a_folder_that_cannot_be_judged() {
    let scratch = project();
    scratch.write("src/third/.clineignore", "[section]\n");
    scratch.write("src/third/a.txt", "SECRET in a closed folder");
    scratch
        .prepare("git init -q; git add src; mkfifo src/.env; echo 'SECRET in a pipe' > ../served");
    for command in
        ["grep -R ' in ' src", "rg -uu ' in ' src", "grep -rs ' in ' src/*", "git grep ' in '"]
    {
        let rewritten = narrowed(&scratch, command);
        let serve = "cat ../served > src/.env 2>/dev/null & ";
        let shown = scratch.bash(&format!("{serve}{rewritten}; kill $!")).stdout;
        assert!(!shown.contains("SECRET") && shown.contains("src/a.js"), "{rewritten}\n{shown}");
    }
}

#[test]
fn where_nothing_masks_a_search_leaves_out_a_mask_file_only_if_it_holds_a_secret() {
    let scratch = project();
    scratch.write("cfg/.readignore", "[mask]\n*.env\n");
    scratch.write("cfg/live.env", "MODE=blue\nDB_PASSWORD=Xq7vTn29LpWz4RbK\n");
    scratch.write("cfg/plain.env", "MODE=green\n");
    scratch.prepare("git init -q; git add cfg");
    for command in ["grep -r MODE cfg", "grep MODE cfg/*", "git grep MODE"] {
        assert_eq!(shell(&scratch, command), Decision::Pass, "{command}");
        let action = Action::Shell { command: command.into(), dialect: Dialect::Posix, cwd: None };
        let decision = decide_with(&scratch, "test", action, Masking::Off);
        let Decision::Narrow(narrowing) = decision else { panic!("{command}: {decision:?}") };
        let Rewrite::Command(rewritten) = &narrowing.rewrites[0].1 else { panic!("{command}") };
        assert_eq!(scratch.bash(rewritten).stdout, "cfg/plain.env:MODE=green\n", "{rewritten}");
    }
}
