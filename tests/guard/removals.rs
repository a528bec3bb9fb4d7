//! Secrets survive, and what can be made again may go.

use crate::{SECRET, assert_commands, narrowed, starter_project};

#[test]
fn a_secret_survives_whatever_would_take_it_along() {
    let scratch = starter_project();
    scratch.write("services/api/.env", format!("DB_PASSWORD={SECRET}\n"));
    scratch.write("secrets/signing.txt", "words\n");
    scratch.write("docs/a.md", "");
    assert_commands(
        &scratch,
        &[
            "rm .env",
            "rm -rf services",
            "rm -rf secrets",
            "rm -rf ./*",
            "rm -rf .git",
            "rm .git/index",
            "find . -name .env -delete",
            "git clean -fdx -e .readignore",
            "mv .env .env.old",
            "mv services /tmp/readignore-test-elsewhere",
            "mv secrets keys",
            "mv services backend; rm -rf backend",
            "mv services docs/old; rm -rf docs",
            "mv services backend; echo A=1 > backend/api/.env",
            "rsync -a --delete docs/ services/",
        ],
        &["rm -rf docs", "rm -f .env.local", "mv services backend", "git clean -fd docs"],
    );
}

#[test]
fn a_mask_file_stays_while_it_holds_a_secret_that_git_lacks() {
    let scratch = starter_project();
    let exported = format!("export DB_PASSWORD={SECRET}\n");
    scratch.write("shared/.envrc", &exported);
    scratch.prepare("git add shared");
    for folder in ["own", "dist"] {
        scratch.write(format!("{folder}/.envrc"), &exported);
    }
    scratch.write("plain/.envrc", "use flake\n");
    assert_commands(
        &scratch,
        &["rm own/.envrc", "rm -rf own", "git clean -fdx own"],
        &["rm -rf shared", "rm -rf dist", "rm plain/.envrc", "mv own mine"],
    );
}

#[test]
fn git_clean_spares_the_guards_own_files_and_removes_the_rest() {
    for command in ["git clean -fdx -e .env", "git clean -fdX -e '!.env'"] {
        let scratch = starter_project();
        scratch.write(".git/info/exclude", "/.readignore.installed.local\n*.o\n");
        scratch.write(".readignore.installed.local", "{}");
        scratch.write("a.o", "");
        scratch.bash(&narrowed(&scratch, command));
        let left = scratch.bash("ls -A").stdout;
        assert!(left.contains(".readignore\n") && left.contains(".local\n"), "{left}");
        assert!(left.contains(".env\n") && !left.contains("a.o"), "{left}");
    }
}

#[test]
fn what_git_leaves_behind_may_go() {
    let scratch = starter_project();
    scratch.prepare("touch .git/index.lock .git/refs/heads/main.lock; mkdir .git/rebase-merge");
    let leftovers = [
        "rm -f .git/index.lock",
        "find .git -name '*.lock' -delete",
        "rm -fr .git/rebase-merge",
        "rm .git/some-tool/*.json",
    ];
    assert_commands(&scratch, &["rm -rf .git/refs", "rm -rf .git/index*"], &leftovers);
}

#[test]
fn a_throwaway_clone_may_go_unless_it_has_a_secret_of_its_own() {
    let scratch = starter_project();
    scratch.write("certs/test.key", SECRET);
    scratch.prepare(
        "git add .; git commit -qm more
         for clone in ../../temporary ../fresh ../worked ../filled ../templated nested; do
             git clone -q . $clone
         done
         git -C ../worked commit -q --allow-empty -m own
         git -C ../../temporary commit -q --allow-empty -m own
         cp .env ../../temporary; cp .env.example ../templated/.env",
    );
    scratch.write("../filled/.env", format!("OTHER_TOKEN={SECRET}\n"));
    assert_commands(
        &scratch,
        &["rm -rf ../worked", "rm -rf ../filled", "rm -rf ../fresh/certs", "rm -rf ../app"],
        &[
            "rm -rf ../../temporary",
            "rm -rf ../../temporary/certs",
            "rm -rf ../fresh ../templated nested",
            "rm -rf nested/.git",
        ],
    );
}

#[test]
fn a_work_tree_may_go_with_its_unchanged_copies() {
    let scratch = starter_project();
    scratch.write(".clineignore", "[delete]\ndocs/\n");
    scratch.write("docs/a.md", "");
    scratch.prepare(
        "git add .; git commit -qm more
         for tree in ../copied ../linked ../changed .trees/inner; do git worktree add -q $tree; done
         cp .env ../copied; cp .env .trees/inner; ln -s ../app/.env ../linked
         cp .env ../changed; echo OWN_TOKEN=k2Jd8Hq0Lm3Zx7Vb >> ../changed/.env",
    );
    assert_commands(
        &scratch,
        &[
            "git worktree remove ../changed",
            "git worktree remove --force changed",
            "rm -rf ../changed",
            "rm -rf ../copied/docs",
            "rm -rf ../copied ../app/.env",
        ],
        &[
            "git worktree remove ../copied",
            "git worktree remove --force ../linked",
            "rm -rf .trees",
            "rm ../copied/.env",
        ],
    );
}

#[test]
fn an_unchanged_copy_may_go() {
    let scratch = starter_project();
    scratch.write("build/.env", format!("OTHER_TOKEN={SECRET}\n"));
    scratch.write("node_modules/a/.env", "A=1\n");
    scratch.write(".terraform/terraform.tfstate", "{}\n");
    scratch.prepare("mkdir -p dist/server; cp .env dist/server");
    scratch.prepare("cp .env .env.bak; cp .env.example .env.local; cp .env .env.production");
    assert_commands(&scratch, &["rm .env.production"], &["rm .env.bak .env.local"]);
    let passed = ["rm -rf dist", "rm -rf node_modules", "rm -rf .terraform"];
    assert_commands(&scratch, &["rm -rf build"], &passed);
}
