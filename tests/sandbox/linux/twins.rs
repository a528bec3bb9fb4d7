//! Twins and stand-ins.

use std::path::Path;

use super::memory;
use super::rig::{SECRET, User, each_user, wait_until};

#[test]
fn a_use_file_reads_as_its_twin_and_follows_the_real_one() {
    each_user(|rig| {
        rig.use_dotenv();
        let mut inside = rig.enter("");
        let shown = ". ./.env; echo $PORT ${#API_TOKEN}";
        assert_eq!(inside.ok(shown), format!("3000 {}\n", SECRET.len()));
        assert!(!inside.ok("cat .env").contains("account"));
        inside.fails("echo A=1 >>.env");
        rig.outside("echo WORKERS=4 >>.env");
        inside.until("grep -q WORKERS=4 .env");
        rig.outside("sed -i s/3000/4000/ .env");
        inside.until("! test -w .env");
        assert_eq!(inside.ok(shown), format!("4000 {}\n", SECRET.len()));
        assert_eq!(inside.ok("readignore exec -- sh -c 'echo $PORT'"), "4000\n");
    });
}

#[test]
fn a_file_that_cannot_be_parsed_is_denied_until_it_can() {
    each_user(|rig| {
        rig.use_dotenv();
        let mut inside = rig.enter("");
        rig.outside(r#"echo "OTHER=\"$SECRET" >>.env"#);
        inside.soon_cannot_read(".env");
        rig.outside(r#"echo '"' >>.env"#);
        inside.until("grep -q PORT=3000 .env");
    });
}

#[test]
fn no_rule_turns_a_read_file_into_a_twin() {
    each_user(|rig| {
        rig.use_dotenv();
        rig.outside("put config/prod.yml 'port: 80'; ln -s ../config/prod.yml src/.env");
        let mut inside = rig.enter("");
        inside.ok("ln -s ../config/prod.yml docs/.env");
        inside.until("! rm docs/.env || { ln -s ../config/prod.yml docs/.env; false; }");
        inside.cannot_read("src/.env");
        inside.cannot_read("config/prod.yml");
    });
}

#[test]
fn set_and_peek_work_within_the_agents_limits() {
    each_user(|rig| {
        rig.use_dotenv();
        rig.outside(r"printf '[use, edit]\nfixed.env\n' >>.readignore; put fixed.env A=1");
        rig.outside(r#"put config/prod.yml "password: $SECRET""#);
        let inode = rig.outside("stat -c %i .env");
        let mut inside = rig.enter("");
        inside.ok("readignore set .env WORKERS 4 && grep -q WORKERS=4 .env");
        inside.ok("readignore unset .env PORT && readignore set .env SESSION_SECRET --generate");
        for refused in [
            "set .env API_TOKEN x",
            "unset .env API_TOKEN",
            "set .env COPY $(. ./.env; echo $API_TOKEN)",
            "set fixed.env B 2",
            "set config/prod.yml port 1",
        ] {
            inside.fails(&format!("readignore {refused}"));
        }
        let real = rig.outside("cat .env");
        assert!(real.contains(&format!("account\nAPI_TOKEN={SECRET}\nWORKERS=4\n")), "{real}");
        let generated = rig.outside(". ./.env; printf %s $SESSION_SECRET");
        assert!(generated.len() == 64 && !inside.ok("cat .env").contains(&generated));
        // A new inode would have been readable until the watcher had mounted over it.
        assert_eq!(rig.outside("stat -c %i .env"), inode);
        assert!(inside.ok("readignore peek .env").contains("API_TOKEN"));
        assert!(inside.ok("cd config; readignore peek prod.yml --json").contains("password"));
    });
}

#[test]
fn a_copy_of_a_twin_does_not_outlive_the_run_under_its_name() {
    each_user(|rig| {
        rig.use_dotenv();
        let mut inside = rig.enter_by("exec readignore run -- bash 2>~/errors");
        inside.ok("cp .env api/.env; sed s/3000/3001/ .env >src/.env; echo PORT=1 >docs/.env");
        inside.until("! test -w docs/.env && grep -q 3001 src/.env && grep -q PORT docs/.env");
        inside.leave();
        let left = rig.outside("ls -d .env */.env*");
        assert_eq!(left, ".env\napi/.env.stand-ins\ndocs/.env\nsrc/.env.stand-ins\n");
        assert!(rig.outside("cat ~/errors").contains("api/.env was copied from a twin"));
    });
}

#[test]
fn nor_does_a_copy_in_another_work_tree_or_beside_the_project() {
    each_user(|rig| {
        rig.use_dotenv();
        rig.outside("git init -q; git commit -qm one --allow-empty; mkdir ~/{new,old}");
        let mut inside = rig.enter("");
        inside.ok("git worktree add -q ~/tmp/fix && cp .env ~/tmp/fix && cp -p .env ~/new");
        rig.outside("cp .env ~/old");
        inside.leave();
        let left = rig.outside("cd; ls -d {new,old,tmp/fix}/.env*");
        assert_eq!(left, "new/.env.stand-ins\nold/.env\ntmp/fix/.env.stand-ins\n");
    });
}

#[test]
fn secret_variables_become_stand_ins_but_for_the_agents_own() {
    each_user(|rig| {
        rig.outside("ln -s $(command -v bash) ~/claude");
        let variables = "ANTHROPIC_API_KEY=$SECRET-a DEPLOY_TOKEN=$SECRET-b NPM_TOKEN=$SECRET-c";
        let mut inside = rig.enter_by(&format!(
            "{variables} MODE=test exec readignore run --allow-env NPM_TOKEN -- ~/claude"
        ));
        let real = inside.run_unchecked("echo $ANTHROPIC_API_KEY $NPM_TOKEN $MODE").1;
        assert_eq!(real, format!("{SECRET}-a {SECRET}-c test\n"));
        assert_eq!(inside.ok("echo $DEPLOY_TOKEN").trim().len(), SECRET.len() + 2);
    });
}

#[test]
fn no_process_inside_holds_a_real_value() {
    each_user(|rig| {
        rig.use_dotenv();
        let mut inside = rig.enter_by("DEPLOY_TOKEN=$SECRET exec readignore run -- bash");
        inside.ok("set -a; . ./.env; readignore set .env A 1; readignore peek .env");
        inside.ok(
            "readignore exec -- sleep 1000 >/dev/null 2>&1 & sleep 1000 <.env >/dev/null 2>&1 &",
        );
        inside.until("test $(grep -lx sleep /proc/*/comm | wc -l) = 2");
        // Process 1, the shell, `exec` and two sleepers.
        assert!(memory::search(&mut inside) >= 5);
        let launcher = format!("/proc/{}", inside.launcher.id());
        assert!(
            memory::holds_secret(Path::new(&launcher)),
            "the search finds nothing where it should"
        );
        inside.run("kill $(jobs -p)");
    });
}

#[test]
fn new_twins_are_denied_once_the_process_outside_has_died() {
    each_user(|rig| {
        rig.use_dotenv();
        let mut inside = rig.enter("");
        let process = inside.outside_process();
        rig.scratch.prepare(&format!("kill -KILL {process}"));
        wait_until("it has ended", || !Path::new("/proc").join(&process).exists());
        rig.outside("put api/.env API_TOKEN=$SECRET");
        inside.soon_cannot_read("api/.env");
        inside.ok("cat .env");
        inside.fails("readignore set .env A 1");
    });
}

#[test]
fn a_stand_in_is_not_stored_by_accident() {
    each_user(|rig| {
        rig.use_dotenv();
        rig.outside(
            r#"for p in docker terraform vercel; do
                put ~/bin/$p '#!/bin/sh\necho "ran $* $(cat)"; cat .env'; chmod +x ~/bin/$p; done
            put src/compose.yaml 'env_file: ../.env'; put docs/compose.yaml 'image: redis'"#,
        );
        let enter = |options| {
            rig.enter_by(&format!("PATH=~/bin:$PATH exec readignore run {options} -- bash"))
        };
        let mut inside = enter("");
        inside.ok(". ./.env; export TF_VAR_token=$API_TOKEN");
        for command in [
            "docker compose -p shop up -d",
            "(cd src; unset TF_VAR_token; docker compose up)",
            "(cd docs; terraform apply)",
            "docker run --env-file=.env shop",
            "docker run -e KEY=$API_TOKEN shop",
            "echo $API_TOKEN | vercel env add KEY",
        ] {
            let (succeeded, output) = inside.run(command);
            assert!(!succeeded && output.contains("run_outside"), "{command}: {output}");
        }
        inside.ok("unset TF_VAR_token; docker compose logs && docker run redis && terraform plan");
        inside.ok("put compose.yaml 'image: redis\\nports: [$PORT]'; docker compose up");
        inside.fails("put compose.override.yaml 'key: ${API_TOKEN:-none}'; docker compose up");
        assert!(inside.run("(cd docs; docker compose up)").1.starts_with("ran compose up"));
        assert!(
            inside.ok("echo blue | vercel env add COLOR").starts_with("ran env add COLOR blue")
        );

        rig.outside(r#"put ~/.config/readignore/config.toml '[sandbox]\nrun_outside = ["docker compose up *"]'"#);
        let output = enter("").ok("docker compose up");
        assert!(output.contains("own account") && output.contains("readignore:masked"), "{output}");
        enter("--untrusted").fails("docker compose up");
    });
}

#[test]
fn set_works_in_an_agents_sandbox_that_refuses_sockets_unless_that_is_read_only() {
    each_user(|rig| {
        rig.use_dotenv();
        let mut inside = rig.enter("");
        let set = "strace -o /dev/null -e inject=connect:error=EPERM readignore set .env";
        inside.ok(&format!("{set} WORKERS 4 && grep -q WORKERS=4 .env"));
        assert!(inside.run(&format!("{set} API_TOKEN x")).1.contains("holds a secret"));
        if rig.user == User::Ordinary {
            let nested = "bwrap --ro-bind / / --dev /dev";
            inside.fails(&format!("{nested} {set} WORKERS 5"));
            inside.ok(&format!("{nested} --bind $PWD $PWD {set} MODE test"));
        }
        assert!(rig.outside("cat .env").contains("WORKERS=4"));
    });
}
