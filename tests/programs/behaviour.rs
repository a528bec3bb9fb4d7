//! What one example cannot show: credentials on their way, failures of git, and long lists.

use readignore::programs::footprint;
use readignore::shell::Dialect;

use crate::project::{self, Answer, SECRET, ask, assert_none};
use crate::support::Scratch;

#[track_caller]
fn assert_split(scratch: &Scratch, refused: &[&str], passed: &[&str]) {
    let mut faults = Vec::new();
    for (commands, is_refused) in [(refused, true), (passed, false)] {
        for command in commands {
            let answer = ask(scratch, command);
            if matches!(answer, Answer::Refused(_)) != is_refused {
                faults.push(format!("{command}: {answer:?}"));
            }
        }
    }
    assert_none(&faults);
}

#[test]
fn a_credential_may_go_anywhere_but_to_the_model() {
    assert_split(
        &project::without_git(),
        &[
            "gh auth token >&2",
            "gh auth token | cut -c1-12",
            "gh auth token | tr -d '\\n' | base64",
            "gh auth token | awk '{print substr($0, 1, 9)}'",
            "gh auth token | while read line; do echo $line; done",
            "t=$(gh auth token); echo \"token: $t\"",
            "export GH_TOKEN=$(gh auth token); env | sort",
            "export GH_TOKEN=$(gh auth token); node -p process.env.GH_TOKEN",
            "gh auth token > t.txt && cat t.txt",
            "sops -d --output plain.yaml vars.enc; head plain.yaml",
            "diff <(sops -d a.enc) <(sops -d b.enc)",
            "sudo -u app timeout 5 bash -c 'op read op://a/b'",
            "bundle exec rails credentials:show",
            "php bin/console secrets:list --reveal",
            "npx vercel@latest env pull",
            "printf 'host=a.test\\n' | git credential fill",
            "op item get db --format json | python3 -c 'import sys; print(sys.stdin.read())'",
            "aws secretsmanager get-secret-value --secret-id db | jq -r .SecretString",
            "kubectl get secret db -o jsonpath='{.data.db}' | base64 -d",
            "gcloud beta secrets versions access latest --secret db",
        ],
        &[
            "gh auth token > /dev/null && echo signed in",
            "t=$(gh auth token); [ -n \"$t\" ] && echo ${#t}",
            "gh auth token | wc -c",
            "gh auth token | sha256sum",
            "export GH_TOKEN=$(gh auth token); npm publish; printenv HOME; cat README.md",
            "echo \"$(gh auth token)\" | docker login ghcr.io --password-stdin",
            "aws ecr get-login-password | docker login -u AWS --password-stdin a.test | tail -1",
            "sed -i \"s/TOKEN/$(gh auth token)/\" src/a.js",
            "sops -d vars.enc > plain.yaml",
            "eval \"$(aws configure export-credentials --format env)\"; terraform plan",
            "kubectl get secret db -o json | jq '.data | keys'",
            "t=$(op read op://a/b); curl -sS -H \"X-Key: $t\" https://a.test | jq .name",
            "gh auth status",
            "pass ls",
        ],
    );
}

#[test]
fn output_counts_as_settings_only_where_the_model_gets_them() {
    let scratch = Scratch::new();
    let prints_settings =
        |command| footprint(command, Dialect::Posix, &scratch.root).unwrap().prints_settings;
    for command in [
        "sudo docker inspect web | grep -i pass",
        "bash -c 'cd ops && terraform show'",
        "python manage.py diffsettings",
        "grep export ~/.zsh_history",
        "tail < ~/.bash_history",
        "env AWS_PROFILE=a aws lambda list-functions",
    ] {
        assert!(prints_settings(command), "{command}");
    }
    for command in
        ["docker inspect web > /dev/null; cat a.js", "echo docker inspect", "cat src/history.js"]
    {
        assert!(!prints_settings(command), "{command}");
    }
}

#[test]
fn a_footprint_has_the_folders_that_options_name() {
    let scratch = Scratch::new();
    let paths = footprint("make -C../b test", Dialect::Posix, &scratch.root).unwrap().paths;
    assert!(paths.contains(&scratch.home.join("b")), "{paths:?}");
}

#[test]
fn a_git_that_fails_is_not_taken_to_touch_nothing() {
    let scratch = project::with_git();
    // Only the command's own git can read this repository.
    scratch
        .prepare("git config core.repositoryformatversion 1; git config extensions.unheardOf true");
    let Answer::Narrowed(narrowed) = ask(&scratch, "git log -p") else { panic!("not narrowed") };
    assert_split(
        &scratch,
        &["git clean -fdx", "git format-patch -1", "git reset --hard"],
        &["git status"],
    );
    scratch.prepare("sed -i.bak /unheardOf/d .git/config");
    let shown = scratch.bash(&narrowed).stdout;
    assert!(shown.contains("KEY=plain") && !shown.contains(SECRET), "{narrowed}: {shown}");
}

#[test]
fn git_may_work_in_a_folder_that_the_command_makes() {
    let scratch = project::with_git();
    for command in [
        "mkdir new && cd new && git init && git add -A && git stash && git some-tool",
        "git clone https://a.test/b.git && cd b && git reset --hard 1a2b3c4 && git clean -fdx",
    ] {
        assert_eq!(ask(&scratch, command), Answer::Passed, "{command}");
    }
    // With no repository of its own, the folder is part of the one around it.
    let Answer::Narrowed(narrowed) = ask(&scratch, "mkdir new && cd new && git diff") else {
        panic!("not narrowed")
    };
    let shown = scratch.bash(&narrowed).stdout;
    assert!(!shown.contains(SECRET), "{narrowed}: {shown}");
}

#[test]
fn a_long_list_is_judged_by_the_files_that_matter() {
    let scratch = project::without_git();
    for number in 0..1500 {
        scratch.write(format!("bulk/{}/{number}.txt", number % 7), "KEY=plain\n");
        scratch.write(format!("migrations/{number}.txt"), "");
    }
    scratch.write("bulk/zz/late.key", SECRET);
    scratch.write("bulk/zz/.readignore", "");
    scratch.prepare("ln -s ../../.env bulk/zz/link.md");
    assert_split(
        &scratch,
        &[
            "find bulk -type f ! -name '.*' | sort | xargs cat",
            "find bulk -name '*.txt' -o -name '*.md' | sort | xargs -n 1 cat",
            "find bulk ! -name '*.key' -type f -delete",
            "find . -name '*.txt' -exec sed -i s/a/b/ {} +",
            "sed -i s/a/b/ $(find bulk migrations -name '*.txt')",
            "cat bulk/*/*",
            "cp bulk/*/*.txt migrations",
        ],
        &[
            "find bulk -name '*.txt' -exec sed -i s/a/b/ {} +",
            "find bulk -name '*.txt' -exec sed -i s/a/b/ {} ';'",
            "find bulk migrations -name '*.txt' | xargs cat",
        ],
    );
    let search = "find bulk -type f | xargs grep -c KEY";
    let Answer::Narrowed(narrowed) = ask(&scratch, search) else { panic!("not narrowed") };
    let shown = scratch.bash(&narrowed).stdout;
    assert!(shown.lines().count() > 1500 && !shown.contains("late.key"), "{narrowed}");
    scratch.prepare("ln .env bulk/zz/zz.txt");
    assert_split(&scratch, &["find bulk -name '*.txt' | sort | xargs cat"], &[]);
}
