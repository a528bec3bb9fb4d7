//! A narrowed search keeps its start, is narrowed no further, and loses nothing but what is covered.

use readignore::guard::{Action, Decision, Rewrite, Search};

use crate::{assert_commands, decide, narrowed, project, shell};

#[test]
fn narrowing_is_idempotent_and_leaves_out_just_what_is_covered() {
    let scratch = project();
    scratch.write("src/it's a $(touch pwned) *.key", "SECRET in a strange name");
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
fn a_search_that_reaches_nothing_covered_is_untouched() {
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

#[test]
fn a_hard_link_is_found_in_a_sweep_too_large_to_ask_each_file() {
    let scratch = project();
    scratch.prepare(
        "mkdir big; cd big; touch {1..5000}; for i in {1..20}; do ln ../.env copy$i; done",
    );
    let rewritten = narrowed(&scratch, "grep -r SECRET big");
    assert_eq!(scratch.bash(&rewritten).stdout, "", "{rewritten}");
}
