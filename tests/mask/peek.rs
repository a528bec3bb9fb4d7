//! `readignore peek`.

use crate::support::Scratch;
use crate::{TOKEN, pem, protecting, random_token};

fn peek(name: &str, contents: impl AsRef<[u8]>, flags: &[&str]) -> String {
    let ran = protecting(name, contents).readignore(&[&["peek", name], flags].concat());
    assert_eq!((ran.status, ran.stderr.as_str()), (0, ""));
    ran.stdout
}

#[test]
fn dotenv() {
    let text = "# a note\nexport API_KEY=hunter2 # another\nPORT=3000\nDEBUG=true\n\
         S3_URL=https://a.example\nEMPTY=\n";
    let expected = "\
.env: dotenv, 6 lines; values are not shown
API_KEY  set    string
PORT     set    number
DEBUG    set    boolean
S3_URL   set    url
EMPTY    empty
";
    assert_eq!(peek(".env", text, &[]), expected);
}

#[test]
fn nested_formats_agree() {
    let expected = serde_json::json!([
        {"name": "db.password", "type": "string", "set": true},
        {"name": "peers[].port", "type": "number", "set": true},
    ]);
    for (name, text) in [
        ("a.json", r#"{"db": {"password": "x"}, "peers": [{"port": 1}, {"port": 2}]}"#),
        ("a.yml", "db:\n  password: x\npeers:\n- port: 1\n- port: 2\n"),
        ("a.toml", "[db]\npassword = 'x'\n[[peers]]\nport = 1\n[[peers]]\nport = 2\n"),
    ] {
        let report: serde_json::Value =
            serde_json::from_str(&peek(name, text, &["--json"])).unwrap();
        assert_eq!(report["keys"], expected, "{name}");
    }
}

#[test]
fn usual_names_are_shown() {
    let names = [
        "AWS_SECRET_ACCESS_KEY",
        "PGPASSWORD",
        "OAUTH2_CLIENT_ID",
        "AUTH0_DOMAIN",
        "DB2_HOST",
        "SERVER1_URL",
        "API_KEY_2",
        "SMTP_HOST",
        "NEXTAUTH_URL",
        "POSTGRESQL_URL",
        "RABBITMQ_URL",
        "MSSQL_SA_PASSWORD",
        "SENDGRID_API_KEY",
        "TZ",
        "clientSecret",
        "spring.datasource.url",
        "ConnectionStrings__Default",
        "client_x509_cert_url",
        "s3Bucket",
        "PYTHONUNBUFFERED",
        "HTTPS_PROXY",
        "LANGSMITH_TRACING",
        "GRAPHQL_URL",
        "BCRYPT_ROUNDS",
        "sslmode",
        "dbName",
        "mcpServers",
        "githubRepos",
        "awsAuthRefresh",
        "npmRegistryServer",
        "context7",
    ];
    let shown = peek(".env", names.map(|name| format!("{name}=1\n")).concat(), &[]);
    assert_eq!(names.iter().filter(|name| !shown.contains(**name)).collect::<Vec<_>>(), [&""; 0]);
}

#[test]
fn no_value_is_shown_whatever_the_file() {
    let (key, lines) = pem("PRIVATE KEY", 8);
    for (name, text, secret) in [
        (".env", "A=\"one\nswordfish=two\n".to_owned(), "swordfish"),
        (".env", "A=\"one\nswordfish=two\"\n".to_owned(), "swordfish"),
        (".env", "A=\"one\nB=\"two\nswordfish=three\"\n".to_owned(), "swordfish"),
        (".env", "A=one\nswordfish\n".to_owned(), "swordfish"),
        (".env", "A=one\nswordfish==\n".to_owned(), "swordfish"),
        (".env", "A=one\\\nswordfish=two\n".to_owned(), "swordfish"),
        (".env", "# swordfish=1\n".to_owned(), "swordfish"),
        (".env", format!("{TOKEN}=1\n"), TOKEN),
        (".env", format!("TLS={}", key.replace(&lines[4], "AbcdEfgh=")), "AbcdEfgh"),
        ("password.txt", "swordfish=1\n".to_owned(), "swordfish"),
        ("password.txt", "sword_fish=1\n".to_owned(), "sword_fish"),
        ("seed", "JBSWYDPEHPKPXP==\n".to_owned(), "JBSW"),
        ("users", "ada:swordfish\nswordfish:ada\n".to_owned(), "swordfish"),
        ("a.json", "{\"a\": \"swordfish".to_owned(), "swordfish"),
        ("a.json", "{\"a\": \"x\"swordfish\": 1}".to_owned(), "swordfish"),
        ("a.json", "\"swordfish\"".to_owned(), "swordfish"),
        ("a.json", "{\"hunter2\": \"ada\"}".to_owned(), "hunter2"),
        ("a.json", "{\"ada@example.com\": 1}".to_owned(), "ada"),
        ("a.json", "{\"tokens\": {\"correct-horse\": \"ada\"}}".to_owned(), "horse"),
        ("a.json", "{\"password\": \"swordfish\", \"swordfish\": 1}".to_owned(), "swordfish"),
        (
            "a.json",
            "{\"0b9c4f1e-7d2a-4c58-9e36-f1a8b7c2d4e5\": 1, \"4111111111111111\": 2}".to_owned(),
            "4",
        ),
        ("a.yml", "password: {swordfish}\n".to_owned(), "swordfish"),
        ("a.yml", "password: swordfish: x\n".to_owned(), "swordfish"),
        ("a.yml", "password: *swordfish\n".to_owned(), "swordfish"),
        ("a.toml", "password = swordfish\n".to_owned(), "swordfish"),
        ("a.ini", "[a]\npassword = one\n  swordfish = two\n".to_owned(), "swordfish"),
        ("a.ini", format!("[{TOKEN}]\na = 1\n"), TOKEN),
        ("a.csv", "ada,swordfish\nbob,other\n".to_owned(), "swordfish"),
        (".netrc", "machine a login swordfish password swordfish".to_owned(), "swordfish"),
        ("a.pem", key.replace("PRIVATE KEY", "SWORDFISH"), "SWORDFISH"),
        ("a.pem", key.clone(), &lines[0][..8]),
    ] {
        let shown = peek(name, &text, &[]) + &peek(name, &text, &["--json"]);
        assert!(!shown.contains(secret), "{name} {text:?}: {shown}");
    }
}

#[test]
fn generated_keys_are_hidden() {
    let mut random = fastrand::Rng::with_seed(9);
    let tokens: Vec<String> =
        (0..5000).map(|index| random_token(&mut random, 10 + index % 30)).collect();
    let shown =
        peek(".env", tokens.iter().map(|token| format!("{token}=1\n")).collect::<String>(), &[]);
    assert_eq!(shown.lines().skip(1).collect::<Vec<_>>(), ["<hidden>  set    number"]);
}

#[test]
fn a_broken_file_names_the_line() {
    assert!(
        peek("a.json", "{\n\"a\": 1,\n\"b\" 2}", &[]).contains("line 3: the syntax is not valid")
    );
    assert!(peek(".env", "A=1\nB=\"two\n", &[]).contains("line 2: a quote is not closed"));
    assert!(peek("a.md", "Notes\n\nSee: more\n", &[]).contains("no keys to list"));
    assert!(peek("a.bin", [0, 1, 2, 255], &[]).contains("binary"));
    assert_eq!(protecting(".env", "").readignore(&["peek", "missing"]).status, 1);
}

fn usable(files: &[(&str, &str)]) -> Scratch {
    let project = Scratch::with(files);
    project.write(".readignore", format!("[use]\n{}\n", files[0].0));
    project
}

#[test]
fn a_use_file_shows_its_settings_its_issuers_and_what_it_lacks() {
    let text = format!(
        "PORT=3000\nSTRIPE_KEY=sk_{}_{TOKEN}\nDB=pg://app:Juniper4821@db/app\nPIN=123\n\
         MAIL_KEY=your-key-here\nNOTE=\"sign in with Juniper4821\"\nTITLE=\"a \x1b[2J b\"\nDSN=\n",
        "test"
    );
    let project = usable(&[(".env", &text), (".env.example", "PORT=1\nREDIS_URL=\nWORKERS=2\n")]);
    let expected = "\
.env: dotenv, 8 lines; secrets are not shown
PORT        setting  3000
STRIPE_KEY  secret   Stripe test key
DB          secret   pg://app:<hidden>@db/app
PIN         secret   number
MAIL_KEY    placeholder
NOTE        secret   sign in with <hidden>
TITLE       setting  a \\u{1b}[2J b
DSN         empty
missing, but in .env.example: REDIS_URL, WORKERS
";
    assert_eq!(project.readignore(&["peek", ".env"]).stdout, expected);
    let report: serde_json::Value =
        serde_json::from_str(&project.readignore(&["peek", ".env", "--json"]).stdout).unwrap();
    assert_eq!(report["keys"][0]["value"], "3000");
    assert_eq!(report["keys"][1]["issuer"]["mode"], "test");
    assert_eq!(report["missing"]["keys"][0], "REDIS_URL");
}

#[test]
fn settings_that_are_written_as_code() {
    for (name, text) in [
        (
            "prod.tfvars",
            "# it's ours\nport = 80\ndb = {\n  password = \"Juniper4821\" // old\n}\nhosts = \
             [\"a\"]\nmode = f(1)\n",
        ),
        (
            "local.py",
            "import os\nport = 80\ndef f():\n    inner = 1\ndb = {\n    'password': \
             'Juniper4821',\n}\nhosts = ('a',)\nmode = os.getenv('MODE', 'b')\n",
        ),
        (
            "wp-config.php",
            "<?php\n/* it's ours */\ndefine( 'port', 80 );\n$db['password'] = 'Juniper4821';\nif \
             (!x()) { y(); }\nconst hosts = array('a');\n$mode = __DIR__ . '/b';\n",
        ),
    ] {
        let shown = usable(&[(name, text)]).readignore(&["peek", name]).stdout;
        let expected = [
            "port         setting  80",
            "db.password  secret   string",
            "hosts[]      setting  a",
            "mode         set      expression",
        ];
        assert_eq!(shown.lines().skip(1).collect::<Vec<_>>(), expected, "{name}");
    }
}

#[test]
fn a_use_file_shows_no_secret_whatever_its_form() {
    for (name, text) in [
        (".env", "PASS=swordfish\nNOTE=try swordfish\n"),
        (".env", "PASS=swordfish\nURL=https://shop.test/${PASS}\n"),
        (".env", "DB=Host=db;Password=swordfish\n"),
        (".env", "DB=app:swordfish@db.shop.test/app\n"),
        (".env", "A=\"one\nswordfish\"\n"),
        (".env", "BLOB={\"password\": \"swordfish\"}\n"),
        (".env", "ARGS=--user ada --password swordfish\n"),
        (".env", "DB=pg://app:sw0@db/app\n"),
        ("a.json", "{\"passwords\": {\"ada\": \"sword\"}}"),
        ("a.json", "{\"ada@shop.test\": \"swordfish\"}"),
        ("a.yml", "- name: DB_PASSWORD\n  value: swordfish\n"),
        ("a.py", "PASSWORD = 'sword' + 'fish'\n"),
        (".netrc", "machine a login ada password swordfish"),
        (".pgpass", "db:5432:app:ada:swordfish"),
        ("word", "sword"),
    ] {
        let shown = usable(&[(name, text)]).readignore(&["peek", name]).stdout;
        assert!(
            shown.contains("secrets are not shown")
                && !shown.contains("sw0")
                && !shown.replace("assword", "").contains("sword"),
            "{text}: {shown}"
        );
    }
}

#[cfg(unix)]
#[test]
fn a_link_to_a_read_file_shows_no_setting_and_a_pipe_is_not_opened() {
    let project = Scratch::with(&[
        (".readignore", "[use]\n.env\n[read]\nreal.env\n"),
        ("real.env", "PORT=3000\n"),
    ]);
    project.prepare("ln -s real.env .env; mkfifo piped.env");
    assert!(project.readignore(&["peek", ".env"]).stdout.ends_with("PORT  set    number\n"));
    assert!(project.readignore(&["peek", "piped.env"]).stderr.contains("named pipe"));
}
