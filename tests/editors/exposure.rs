//! Commands that print secrets from outside any listed file, where nothing masks them.

use serde_json::json;

use crate::project;
use crate::support::{BINARY, Scratch, run};

const TOKEN: &str = "Walrus81xLp0ZqVq7";

/// What the hook says about a command, with a secret in the environment or without.
fn answer(project: &Scratch, agent: &str, command: &str, variable: &str) -> String {
    let payload = match agent {
        "cursor" => {
            json!({ "hook_event_name": "beforeShellExecution", "command": command, "cwd": project.root })
        }
        _ => crate::before("Bash", json!({ "command": command })),
    };
    let mut hook = project.command(BINARY);
    let ran = run(hook.args(["hook", agent]).env(variable, TOKEN), payload.to_string());
    assert!(!ran.stdout.contains(TOKEN), "{ran:?}");
    ran.stdout + &ran.stderr
}

#[test]
fn they_are_refused_with_a_way_that_shows_the_rest() {
    let project = project();
    project.prepare(&format!("git remote add origin https://dev:{TOKEN}@git.shop.io/app.git"));
    let answer = |command: &str| answer(&project, "cursor", command, "SHOP_TOKEN");
    for command in [
        "env",
        "env | grep SHOP | sort",
        "export -p",
        "printenv SHOP_TOKEN",
        "echo \"token: $SHOP_TOKEN\"",
        "git remote -v",
        "git remote get-url origin",
        "git config --list",
        "git config remote.origin.url",
    ] {
        assert!(answer(command).contains("readignore wrap"), "{command}");
        let wrapped = format!("readignore wrap -- bash -c '{command}'");
        assert!(!answer(&wrapped).contains("deny"), "{wrapped}");
        let shown =
            run(project.command("bash").args(["-c", &wrapped]).env("SHOP_TOKEN", TOKEN), "");
        assert!(
            shown.stdout.contains("[readignore:masked") && !shown.stdout.contains(TOKEN),
            "{shown:?}"
        );
    }
    for command in [
        "node -p process.env",
        "node -e 'console.log(process.env.SHOP_TOKEN)'",
        "docker inspect web",
        "heroku config",
        "kubectl exec web -- env",
    ] {
        assert!(answer(command).contains("readignore wrap"), "{command}");
        assert!(!answer(&format!("readignore wrap -- {command}")).contains("deny"), "{command}");
    }
}

#[test]
fn ordinary_work_with_those_secrets_passes() {
    let project = project();
    project.prepare(&format!("git remote add origin https://dev:{TOKEN}@git.shop.io/app.git"));
    for command in [
        "curl -H \"Authorization: Bearer $SHOP_TOKEN\" https://api.shop.io | jq .",
        "echo $SHOP_TOKEN | docker login --password-stdin",
        "[ -n \"$SHOP_TOKEN\" ] && echo set; echo ${#SHOP_TOKEN} ${SHOP_TOKEN:+set}",
        "printenv PATH; echo $HOME; env NODE_ENV=test npm test",
        "env | wc -l",
        "git config remote.origin.url https://git.shop.io/app.git",
        "git config --unset remote.origin.url",
        "node -e 'console.log(process.env.PORT)'",
        "python3 -c 'import os, shop\nprint(shop.orders(os.environ[\"SHOP_TOKEN\"]))'",
        "git remote; git config user.email; git push origin main",
        "ps aux; go env GOPATH; kubectl describe pod web; kubectl get pods -o yaml",
        "heroku config:get PORT; docker inspect web > /dev/null",
    ] {
        assert!(!answer(&project, "cursor", command, "SHOP_TOKEN").contains("deny"), "{command}");
    }
}

#[test]
fn they_pass_with_no_secret_to_print_or_with_hooks_that_mask() {
    let project = project();
    project.prepare("git remote add origin https://git.shop.io/app.git");
    assert!(
        !answer(&project, "cursor", "env; git remote -v; git config -l", "BUILD_ID")
            .contains("deny")
    );
    for agent in ["claude-code", "codex"] {
        assert_eq!(answer(&project, agent, "env; docker inspect web", "SHOP_TOKEN"), "");
    }
}
