//! Git with tracked protected files.

use super::rig::{Rig, each_user};

const COMMIT: &str = "put config/run.pem $SECRET; chmod +x config/run.pem; git add -A; git add -f secrets config; git commit -qm first";

/// Does a day's work inside, and checks that only that work was recorded.
fn work_in(rig: &Rig, folder: &str) {
    let contents =
        format!("cd {folder}; cat config/prod.yml config/run.pem secrets/db.txt lock.json");
    let before = rig.outside(&contents);
    let mut inside = rig.enter(&format!("-C {folder}"));
    assert_eq!(inside.ok("git status --short; git diff"), "");
    inside
        .ok("echo one >>src/app.js && git stash -q && git stash pop -q && git commit -qam second");
    inside.ok("put src/new x && git add -A && git commit -qm third && git checkout -qb other && git reset -q --hard");
    assert_eq!(
        inside.ok("git status --short; git diff --name-only HEAD~2"),
        "src/app.js\nsrc/new\n"
    );
    assert_eq!(rig.outside(&contents), before);
}

#[test]
fn works_in_a_fresh_clone_and_a_linked_work_tree() {
    each_user(|rig| {
        rig.outside(&format!("git init -q; {COMMIT}; git clone -q . ~/clone"));
        work_in(rig, "~/clone");
        rig.outside("git worktree add -q -b linked ~/linked");
        work_in(rig, "~/linked");
    });
}

#[test]
fn works_with_each_index_format() {
    for init in ["git init -q --object-format=sha256", "git init -q; git config index.version 4"] {
        each_user(|rig| {
            rig.outside(&format!("{init}; {COMMIT}; echo local >>config/prod.yml"));
            work_in(rig, ".");
        });
    }
}

#[test]
fn a_local_change_to_a_protected_file_is_neither_recorded_nor_lost() {
    each_user(|rig| {
        rig.outside(&format!("git init -q; {COMMIT}; echo local >>config/prod.yml; tr a-z b-z <config/run.pem 1<>config/run.pem"));
        work_in(rig, ".");
        assert_eq!(rig.outside("git status --short"), " M config/prod.yml\n M config/run.pem\n");
    });
}

#[test]
fn a_change_in_the_second_of_the_clone_is_still_noticed() {
    each_user(|rig| {
        rig.outside(&format!(
            "git init -q; {COMMIT}; git clone -q . ~/clone; sleep .02; echo PLAIN 1<>~/clone/src/app.js"
        ));
        assert_eq!(rig.enter("-C ~/clone").ok("git status --short"), " M src/app.js\n");
    });
}

#[test]
fn a_work_tree_can_be_made_inside_the_project() {
    each_user(|rig| {
        rig.outside(&format!("touch migrations/{{2..200}}.sql; git init -q; {COMMIT}"));
        let mut inside = rig.enter("");
        inside.ok("git worktree add -q trees/one && test -e trees/one/migrations/200.sql");
        inside.until("! test -w trees/one/migrations");
        inside.soon_cannot_read("trees/one/secrets/db.txt");
    });
}

#[test]
fn a_new_work_tree_is_clean_from_its_first_second() {
    each_user(|rig| {
        rig.outside(&format!("git init -q; {COMMIT}"));
        let mut inside = rig.enter("");
        inside.ok("git worktree add -q trees/one");
        inside.soon_cannot_read("trees/one/secrets/deep/key");
        assert_eq!(inside.ok("git -C trees/one status --short"), "");
        inside.ok("git worktree remove trees/one && ! test -e trees/one");
    });
}

#[test]
fn follows_a_commit_made_outside() {
    each_user(|rig| {
        rig.outside(&format!("git init -q; {COMMIT}"));
        let mut inside = rig.enter("");
        rig.outside("echo more >>config/prod.yml; git commit -qam outside");
        inside.until(r#"test -z "$(git --no-optional-locks status --short)""#);
        inside.ok("echo one >>src/app.js && git commit -qam inside");
        assert_eq!(inside.ok("git diff --name-only HEAD~"), "src/app.js\n");
    });
}

#[test]
fn records_nothing_protected_even_without_our_settings() {
    each_user(|rig| {
        rig.outside(&format!("git init -q; {COMMIT}; put .env.new $SECRET"));
        let mut inside = rig.enter("");
        inside.run("put src/new x; git add -A; unset GIT_CONFIG_PARAMETERS; git add -A; git stash -u; git stash pop; git commit -am all");
        assert_eq!(
            rig.outside("git diff --cached --name-only $(git rev-list --max-parents=0 HEAD)"),
            "src/new\n"
        );
    });
}

/// A repository whose branch `other` changes the policy, an `[edit]` file and ordinary files.
fn with_other_branch(rig: &Rig) {
    rig.outside(&format!(
        "git init -qb main; {COMMIT}; git config alias.co checkout
        git switch -qc plain; put src/plain x; git add -A; git commit -qm plain
        git switch -qc other main; git rm -q docs/guide; echo more >>lock.json; git commit -qam other
        git switch -qc adds main; put migrations/2.sql x; git add -A; git commit -qm adds
        git switch -qc rules main; echo plans >>.readignore; git commit -qam rules
        git switch -q main; echo one >>src/app.js; git commit -qam main"
    ));
}

#[test]
fn a_command_that_must_rewrite_a_protected_file_changes_nothing() {
    each_user(|rig| {
        with_other_branch(rig);
        let state = "git status --short; git symbolic-ref HEAD; git branch -v; ls docs migrations";
        let before = rig.outside(state);
        let mut inside = rig.enter("");
        for command in [
            "git switch rules",
            "git -C src checkout -qb new other",
            "git co adds",
            "env -i /usr/bin/git checkout other",
            "git checkout other -- .",
            "git restore --source=other lock.json docs",
            "git reset --hard other",
            "git merge other",
            "git pull -q --no-rebase . other",
            "git pull -q --rebase . other",
            "git rebase other",
            "git rebase main other",
            "git cherry-pick plain other",
            "git rm -r docs lock.json",
            "git diff main other | git apply",
            "git format-patch -1 --stdout other | git am",
            "git bisect start other main",
        ] {
            let (succeeded, output) = inside.run(command);
            assert!(!succeeded && output.contains("nothing has changed"), "{command}: {output}");
        }
        assert_eq!(rig.outside(state), before);
    });
}

#[test]
fn other_commands_complete() {
    each_user(|rig| {
        with_other_branch(rig);
        let mut inside = rig.enter("");
        inside.ok(
            "git switch -q plain && git rebase -q main && git checkout -q - && git merge -q plain",
        );
        inside.ok("git revert --no-edit HEAD && git reset -q --hard HEAD~ && git pull -q . plain");
        inside.ok(
            "echo x >>src/app.js && git checkout -q . && git restore . && git clone -q . ~/tmp/c",
        );
        inside.ok("git diff other -- src | git apply -R --check");
        inside.ok("git diff HEAD other -- src/app.js | git apply && git checkout -q src");
        assert_eq!(inside.ok("git status --short; cat src/plain"), "x\n");
    });
}

#[test]
fn a_work_tree_is_removed_whole_or_not_at_all() {
    each_user(|rig| {
        rig.outside(&format!("git init -q; {COMMIT}; git worktree add -q trees/old"));
        let mut inside = rig.enter("");
        for tree in ["trees/new", "trees/kept"] {
            inside.ok(&format!("git worktree add -q {tree}"));
            inside.until(&format!("! test -w {tree}/migrations && ! test -w {tree}/.readignore"));
        }
        rig.outside("put trees/kept/.env $SECRET");
        inside.soon_cannot_read("trees/kept/.env");
        inside.ok("touch trees/new/unsaved");
        inside.fails("git worktree remove trees/new");
        inside.ok(
            "rm trees/new/unsaved && git worktree remove --force trees/new && ! test -e trees/new",
        );
        for tree in ["trees/old", "trees/kept"] {
            inside.fails(&format!("git worktree remove --force {tree}"));
            rig.outside(&format!("test -e {tree}/src/app.js && test -e {tree}/docs/guide"));
        }
        assert_eq!(inside.ok("git worktree list | wc -l"), "3\n");
    });
}

#[test]
fn a_twin_is_never_recorded() {
    for local_change in
        ["true", "put .env \"API_TOKEN=$SECRET\\nA_LONG_NEW_NAME_OF_A_SETTING=true\\nB=1\""]
    {
        each_user(|rig| {
            rig.use_dotenv();
            rig.outside(&format!("git init -q; git add -f .env; {COMMIT}; {local_change}"));
            rig.outside("put .env.local API_TOKEN=${SECRET}2");
            let mut inside = rig.enter("");
            inside
                .ok("cat .env .env.local && put src/new x && git add -A && git commit -qam second");
            inside.run("git add -f .env.local; git add --renormalize .; git commit -qm .env .env");
            assert_eq!(
                rig.outside("git diff --cached --name-only $(git rev-list --max-parents=0 HEAD)"),
                "src/new\n"
            );
        });
    }
}

#[test]
fn a_large_folder_is_closed_but_for_what_git_tracks() {
    each_user(|rig| {
        rig.outside(&format!("git init -q; {COMMIT}; (cd secrets; touch {{1..2100}})"));
        rig.outside("put ~/vault $SECRET; ln -s ~/vault secrets/link; ln secrets/7 src/hard");
        rig.outside("put api/secrets/$(printf 'd/%.0s' {1..100})key $SECRET; echo src/hard >>.git/info/exclude");
        let mut inside = rig.enter("");
        for file in ["secrets/deep/key", "api/secrets/d", "~/vault", "src/hard"] {
            inside.cannot_read(file);
        }
        inside.fails("cat secrets/8");
        inside.ok("echo one >>src/app.js && git commit -qam second");
        assert_eq!(inside.ok("git diff --name-only HEAD~"), "src/app.js\n");
    });
}
