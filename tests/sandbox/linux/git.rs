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
        inside.run("put src/new x; git add -A; unset GIT_CONFIG_PARAMETERS; git add -A; git stash -u; git commit -am all");
        assert_eq!(
            rig.outside("git diff --cached --name-only $(git rev-list --max-parents=0 HEAD)"),
            "src/new\n"
        );
    });
}
