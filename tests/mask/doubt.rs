//! In a `[read]` or `[use]` file doubt means secret, and a `[mask]` file is judged by names and
//! shapes.

use std::path::Path;

use readignore::secrets::{JudgedFile, Judging, Secrecy, judge_value};

use crate::support::Scratch;
use crate::{TOKEN, assert_all, mask_of, masked, pem, protecting};

const PASSWORD: &str = "Juniper4821";

#[test]
fn a_value_that_is_no_plain_setting_is_masked() {
    let lines = [
        format!("SUPABASE_SERVICE_ROLE={TOKEN}"),
        "TELEGRAM_API_HASH=9f86d081884c7d659a2feaa0c55ad015".to_owned(),
        format!("PUB_SUB_TOKEN={TOKEN}"),
        format!("PUBLIC_API_TOKEN={TOKEN}"),
        format!("MAX_MIND_LICENSE_KEY={TOKEN}"),
        format!("INSTAGRAM_SESSION_ID={TOKEN}"),
        format!("SMTP_LOGIN={TOKEN}"),
        format!("ADMINPASS={PASSWORD}"),
        format!("LDAP_BINDPW={PASSWORD}"),
        format!("DB_ROOT={PASSWORD}"),
        format!("BACKOFFICE={PASSWORD}"),
        format!("DB_PASSWORD=/Xq7-{PASSWORD}"),
        format!("DB_PASSWORD=ssh-{PASSWORD}"),
        "BACKOFFICE=Summer24!".to_owned(),
        "BACKOFFICE=Juniper-4821".to_owned(),
        "BACKOFFICE=x9;Kq!27,zz".to_owned(),
        "BASIC_AUTH=swordfish".to_owned(),
        "ACCESS_CODE=482913".to_owned(),
        "LICENSE=K7QM-2XRD-9WPL-4TZB".to_owned(),
        "BACKOFFICE=Walrus(1234)x".to_owned(),
        format!("WEBHOOK_PATH=/hook/{TOKEN}"),
        "GMAIL=xkqp wzjd mvfh tbcg".to_owned(),
        "WALLET=legal winner thank year wave sausage worth useful legal winner thank yellow"
            .to_owned(),
    ];
    assert_all(lines, |line| {
        let (name, value) = line.split_once('=').unwrap();
        let output = masked(&mask_of(&protecting(".env", line)), &format!("got {value} here"));
        output == format!("got [readignore:masked {name} in .env] here")
    });
}

#[test]
fn plain_settings_stay() {
    let lines = [
        "THEME=midnight",
        "CHARSET=utf8mb4",
        "ALGORITHM=argon2id",
        "BRAND=#ff8800",
        "LOCALE=en_US.UTF-8",
        "ZONE=America/New_York",
        "CRON=*/5 * * * *",
        "PATTERN=^[a-z]+$",
        "GREETING=Welcome, traveller!",
        "CITY=Zürich",
        "CITY=Zu\u{308}rich",
        "DATES=%Y-%m-%d",
        "PASSWORD_RESET_ROUTE=/reset",
        "ENGINE=django.db.backends.postgresql",
        "FEATURES=search,billing,beta2",
        "MEMORY=512Mi",
        "SUBNET=subnet-0a1b2c3d4e5f67890",
        "MAILER=Shop <hello@shop.test>",
        "RUST_LOG=info,sqlx=warn",
        "CALLBACK=/api/auth/callback",
        "GIT_COMMIT_HASH=9f3c7a1be0d54c28a6f1b7e93d02c4851d2e6f70",
        "DB_USER=Shop2024",
        "GIT_ASKPASS=helper",
    ];
    assert_all(lines, |line| {
        let (name, value) = line.split_once('=').unwrap();
        judge_value(name, value, Judging::DoubtIsSecret) == Secrecy::Setting
            && mask_of(&protecting(".env", line)).apply(line).is_none()
    });
}

#[test]
fn a_default_stays_and_a_common_word_is_masked_only_as_a_password() {
    let mask = mask_of(&protecting(
        ".env",
        "A_SECRET=changethis\nB_SECRET=!ChangeMe!\nDB_PASSWORD=master\n",
    ));
    assert_eq!(mask.apply("if key in ('changethis', '!ChangeMe!'): checkout('master')"), None);
    assert_eq!(
        masked(&mask, "pg://u:master@h"),
        "pg://u:[readignore:masked DB_PASSWORD in .env]@h"
    );
    assert_eq!(mask.known_in("password: master"), []);
}

#[test]
fn how_much_of_a_value_is_secret() {
    let judge = |name, value: &str| judge_value(name, value, Judging::DoubtIsSecret);
    let part =
        |start: usize| Secrecy::Parts(std::iter::once(start..start + PASSWORD.len()).collect());
    assert_eq!(judge("URL", &format!("pg://app:{PASSWORD}@db/app")), part(9));
    assert_eq!(judge("DB_DSN", &format!("app:{PASSWORD}@tcp(db:3306)/app")), part(4));
    assert_eq!(judge("DB", &format!("Host=db;Password={PASSWORD}")), part(17));
    assert_eq!(judge("DB", "Host=db;Pwd=Juniper 482;Uid=sa"), part(12));
    assert_eq!(judge("PIN", "123"), Secrecy::Whole);
    assert_eq!(judge("TLS", &pem("PRIVATE KEY", 1).0.replace('\n', "\\n")), Secrecy::Whole);
    assert_eq!(judge("API_KEY", "your-key-here"), Secrecy::Placeholder);
    assert_eq!(judge("API_KEY", ""), Secrecy::Setting);
    assert_eq!(judge("USE_TOKEN", "false"), Secrecy::Setting);
}

#[test]
fn a_mask_file_is_judged_by_names_and_shapes() {
    let other = "7NcK2wYs9HdF4gJpq8Zt3LmX";
    for (name, text) in [
        (".envrc", "use flake\nexport DB_PASSWORD=§\nexport BUILD=Summer24\n"),
        (".bashrc", "[ -f ~/.x ] && . ~/.x\nif true; then\n  export STORE_PASSPHRASE='§'\nfi\n"),
        (".zshrc", "alias l=ls\nexport A_TOKEN=$(pass show Summer24)\n# export B_TOKEN=§\n"),
        ("config.fish", "fish_add_path ~/bin\nset -gx DB_PASSWORD §\n"),
        (".gitconfig", "[user]\n\tsigningkey = ¶\n[github]\n\ttoken = §\n"),
        ("mcp.json", r#"{"db": {"machine": "¶", "cache": "¶", "env": {"DB_PASSWORD": "§"}}}"#),
        ("mcp.json", r#"{"db": {"args": ["Summer24", "--api-key", "§"]}}"#),
        ("mcp.json", r#"{"db": {"args": ["postgres://app:§@db/app"]}}"#),
        ("mcp.json", r#"{"db": {"headers": {"Authorization": "Bearer §"}}}"#),
        ("database.yml", "dev:\n  password: <%= ENV['Summer24'] %>\nprod:\n  password: §\n"),
        ("settings.py", "PASSWORD_HASHERS = ['app.hashers.Argon2']\nDB_PASSWORD = '§'\n"),
        ("tool.json", r#"{"read": {"*.key": "deny", "secret": "allow"}, "password": "§"}"#),
        ("web.config", r#"<add key="SmtpPassword" value="§" />"#),
        ("wifi.h", "#define WIFI_NAME \"Summer24\"\n#define WIFI_PASSWORD \"§\"\n"),
        ("profile.ps1", "$env:MODE = \"Summer24\"\n$env:DB_PASSWORD = \"§\"\n"),
        ("redis.conf", "dbfilename Summer24\nrequirepass §\n"),
        ("odbc.env", "CONNECTION='Driver={x};Pwd={§};'\n"),
        ("prod.tfvars", "label = \"Summer24\"\ndb = {\n  password = \"§\"\n}\n"),
    ] {
        let text = text.replace('§', PASSWORD).replace('¶', other);
        let project =
            Scratch::with(&[(".readignore", &format!("[mask]\n{name}\n")), (name, &text)]);
        let mask = mask_of(&project);
        assert!(mask.apply(&format!("got {PASSWORD}")).is_some(), "{text}");
        assert_eq!(masked(&mask, &text).matches("[readignore:").count(), 1, "{text}");
        let judged = JudgedFile::new(Path::new(name), &text, Judging::NamesAndShapes);
        assert!(judged.secrets().iter().any(|secret| secret.is_certain), "{text}");
    }
}

#[test]
fn a_token_under_its_host_is_a_secret_in_a_file_of_credentials() {
    let text = r#"{"github-oauth": {"github.com": "7NcK2wYs9HdF4gJpq8Zt3LmX"}}"#;
    let count =
        |name| JudgedFile::new(Path::new(name), text, Judging::NamesAndShapes).secrets().len();
    assert_eq!((count("auth.json"), count("mirrors.json")), (1, 0));
}

#[test]
fn settings_that_are_written_as_code() {
    for (name, text) in [
        ("settings.py", "import os\nDEBUG = True\nLEGACY = '§'\n"),
        ("settings.py", "KEY = os.environ.get('SECRET_KEY', '§')\n"),
        ("settings.py", "if DEBUG:\n    EMAIL_HOST_PASSWORD = \"§\"\n"),
        ("settings.py", "DATABASES = {\n    'default': dict(USER='reporter', PASSWORD=r'§'),\n}\n"),
        ("config.php", "<?php\n// it's ours\n$config['db']['pass'] = '§';\n"),
        (
            "config.php",
            "<?php return ['db' => array('user' => 'reporter', 'login' => ['pw' => \"§\"])];",
        ),
        ("prod.tfvars", "users = [{ name = \"reporter\", initial = \"§\" }]\n"),
        ("prod.tfvars", "password = <<-END\n  §\n  END\n"),
    ] {
        let mask = mask_of(&protecting(name, text.replace('§', PASSWORD)));
        assert!(mask.apply(PASSWORD).is_some(), "{text}");
        assert_eq!(mask.apply("reporter SECRET_KEY True"), None, "{text}");
    }
}
