//! Which values of a file are secrets, and which are ordinary.

use crate::{TOKEN, mask_of, masked, pem, protecting, random_token};

/// Each secret is masked on its own and when the file is printed, and no ordinary value is.
#[track_caller]
fn check(name: &str, text: &str, secrets: &[&str], ordinary: &[&str]) {
    let mask = mask_of(&protecting(name, text));
    let printed = masked(&mask, text);
    let missed = |secret: &&&str| {
        printed.contains(**secret) || masked(&mask, &format!("got {secret}.")).contains(**secret)
    };
    let missed: Vec<_> = secrets.iter().filter(missed).collect();
    let altered: Vec<_> = ordinary
        .iter()
        .filter(|value| mask.apply(&format!("got {value} here")).is_some())
        .collect();
    assert!(
        missed.is_empty() && altered.is_empty(),
        "{name}: missed {missed:?}, altered {altered:?}"
    );
}

/// Checks `NAME=value` lines.
#[track_caller]
fn check_variables(lines: &[&str], are_secret: bool) {
    let wrong = |line: &&&str| {
        let mask = mask_of(&protecting(".env", line));
        mask.apply(&format!("got {} here", line.split_once('=').unwrap().1)).is_some() != are_secret
    };
    assert_eq!(lines.iter().filter(wrong).collect::<Vec<_>>(), [&""; 0]);
}

#[test]
fn secret_variables() {
    let lines = [
        "DB_PASSWORD=hunter2",
        "DB_PASSWORD=swordfish",
        "DB_PASS=s3cr3t",
        "PGPASSWORD=x7Q!",
        "MYSQL_PWD=Tr0ub4dor&3",
        "MYSQL_ROOT_PASSWORD=letmein.now",
        "PASSWORD_ADMIN=swordfish",
        "ADMIN_PIN=739204",
        "SMTP_PASSWORD=abcd efgh ijkl mnop",
        "DB_PASSWORD=pässwörd-ü",
        "DB_PASSWORD=ab#cd$ef",
        "DB_PASSWORD=[x9!kq]",
        "JWT_SECRET=my-super-secret",
        "SECRET_KEY_BASE=correct-horse-battery",
        "API_KEY=abc123",
        "SEED_PHRASE=legal winner thank year wave",
        "WEBHOOK_URL=https://ping.example.com/0b9c4f1e-7d2a-4c58-9e36-f1a8b7c2d4e5",
        "API_KEY_PROD=abcdefghijkl",
        "STRIPE_KEY=k3y-9f2a",
        "STRIPE_KEY=CANARY_STRIPE_VALUE",
        "MAPS_KEY=supersecretvalue",
        "STRIPE=sk_live_4eC39HqLyjWDarjtT1zd",
        "VITE_OPENAI=sk-proj-4eC39HqLyjWDarjtT1zd",
        "NEXT_PUBLIC_API_SECRET=4eC39HqLyjWD",
        "AWS_ACCESS_KEY_ID=AKIAQ7RZ3M5TXW2B6YJD",
        "AWS_SECRET_ACCESS_KEY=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",
        "VAULT_SECRET_ID=0b9c4f1e-7d2a-4c58-9e36-f1a8b7c2d4e5",
        "HEROKU=0b9c4f1e-7d2a-4c58-9e36-f1a8b7c2d4e5",
        "WEATHER=9f86d081884c7d659a2feaa0c55ad015",
        "GITHUB_TOKEN_CI=q8Zt3LmX0vRb",
        "TOKEN_FOR_BUILD=q8Zt3LmX0vRb7NcK2wYs",
        "TELEGRAM=110201543:AAHdqTcvCH1vGWJxfSeofSAs0K5PALDsaw",
        "APP_KEY=base64:2fl+Ktvkfl+Fuz4Qp/A75G2RTiWVA/ZoKZvp6fiiM10=",
        "ADMIN_PASSWORD_HASH=$2b$12$KIXQJz8mPq3vT7wLr5NcYe",
    ];
    check_variables(&lines, true);
}

#[test]
fn ordinary_variables() {
    let lines = [
        "PORT=3000",
        "DEBUG=true",
        "NODE_ENV=development",
        "DB_HOST=localhost",
        "DB_HOST=shop.c9akciq32xyz.us-east-1.rds.amazonaws.com",
        "REDIS=cache-7f3a9b2c1d.internal.example.com:6379",
        "DB_NAME=shop_production",
        "DB_USER=shop_admin",
        "DB_PASSWORD=postgres",
        "DB_PASSWORD=password",
        "DB_PASSWORD=shop",
        "API_KEY=change-me",
        "API_KEY=your-openai-key-here",
        "API_KEY=<token>",
        "API_KEY=xxxxxxxx",
        "API_KEY=${OTHER_KEY}",
        "USE_TOKEN=false",
        "PWD=/home/dev/shop",
        "PASSWORD_FILE=/run/secrets/db_password",
        "PASSWORD_MIN_LENGTH=12",
        "PASSWORD_HASHER=argon2",
        "PRIVATE_KEY=./certs/server.key",
        "GOOGLE_APPLICATION_CREDENTIALS=service-account.json",
        "TOKEN_URL=https://auth.example.com/oauth2/token",
        "TOKEN_TTL=86400",
        "MAX_TOKENS=128000",
        "MAX_TOKENS=131072",
        "JWT_ALGORITHM=HS256",
        "JWT_EXPIRES_IN=3600s",
        "SECRET_NAME=shop/prod/db",
        "SECRETS_BACKEND=vault",
        "CACHE_KEY=users",
        "KMS_KEY_ID=0b9c4f1e-7d2a-4c58-9e36-f1a8b7c2d4e5",
        "SORT_KEY=created_at",
        "SESSION_COOKIE=shop_session",
        "AUTH_MECHANISM=SCRAM-SHA-256",
        "AUTH0_DOMAIN=dev-x7k2m9qp.us.auth0.com",
        "AWS_REGION=us-east-1",
        "S3_BUCKET=shop-assets-8f3a9b2c1d",
        "LLM=claude-3-5-sonnet-20241022",
        "TARGET=x86_64-unknown-linux-gnu",
        "WORKER=OrderFulfillmentWorkerV2",
        "ADMINS=ada@example.com,bob@example.com",
        "GREETING=Welcome to the shop",
        "LICENSE=Apache-2.0",
        "SESSION_SECRET=keyboard cat",
        "TRIPLE=riscv64gc-unknown-linux-gnu",
        "FORMAT_AS={{commit.scope}}-({{x}})",
        "USES=actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1",
        "MATCH=(?P<pre_l>alpha|a|beta|b|rc)",
        "GIT_SHA=2fd4e1c67a2d28fced849ee1bb76e7391b93eb12",
        "AZURE_TENANT_ID=0b9c4f1e-7d2a-4c58-9e36-f1a8b7c2d4e5",
        "AUTHORITY=https://login.example.com/0b9c4f1e-7d2a-4c58-9e36-f1a8b7c2d4e5",
        "GITHUB_CLIENT_ID=Iv1.8a61f9b3a7aba766",
        "STRIPE_PUBLISHABLE_KEY=pk_live_4eC39HqLyjWDarjtT1zd",
        "STRIPE_PLAN=price_1MoBy5LkdIwHu7ixZhnattbh",
        "NEXT_PUBLIC_MAPS_KEY=q8Zt3LmX0vRb7NcK2wYs",
        "RECAPTCHA_SITE_KEY=6LeIxAcTAAAAAJcZVRqyHh71UMIEGNQ",
        "DATABASE_URL=postgres://localhost:5432/shop",
        "DATABASE_URL=postgres://postgres:postgres@db/shop",
    ];
    check_variables(&lines, false);
}

#[test]
fn the_secret_part_of_a_longer_value() {
    let text = format!(
        "DATABASE_URL=postgres://shop_rw:Wint3r%40Moon@db.example.com:5432/orders?sslmode=require
         CACHE=redis://:r3d1sPass@cache.example.com
         QUEUE=amqp://worker:a/b@c#9x@queue.example.com/jobs
         SENTRY=https://9f86d081884c7d659a2feaa0c55ad015@o1.ingest.example.io/42
         HOOK=https://hooks.example.com/services/T024BE7LD/B01ABCDEF/{TOKEN}
         FEED=https://api.example.com/v2/feed?format=atom&api_key=f33dK3y77
         MSSQL=Server=sql.example.com;Database=billing;User Id=reporter;Password=Summer24!;
         JDBC=jdbc:sqlserver://sql.example.com:1433;user=reporter;password=Autumn25x
         MYSQL=reporter:Spring26y@tcp(sql.example.com:3306)/billing
         HEADER=Bearer 7NcK2wYs9HdF4gJpq8Zt
         JAVA_OPTS=-Xmx512m -Ddb.password=j4vaPass
         ACCOUNT={{\"user\": \"reporter\", \"password\": \"js0nPass\"}}"
    );
    let secrets = [
        "Wint3r%40Moon",
        "Wint3r@Moon",
        "r3d1sPass",
        "a/b@c#9x",
        "9f86d081884c7d659a2feaa0c55ad015",
        TOKEN,
        "f33dK3y77",
        "Summer24!",
        "Autumn25x",
        "Spring26y",
        "7NcK2wYs9HdF4gJpq8Zt",
        "j4vaPass",
        "js0nPass",
    ];
    let ordinary = [
        "shop_rw",
        "db.example.com:5432/orders",
        "require",
        "reporter",
        "billing",
        "Bearer",
        "-Xmx512m",
    ];
    check(".env", &text, &secrets, &ordinary);
}

#[test]
fn dotenv_as_people_write_it() {
    let text = "export A_SECRET=alpha-7x1\nB_SECRET = \"bravo 7x2\" # note\n  \
         C_SECRET='char\"lie7x3'\n\
                D_SECRET=\"delta\\\"7x4\"\nE_SECRET=\"echo-7x5-first\necho-7x5-second\"\n\
                     F_SECRET=fox-7x6 # note\n\
                # G_SECRET=golf-7x7\nH_SECRET=\"hotel-7x8\nPORT=3000\nI_SECRET: india-7x9";
    let secrets = [
        "alpha-7x1",
        "bravo 7x2",
        "char\"lie7x3",
        "delta\"7x4",
        "delta\\\"7x4",
        "echo-7x5-first",
        "echo-7x5-second",
        "fox-7x6",
        "golf-7x7",
        "hotel-7x8",
        "india-7x9",
    ];
    for text in [
        text.to_owned(),
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        format!("\u{feff}{text}"),
    ] {
        check(".env", &text, &secrets, &["note", "3000", "export"]);
    }
    let utf16: Vec<u8> =
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(mask_of(&protecting(".env", utf16)).apply("alpha-7x1").is_some());
}

#[test]
fn structured_formats() {
    let ordinary = ["db.example.com", "reporter", "5432", "104729384756019283746", "old one"];
    let json = r#"{"db": {"host": "db.example.com", "port": 5432, "user": "reporter", 
         "password": "hun\u0074er2"},
        "client_id": "104729384756019283746", "apiKeys": ["first-k3y", "second-k3y"]}"#;
    check("prod.json", json, &["hunter2", "first-k3y", "second-k3y"], &ordinary);
    check(
        "broken.json",
        &json.replace("],", "").replace("5432,", "5432"),
        &["hun\\u0074er2"],
        &ordinary,
    );
    let yaml = format!(
        "db: &db\n  host: db.example.com\n  password: 'it''s-me7'\ncopy: *db\n# old one: \
         {TOKEN}\n---\n\
         env:\n- name: DB_PASSWORD\n  value: swordfish\n- name: DB_USER\n  value: reporter\n\
         data:\n  token: czNjcjN0LXZhbHVl\n  file: |\n    PORT=5432\n    API_KEY=inner-k3y\n"
    );
    let secrets = [
        "it's-me7",
        "it''s-me7",
        TOKEN,
        "swordfish",
        "czNjcjN0LXZhbHVl",
        "s3cr3t-value",
        "inner-k3y",
    ];
    check("prod.yml", &yaml, &secrets, &ordinary);
    check("broken.yml", "host: {{ host }}\n\tpassword: swordfish\n", &["swordfish"], &ordinary);
    let toml = "[db]\nhost = 'db.example.com'\npassword = \"hunter2\"\n[[peer]]\nauth = { token \
         = 'p33r-t0k' }\n";
    check("prod.toml", toml, &["hunter2", "p33r-t0k"], &ordinary);
}

#[test]
fn line_formats() {
    let ordinary = ["db.example.com", "reporter", "5432", "eu-west-1", "billing", "get_token()"];
    for (name, text) in [
        ("credentials", "[default]\nregion = eu-west-1\naws_secret_access_key = hunter2\n"),
        ("my.cnf", "[client]\nuser=reporter\npassword=\"hunter2\" ; note\nskip-ssl\n"),
        ("app.properties", "db.host: db.example.com\ndb.password: hunter2\n"),
        (".npmrc", "//db.example.com/:_authToken=hunter2\n"),
        (".netrc", "machine db.example.com\n  login reporter\n  password hunter2\n"),
        (".pgpass", "db.example.com:5432:billing:reporter:hunter2\n"),
        (".git-credentials", "https://reporter:hunter2@db.example.com\n"),
        ("config.json", r#"{"auths": {"db.example.com": {"auth": "cmVwb3J0ZXI6aHVudGVyMg=="}}}"#),
        ("prod.tfvars", "region = \"eu-west-1\"\ndb_password = \"hunter2\"\n"),
        (
            "settings.xml",
            "<server>\n<username>reporter</username>\n<password>hunter2</password>\n</server>",
        ),
        ("web.config", "<app>\n<add key=\"DbPassword\" value=\"hunter2\" />\n</app>"),
        (
            "wp-config.php",
            "<?php\ndefine( 'DB_USER', 'reporter' );\ndefine( 'DB_PASSWORD', 'hunter2' );\n",
        ),
        ("settings.py", "token = get_token()\nDB = {'USER': 'reporter', 'PASSWORD': 'hunter2'}\n"),
        ("export.csv", "url,username,password\ndb.example.com,reporter,hunter2\n"),
        ("export.csv", "Logins\r\rurl;username;password\rdb.example.com;reporter;hunter2\r"),
        ("export.csv", "url,note,password\r\ndb.example.com,\"one\r\ntwo\",hunter2\r\n"),
        ("passwords.txt", "reporter\nhunter2\n"),
        ("notes.txt", "For billing, ask the reporter.\nThe password: hunter2 (until May)\n"),
        ("db_password", "hunter2\n"),
        ("db.txt", "hunter2"),
        ("backup", "hunter2\n"),
    ] {
        check(name, text, &["hunter2"], &ordinary);
    }
    check("username", "reporter\n", &[], &ordinary);
    check("VERSION", "1.12.3\n", &[], &["1.12.3"]);
    check("tokens.json", &format!("{{\"{TOKEN}\": \"reporter\"}}"), &[TOKEN], &ordinary);
}

#[test]
fn manifests_and_manuals_that_happen_to_be_protected() {
    let versions = ["~0.7.1", "1.2.1", "^9.0", "2.0.0-beta.1"];
    let manifest = concat!(
        r#"{"cookie": "~0.7.1", "pbkdf2-password": "1.2.1", "#,
        r#""jsonwebtoken": "^9.0", "secret": "2.0.0-beta.1"}"#,
    );
    check("package.json", manifest, &[], &versions);
    let manual = format!(
        "Signals\n\n:data:`~flask.current_app`\npassword = 'flask-example'\nOurs is\npassword: \
         `hunter2`\n{TOKEN}\n"
    );
    check(
        "signals.rst",
        &manual,
        &["hunter2", TOKEN],
        &[":data:`~flask.current_app`", "flask-example"],
    );
}

#[test]
fn private_keys_but_not_certificates() {
    let ((key, lines), (certificate, public)) = (pem("RSA PRIVATE KEY", 1), pem("CERTIFICATE", 2));
    let lines: Vec<&str> = lines.iter().map(String::as_str).collect();
    let ordinary = [&public[0], &public[4], "-----BEGIN RSA PRIVATE KEY-----"];
    let escaped = key.replace('\n', "\\n");
    for (name, text) in [
        ("server.pem", format!("{certificate}{key}")),
        ("server.pem", format!("Bag Attributes\r\n{}", key.replace('\n', "\r\n"))),
        (".env", format!("A=1\nTLS=\"{key}\"\nCHAIN=\"{certificate}\"\n")),
        (".env", format!("TLS={key}A=1\n")),
        (".env", format!("TLS={escaped}\n")),
        ("account.json", format!("{{\"private_key\": \"{escaped}\"}}")),
        ("prod.yml", format!("tls: |\n  {}", key.replace('\n', "\n  "))),
    ] {
        check(name, &text, &lines, &ordinary);
    }
}

#[test]
fn short_passwords_are_masked_only_where_they_stand_as_one() {
    let mask =
        mask_of(&protecting(".env", "PIN=4821\nDB_USER=orders\nDB_PASSWORD=orders\nPASS=dragon\n"));
    for text in [
        "PIN=4821",
        "{\"pin\": \"4821\"}",
        "password: orders",
        "pg://u:orders@h",
        "a dragon.",
        "\x1b[1mdragon",
    ] {
        assert!(mask.apply(text).is_some(), "{text}");
    }
    for text in [
        "line 4821",
        "PIN=48210",
        "DB_USER=orders",
        "select * from orders",
        "dragonfly",
        "snapdragon",
    ] {
        assert_eq!(mask.apply(text), None, "{text}");
    }
}

#[test]
fn generated_tokens_are_secrets_under_a_name_that_says_nothing() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut tokens: Vec<String> =
        (0..1500).map(|index| random_token(&mut random, 20 + index % 30)).collect();
    tokens.extend((0..500).map(|_| format!("{:032x}", random.u128(..))));
    tokens.extend((0..500).map(|_| random_token(&mut random, 32).to_lowercase()));
    tokens.extend((0..500).map(|_| random_token(&mut random, 32).to_uppercase()));
    let mask = mask_of(&protecting(
        ".env",
        tokens.iter().map(|token| format!("THING={token}\n")).collect::<String>(),
    ));
    tokens.retain(|token| mask.apply(token).is_none());
    assert_eq!(tokens, [""; 0]);
}
