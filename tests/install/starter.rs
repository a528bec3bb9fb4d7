//! The policies that `init` and a first `--global` install write.

use readignore::host::Places;
use readignore::inventory::Inventory;
use readignore::policy::{Operation, Policy, Verdict};

use crate::support::Scratch;
use crate::{assert_has, assert_lacks};

#[track_caller]
fn assert_verdicts(scratch: &Scratch, operation: Operation, forbidden: &str, allowed: &str) {
    let policy = Policy::open(&scratch.root, &Places::under_home(&scratch.home)).unwrap();
    let is_forbidden = |path| {
        matches!(
            Inventory::new(&policy).judge(&scratch.root.join(path), operation).unwrap(),
            Verdict::Forbidden(_)
        )
    };
    forbidden.split_whitespace().for_each(|path| assert!(is_forbidden(path), "{path} is open"));
    allowed.split_whitespace().for_each(|path| assert!(!is_forbidden(path), "{path} is closed"));
}

#[test]
fn the_template_keeps_secrets_and_breaks_no_build() {
    let scratch = Scratch::with(&[(".git/HEAD", "")]);
    scratch.ok("init");
    assert_lacks(&scratch.ok("check"), "warning");
    let secrets = "
        .env api/.env .env.local .env.prod tls/server.key key.pem privkey.pem cert-key.pem
        deploy/id_rsa id_ed25519 a.p12 release.keystore secrets/db.txt credentials.json
        service-account-1.json .aws/credentials .netrc terraform.tfstate fixtures/.env .env~
        #.env# .env_backup .env-old .env2 config/master.key config/credentials/production.key
        prod.auto.tfvars wp-config.php";
    let needed = "
        .env.example .env.sample .env.local.template .envrc src/env.ts id_rsa.pub public.pem
        tls/cert.pem jwt_public.pem .npmrc package-lock.json android/app/debug.keystore
        internal/secrets/store.go .venv/lib/python3.12/site-packages/certifi/cacert.pem
        venv/lib/python3.12/site-packages/grpc/roots.pem
        .venv/lib/python3.12/site-packages/botocore/data/credentials.json
        node_modules/spdy/test/server.key vendor/x/test.pem pkg/testdata/server.key
        target/debug/build/x/out/root.pem";
    assert_verdicts(&scratch, Operation::Read, secrets, needed);
    assert_verdicts(&scratch, Operation::Write, ".env", "package-lock.json Cargo.lock");
    assert_verdicts(
        &scratch,
        Operation::Delete,
        ".env .env.prod tls/server.key secrets/a .git .git/HEAD",
        "src dist dist/.env api/bin/Debug/local.settings.json scratch/.git/HEAD",
    );
}

#[test]
fn a_python_environment_or_a_package_with_a_secrets_name_stays_usable() {
    let scratch = Scratch::with(&[(".env/pyvenv.cfg", ""), ("secrets/store.go", "")]);
    scratch.ok("init");
    assert_verdicts(&scratch, Operation::Read, "api/.env", ".env/bin/python secrets/store.go");
}

#[test]
fn other_tools_files_are_included_and_lose_no_rule() {
    let scratch = Scratch::with(&[
        (".cursorignore", "dist/\nfixtures/people.csv\n!.env\n"),
        (".aiignore", "notes\n"),
    ]);
    assert_has(&scratch.ok("init"), "includes .aiignore, .cursorignore");
    assert_verdicts(&scratch, Operation::Read, "fixtures/people.csv notes .env", "dist/a.js");
}

#[test]
fn init_replaces_a_policy_only_by_force() {
    let scratch = Scratch::with(&[(".readignore", "mine\n")]);
    scratch.expect(1, "init");
    assert_eq!(scratch.read(".readignore"), "mine\n");
    scratch.write(".readignore", b"\xff\xfex\0");
    scratch.ok("init --force");
    assert_has(&scratch.read(".readignore"), "[delete]");
}

#[test]
fn the_first_global_install_protects_home_secrets_and_later_ones_keep_the_users_edits() {
    let scratch = Scratch::new();
    assert_has(&scratch.ok("install claude-code --global --dry-run"), "~/.aws/credentials");
    scratch.ok("install pi --global");
    assert_lacks(&scratch.ok("check"), "warning");
    let secrets = "
        ../.ssh/id_ed25519 ../.ssh/github ../.aws/credentials ../.netrc ../.codex/auth.json
        ../.cline/data/settings/providers.json
        ../.config/gcloud/application_default_credentials.json";
    let open = "
        ../.ssh/id_ed25519.pub ../.ssh/known_hosts ../.ssh/config ../.aws/config ../.gitconfig";
    assert_verdicts(&scratch, Operation::Read, secrets, open);
    scratch.write("../.config/readignore/policy", "mine\n");
    scratch.ok("install codex --global");
    assert_eq!(scratch.read("../.config/readignore/policy"), "mine\n");
}
