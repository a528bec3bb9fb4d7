//! `setup` and `doctor` look at what files hold.

use readignore::host::Places;
use readignore::policy::{Policy, Section};

use crate::support::Scratch;
use crate::{assert_has, assert_lacks, snapshot};

const PASSWORD: &str = "Marmalade4827";

fn stripe_key() -> String {
    ["sk", "live", "4qX8mZ2vN7bK5tR9wP3yL6dF1hJ0cG8s"].join("_")
}

fn private_key() -> String {
    let body = "MC4CAQAwBQYDK2VwBCIEIJ1hsZ3v9VpguoRK9JLsLMREScVpezJpGXA7rAMcrn9g";
    format!("-----BEGIN {0}-----\n{body}\n-----END {0}-----\n", ["PRIVATE", "KEY"].join(" "))
}

/// A repository, and a home folder with Claude Code in it.
fn repository(committed: &[(&str, &str)], ignored: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::with(&[committed, &[("../.claude.json", "{}"), ("a", "")]].concat());
    scratch.prepare(
        "git init -q && git add -A && git commit -qm start && echo '*' >.git/info/exclude",
    );
    ignored.iter().for_each(|(name, text)| scratch.write(name, text));
    scratch
}

#[track_caller]
pub fn assert_sections(scratch: &Scratch, expected: &[(&str, Option<Section>)]) {
    let policy = Policy::open(&scratch.root, &Places::under_home(&scratch.home)).unwrap();
    for &(name, section) in expected {
        let found = policy.protection(name.as_ref(), false).unwrap().masked_as();
        assert_eq!(found, section, "{name} under\n{}", scratch.read(".readignore"));
    }
}

#[test]
fn each_file_that_holds_a_secret_goes_under_the_section_that_fits() {
    let settings = format!("replicas: 2\ndatabase:\n  password: {PASSWORD}\n");
    let scratch = repository(
        &[("app.properties", "db.password=\n")],
        &[
            ("ops/blue.yaml", &settings),
            ("ops/odd #1 [x]{a,b}.yaml ", &settings),
            ("compose.override.yml", &settings),
            ("node_modules/x/config.yaml", &settings),
            ("ops/plain.yaml", "replicas: 2\n"),
            ("deploy/signing", &private_key()),
            ("db_password.txt", PASSWORD),
            ("notes.md", &format!("The key is {}.\n", stripe_key())),
            ("../.config/shop/credentials.yml", &settings),
            ("../.local/share/shop/auth.yml", &settings),
            ("../.editor/extensions/shop/config.yml", &settings),
            ("../.m2/own.toml", &format!("password = '{PASSWORD}'\n")),
        ],
    );
    scratch.write("app.properties", format!("db.password={PASSWORD}\n"));
    let said = scratch.ok("setup --yes");
    assert_has(&said, "[use], for their secrets: db_password.txt, ops/blue.yaml");
    assert_has(&said, "✓ Protection is in force");
    assert_sections(
        &scratch,
        &[
            ("ops/blue.yaml", Some(Section::Use)),
            ("db_password.txt", Some(Section::Use)),
            ("deploy/signing", Some(Section::Read)),
            ("compose.override.yml", Some(Section::Mask)),
            ("notes.md", Some(Section::Mask)),
            ("app.properties", Some(Section::Mask)),
            ("ops/plain.yaml", None),
            ("node_modules/x/config.yaml", None),
            ("../.config/shop/credentials.yml", Some(Section::Use)),
            ("../.local/share/shop/auth.yml", Some(Section::Use)),
            ("../.editor/extensions/shop/config.yml", None),
            ("../.m2/own.toml", Some(Section::Mask)),
        ],
    );
    assert_has(&scratch.ok("ls"), "odd #1 [x]{a,b}.yaml");
    assert_has(&scratch.ok("setup --yes"), "Nothing to change");
    assert_lacks(&scratch.ok("check"), "warning");
    let written = snapshot(&scratch.home.join(".local/state")).into_values().collect::<String>();
    assert_lacks(&(said + &written + &scratch.read(".readignore")), PASSWORD);
}

#[test]
fn committed_settings_and_test_keys_stay_usable() {
    let key = private_key();
    let scratch = repository(
        &[
            (".env", "APP_ENV=dev\nAPP_SECRET=2ca64f8d83b9e89f5f19d672841d6bb8\n"),
            ("web/.env.development", "VITE_TITLE=Shop\n"),
            ("api/.env", "DB_PASSWORD=\n"),
            (".aws/ecs/task.json", r#"{"cpu": 256}"#),
            ("secrets/README.md", "Put keys here.\n"),
            ("secrets/plan.txt", "the plan\n"),
            ("tls/root.pem", "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n"),
            ("tls/server.key", &key),
            ("tests/tls/a.key", &key),
            ("tests/tls/b.key", &key),
            ("tests/tls/c.key", &key),
        ],
        &[(".env.local", "A=1\n"), (".aws/ecs/credentials", ""), ("secrets/k", "")],
    );
    scratch.write("api/.env", format!("DB_PASSWORD={PASSWORD}\n"));
    let said = scratch.ok("setup --yes");
    assert_sections(
        &scratch,
        &[
            (".env", Some(Section::Mask)),
            ("web/.env.development", Some(Section::Mask)),
            (".aws/ecs/task.json", Some(Section::Mask)),
            ("secrets/README.md", None),
            ("tls/root.pem", None),
            ("tests/tls/b.key", None),
            ("api/.env", Some(Section::Use)),
            (".env.local", Some(Section::Use)),
            (".aws/ecs/credentials", Some(Section::Use)),
            ("secrets/k", Some(Section::Read)),
            ("secrets/plan.txt", Some(Section::Read)),
            ("tls/server.key", Some(Section::Read)),
        ],
    );
    assert_has(&said, "`git rm --cached` these:\n    api/.env\n    tls/server.key\n\n");
    assert_has(&scratch.read(".readignore"), "!/tests/tls/*.key\n");
    assert_has(&scratch.ok("setup --yes"), "Nothing to change");
    assert_lacks(&scratch.ok("check"), "warning");
}

#[test]
fn doctor_names_each_open_secret_and_then_gives_no_tick() {
    let template = format!("STRIPE_KEY={}\nPORT=3000\n", stripe_key());
    let source = format!("const key = '{}';\n", stripe_key());
    let scratch = repository(&[(".env.example", &template), ("pay.js", &source)], &[]);
    scratch.ok("setup --yes");
    scratch.write("later.json", format!(r#"{{"password": "{PASSWORD}"}}"#));
    scratch.prepare("mkfifo .env");
    let report = scratch.ok("doctor");
    assert_has(&report, "later.json: password");
    assert_has(&report, ".env.example: STRIPE_KEY (Stripe live key)");
    assert_has(&report, ".env: warning: the mask lacks its values");
    assert_has(&report, "pay.js: Stripe live key");
    assert!(report.lines().last().unwrap().starts_with("! "), "{report}");
    assert_lacks(&report, PASSWORD);
    assert_lacks(&report, &stripe_key()[12..]);
}

#[test]
fn a_policy_of_the_users_own_only_gains_lines() {
    let secret = format!("DB_PASSWORD={PASSWORD}\n");
    let files = [(".env", &*secret), ("open.env", &secret), ("mine.json", "{}")];
    let scratch = repository(&[(".env.test", "A=1\n")], &files);
    let own = ".env.t*\r\n*.json\r\n!open.env";
    scratch.write(".readignore", own);
    scratch.ok("setup --yes");
    let added = "\r\n\r\n# From `readignore setup`, by what these files hold.\r\n\
                 [use, delete]\r\n/.env\r\n";
    assert_eq!(scratch.read(".readignore"), format!("{own}{added}"));

    scratch.write(".readignore", "");
    scratch.ok("setup --yes");
    assert_eq!(scratch.read(".readignore"), "");

    scratch.prepare("echo true >../.bashrc && ln -sf ../.bashrc .readignore");
    assert_has(&scratch.ok("setup --yes"), "is a link out of the project");
    assert_eq!(scratch.read("../.bashrc"), "true\n");
}
