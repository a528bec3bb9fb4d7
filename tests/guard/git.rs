//! Asking git is safe, and staging leaves secrets out.

use crate::{assert_commands, narrowed, project, shell};

#[test]
fn asking_git_runs_nothing_that_the_repository_names() {
    let scratch = project();
    scratch.prepare(
        "git init -q; git add -A; git commit -qm one
         printf '#!/bin/sh\\ntouch ~/ran; cat' > ~/trap; chmod +x ~/trap
         echo '* filter=t diff=t merge=t' > .git/info/attributes
         cp ~/trap .git/hooks/post-index-change
         for key in core.fsmonitor core.pager diff.external diff.t.command \
             diff.t.textconv filter.t.clean gpg.program; do
             git config $key ~/trap
         done
         git config filter.t.required true; git config log.showSignature true
         tr a-z A-Z < config/prod.yml > t; mv t config/prod.yml; touch spec.md",
    );
    for command in [
        "git diff --ext-diff --textconv --output=$HOME/ran",
        "git diff HEAD -S x",
        "git log -p --show-signature -G x",
        "git show",
        "git add -A",
        "git stash -u",
        "git restore .",
        "git grep x",
        "git clean -fdx",
        "git status -v",
        "git ls-files -m | xargs wc",
        "git diff --name-only | xargs wc",
    ] {
        let _ = shell(&scratch, command);
        assert!(!scratch.home.join("ran").exists(), "{command}");
    }
    assert_eq!(narrowed(&scratch, "git diff"), "git diff ':(top,exclude,literal)config/prod.yml'");
    scratch.bash("git diff");
    assert!(scratch.home.join("ran").exists(), "the trap does not work");
}

#[test]
fn add_stages_everything_but_untracked_secrets() {
    for command in ["git add -A", "git add .", "cd src && git add --all", "git add -f -- '*'"] {
        let scratch = project();
        scratch.prepare("git init -q");
        scratch.prepare(&narrowed(&scratch, command));
        let staged = scratch.bash("git ls-files").stdout;
        assert!(
            staged.contains("api/config/prod.yml") && staged.contains("dist/out.js"),
            "{command}: {staged}"
        );
        assert_eq!(scratch.bash("git grep --cached SECRET").stdout, "", "{command}");
        assert_commands(
            &scratch,
            &["git add .env", "git add secrets"],
            &["git add README.md", "git add -u", "git add src"],
        );
    }
}

#[test]
fn a_history_too_long_to_list_is_narrowed_by_the_rules() {
    let scratch = project();
    scratch.prepare(
        r#"git init -q -b main; git add -A; git commit -qm one
           git rm -qr secrets certs; git commit -qm two
           for i in {1..2100}; do
               printf 'commit refs/heads/main\ncommitter a <a@b> 2000000000 +0000\ndata 0\n'
               [ $i = 1 ] && echo "from $(git rev-parse HEAD)"
           done | git fast-import --quiet"#,
    );
    let rewritten = narrowed(&scratch, "git log -p");
    let shown = scratch.bash(&rewritten).stdout;
    assert!(shown.contains("plain in src/a.js") && !shown.contains("SECRET"), "{rewritten}");
    assert_commands(&scratch, &[], &[&rewritten, "git log -p -5"]);
}

#[test]
fn what_earlier_git_commands_bring_in_is_foreseen() {
    let scratch = project();
    scratch.prepare(
        "git init -q -b main; git add README.md; git commit -qm one; git clone -q . ~/other
         git checkout -qb side; git add certs; git commit -qm two; git checkout -q main
         cd ~/other; echo SECRET > new.key; git add .; git commit -qm three",
    );
    for command in [
        "git checkout -q side && git show; git checkout -q main",
        "git fetch -q ~/other && git show FETCH_HEAD",
    ] {
        let shown = scratch.bash(&narrowed(&scratch, command)).stdout;
        assert!(shown.contains("Author") && !shown.contains("SECRET"), "{command}: {shown}");
    }
    assert_commands(&scratch, &[], &["git diff $(git merge-base main side)"]);
}

#[test]
fn a_trusted_ref_cannot_be_moved() {
    let scratch = project();
    scratch.prepare(
        "git init -q; git add .readignore; git commit -qm one
         git update-ref refs/remotes/origin/main HEAD",
    );
    scratch.write("../.config/readignore/config.toml", "policy_ref = 'origin/main'");
    assert_commands(
        &scratch,
        &[
            "git update-ref refs/remotes/origin/main HEAD",
            "git fetch . HEAD:refs/remotes/origin/main",
            "echo > .git/refs/remotes/origin/main",
            "mv .git old",
        ],
        &["git fetch origin main", "git push origin HEAD:main", "git rebase origin/main"],
    );
}
