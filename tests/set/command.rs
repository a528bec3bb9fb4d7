use crate::support::Scratch;

const DOTENV: &str = "API_KEY=Zk3Wb8Nc5Lm9Rt4X\nPORT=3000\n";

fn project() -> Scratch {
    let policy = "[use]\n.env*\n[read]\nplans.json\n[edit]\nlocked.json\n";
    Scratch::with(&[
        (".readignore", policy),
        (".env", DOTENV),
        ("plans.json", "{}"),
        ("locked.json", "{}"),
    ])
}

#[test]
fn a_setting_changes_and_a_secret_does_not() {
    let scratch = project();
    assert_eq!(scratch.readignore(&["set", ".env", "PORT", "-1"]).status, 0);
    assert_eq!(scratch.read(".env"), DOTENV.replace("3000", "-1"));
    for arguments in [
        &["set", ".env", "API_KEY", "x"][..],
        &["set", ".env", "API_KEY", "--generate"],
        &["set", ".env", "API_KEY", "--prompt"],
        &["unset", ".env", "API_KEY"],
    ] {
        let ran = scratch.readignore_with_input(arguments, "x\n");
        assert!(
            ran.status == 1 && ran.stderr.contains("--prompt") && !ran.stderr.contains("Zk3"),
            "{ran:?}"
        );
    }
    assert_eq!(scratch.readignore(&["unset", ".env", "PORT"]).status, 0);
    assert_eq!(scratch.read(".env"), "API_KEY=Zk3Wb8Nc5Lm9Rt4X\n");
}

#[test]
fn a_generated_value_is_not_shown() {
    let scratch = project();
    let ran = scratch.readignore(&["set", ".env.test", "SESSION_SECRET", "--generate"]);
    let text = scratch.read(".env.test");
    let value = text.trim_end().strip_prefix("SESSION_SECRET=").unwrap();
    assert!(value.len() == 64 && !format!("{ran:?}").contains(value));
}

#[test]
fn the_policy_and_the_guards_own_files_hold() {
    let scratch = project();
    scratch.write(".claude/settings.json", "{}");
    for (file, key) in
        [("plans.json", "a"), ("locked.json", "a"), (".claude/settings.json", "disableAllHooks")]
    {
        assert_eq!(scratch.readignore(&["set", file, key, "true"]).status, 1, "{file}");
        assert_eq!(scratch.read(file), "{}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn modes_and_links_are_kept_and_parallel_changes_all_arrive() {
    let scratch = project();
    scratch.prepare(
        "chmod 640 .env; ln -s .env .env.local
        for n in 1 2 3 4 5 6; do readignore set .env.local N$n $n & done; wait
        set -e; test -L .env.local; test $(stat -c %a .env) = 640; test $(grep -c ^N .env) = 6
        ln .env .env.hard; readignore set .env PORT 1; cmp .env .env.hard",
    );
}

#[cfg(target_os = "linux")]
#[test]
fn the_user_replaces_a_secret_unseen() {
    let scratch = project();
    let ran = scratch.bash(
        "{ until grep -qs Value screen; do sleep 0.05; done; sleep 0.5; echo Qv7New2Key9; } |
        script -qefc 'readignore set .env API_KEY --prompt' screen",
    );
    assert!(ran.status == 0 && !ran.stdout.contains("Qv7"), "{ran:?}");
    assert_eq!(scratch.read(".env"), "API_KEY=Qv7New2Key9\nPORT=3000\n");
}
