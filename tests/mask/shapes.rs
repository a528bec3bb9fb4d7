//! Secrets that no file lists, and the ordinary text that looks like them.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use readignore::secrets::{KeyMode, OutputKind, all_issuers, issuer_of, issuer_of_variable};

use crate::{TOKEN, assert_all, masked, pem, random_token, shapes_only, streamed};

/// For each shape of the table, its issuer and some made-up tokens.
fn made_up_tokens() -> Vec<(&'static str, String)> {
    let (mut random, mut tokens) = (fastrand::Rng::with_seed(11), Vec::new());
    for issuer in all_issuers() {
        for shape in issuer.tokens.iter().flat_map(|shape| [shape; 5]) {
            let mut token = String::new();
            for stretch in shape.stretches() {
                let letters: Vec<u8> = (0..128)
                    .filter(|byte| stretch.alphabet.has(*byte) && !b".=%".contains(byte))
                    .collect();
                let length = random.usize(stretch.least..=stretch.most.min(stretch.least + 40));
                token.push_str(stretch.text);
                token.extend((0..length).map(|_| char::from(*random.choice(&letters).unwrap())));
            }
            tokens.push((issuer.name, token));
        }
    }
    tokens
}

fn web_token(signature: &str) -> String {
    let [header, claims] =
        [r#"{"alg":"HS256"}"#, r#"{"role":"admin"}"#].map(|part| URL_SAFE_NO_PAD.encode(part));
    format!("{header}.{claims}.{signature}")
}

#[test]
fn every_shape_of_the_table_is_masked_under_its_issuers_name() {
    assert!(all_issuers().iter().filter(|issuer| !issuer.tokens.is_empty()).count() >= 150);
    let mask = shapes_only();
    assert_all(made_up_tokens(), |(name, token)| {
        let marker = issuer_of(token)
            .filter(|issued| issued.name == *name)
            .map(|issued| format!("[readignore:masked {issued}]"));
        marker.is_some_and(|marker| {
            masked(&mask, &format!("key={token} sent")).ends_with(&format!("{marker} sent"))
        })
    });
}

#[test]
fn a_token_wherever_it_stands() {
    let (mask, token) = (shapes_only(), format!("gh{}_{TOKEN}a7Kd9Qw2", "p"));
    for (before, after) in [
        ("", ""),
        ("const key = '", "';"),
        ("{\"out\":\"one\\n", "\\ntwo\"}"),
        ("https://x-access-token:", "@github.com/a.git"),
        ("?q=token%3D", "&page=2"),
        ("/tmp/cache/", "/file"),
        ("é", "."),
    ] {
        let expected = format!("{before}[readignore:masked GitHub key]{after}");
        assert_eq!(masked(&mask, &format!("{before}{token}{after}")), expected);
    }
    let coloured = format!("\x1b[01;31m\x1b[K{}\x1b[m\x1b[K{}\n", &token[..4], &token[4..]);
    assert_eq!(masked(&mask, &coloured), "\x1b[01;31m\x1b[K[readignore:masked GitHub key]\n");
}

#[test]
fn a_token_of_one_letter_case() {
    for token in [
        format!("AK{}", "IAQZRWMXTKJVBHYCFD"),
        format!("h{}", "f_vefxflcnxbpangpsaqoqkkfyycwzturtqn"),
    ] {
        assert!(shapes_only().apply(&token).is_some(), "{token}");
    }
}

#[test]
fn an_issuer_has_its_mode_and_hosts() {
    let stripe = issuer_of(&format!("sk_{}_{TOKEN}", "test")).unwrap();
    assert_eq!(
        (stripe.name, stripe.prefix, stripe.mode),
        ("Stripe", "sk_test_", Some(KeyMode::Test))
    );
    assert!(stripe.hosts.contains(&"api.stripe.com"));
    assert_eq!(issuer_of(&format!("pk_live_{TOKEN}")), None);
    assert_eq!(issuer_of_variable("AWS_SECRET_ACCESS_KEY").unwrap().hosts, ["*.amazonaws.com"]);
    assert_eq!(issuer_of_variable("AZURE_OPENAI_API_KEY"), None);
}

/// Each text has a secret in the place of `§`.
fn credentials_in_text() -> Vec<(&'static str, String)> {
    let password = || "Juniper4821".to_owned();
    vec![
        ("origin\thttps://dev:§@git.shop.test/app.git (fetch)", TOKEN.to_owned()),
        ("https://§@git.shop.test/app.git", TOKEN.to_owned()),
        ("https://§:x-oauth-basic@git.shop.test/app.git", TOKEN.to_owned()),
        ("url: postgres://app:§@localhost:5432/app", password()),
        ("\"redis://:§@cache\"", password()),
        ("mongodb+srv://app:§@c0.ab1cd.mongodb.net/", "swordfish".to_owned()),
        ("amqp://app:§@queue/jobs", "a/b@c#9x!Q".to_owned()),
        ("amqp://app:§@queue/jobs", "Wint3r%40Moon".to_owned()),
        (r#"{"url":"mysql:\/\/app:§@db\/app"}"#, password()),
        ("dial app:§@tcp(db:3306)/app", password()),
        ("Server=db;User Id=app;Password=§;Encrypt=true", password()),
        ("\"Password=§;Host=db\"", password()),
        ("DSN=shop;UID=app;PWD=§", password()),
        ("jdbc:postgresql://db/app?user=app&password=§&ssl=true", password()),
        ("jdbc:sqlserver://db:1433;password=§", password()),
        ("host=db user=app password=§ dbname=app", password()),
        ("cache.shop.test:6380,password=§,ssl=True", password()),
        ("AccountName=shop;AccountKey=§;", format!("{TOKEN}/{TOKEN}+Q==")),
        ("aws_secret_access_key = §", format!("{TOKEN}/a7Kd9Qw2+xZ")),
        ("\"SecretAccessKey\": \"§\",", format!("a7Kd9Qw2/xZ/{TOKEN}")),
        ("//registry.shop.test/:_authToken=§", "0b9c4f1e-7d2a-4c58-9e36-f1a8b7c2d4e5".to_owned()),
        ("> Authorization: Bearer §\r\n", TOKEN.to_owned()),
        ("'authorization': 'Token §'", "9f86d081884c7d659a2feaa0c55ad015".to_owned()),
        ("Authorization: Bearer § 401", password()),
        ("Proxy-Authorization: Basic §", STANDARD.encode("app:Juniper4821")),
        ("HTTP_AUTHORIZATION=Bearer §", TOKEN.to_owned()),
        ("-H \"X-Api-Key: §\"", TOKEN.to_owned()),
        ("X-API-KEY: §\r\n", TOKEN[..16].to_owned()),
        ("GET /v1/feed?format=atom&api_key=§&page=2", TOKEN.to_owned()),
        ("https://api.shop.test/me?access_token=§", TOKEN.to_owned()),
        ("cookie: jwt=§; Path=/", web_token(TOKEN)),
        ("client-key-data: §\n", STANDARD.encode(pem("RSA PRIVATE KEY", 1).0)),
    ]
}

#[test]
fn passwords_in_urls_connection_strings_and_headers() {
    let mask = shapes_only();
    assert_all(credentials_in_text(), |(text, secret)| {
        let (before, after) = text.split_once('§').unwrap();
        let output = masked(&mask, &text.replace('§', secret));
        let marker = output.strip_prefix(before).and_then(|rest| rest.strip_suffix(after));
        marker.is_some_and(|marker| {
            marker.starts_with("[readignore:masked ") && marker.find(']') == Some(marker.len() - 1)
        })
    });
}

fn private_key_layouts() -> (Vec<String>, Vec<String>) {
    let (key, lines) = pem("OPENSSH PRIVATE KEY", 12);
    let each_line = |write: &dyn Fn(usize, &str) -> String| {
        key.lines().enumerate().map(|(index, line)| write(index, line)).collect()
    };
    let layouts = vec![
        key.clone(),
        key.replace('\n', "\r\n"),
        key.replace('\n', "\\n"),
        key.replace('\n', " "),
        key.replacen('\n', "\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,1F2E\n\n", 1),
        each_line(&|index, line| format!("{:6}\t{line}\n", index + 7)),
        each_line(&|index, line| format!("deploy/keys/prod.txt:{index}:{line}\n")),
        each_line(&|_, line| format!("+    {line}\n")),
        each_line(&|_, line| format!("  \"{line}\\n\" +\n")),
        key.lines().take(3).collect::<Vec<_>>().join("\n"),
    ];
    (layouts, lines)
}

#[test]
fn a_private_key_in_any_layout() {
    let (mask, (layouts, lines)) = (shapes_only(), private_key_layouts());
    let expected = "-----BEGIN OPENSSH PRIVATE KEY-----\n[readignore:masked private key]\n\
         -----END OPENSSH PRIVATE KEY-----\n";
    assert_eq!(masked(&mask, &layouts[0]), expected);
    assert_all(layouts.iter().map(|layout| masked(&mask, layout)), |output| {
        output.contains("BEGIN OPENSSH") && !lines.iter().any(|line| output.contains(&line[..12]))
    });
}

#[test]
fn ordinary_text_stays() {
    let mask = shapes_only();
    let texts = [
        "login({ password: 'hunter2', token: user.token });",
        "commit 9f3c7a1be0d54c28a6f1b7e93d02c4851d2e6f70 id 0b9c4f1e-7d2a-4c58-9e36-f1a8b7c2d4e5",
        "integrity sha512-q8Zt3LmX0vRb7NcK2wYs9HdF4gJp/q8Zt3LmX0vRb7NcK2wYs9HdF4gJp==",
        "AKIAIOSFODNN7EXAMPLE aws_secret_access_key=wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY",
        "ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx ghp_1234567890abcdefghijklmnopqrstuvwxyz",
        "sk_live_yourSecretKeyGoesHere xoxb-your-slack-bot-token-goes-here",
        "task-runner-for-the-nightly-build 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",
        "postgres://user:password@localhost/db mysql://root:P@ssw0rd1@db.shop.test",
        "postgres://shop:shop@db redis://:mysecretpassword@cache amqp://guest:guest@mq.shop.test",
        "postgres://app:${DB_PASSWORD}@db https://{user}:{password}@a.test https://u:%s@a.test",
        "https://app:$PASSWORD@db.shop.test https://app:<password>@a.test https://u:*****@a.test",
        "http://localhost:5173/@vite/client https://a.test/x:y1234567@z git@github.com:a/b.git",
        "https://9f86d081884c7d659a2feaa0c55ad015@o1.ingest.sentry.io/42",
        "connect(host=host, user=user, password=db_password)",
        "PWD=/home/dev/app1;HOST=a",
        "Server=db;Password={0};User Id=sa Server=db;Password=Pass@word1",
        "Authorization: Bearer ${token} Authorization: Bearer YOUR_ACCESS_TOKEN",
        "Authorization: Bearer test-token-123 Authorization: Basic dXNlcjpwYXNzd29yZA==",
        "'X-Api-Key': process.env.PAYMENT_GATEWAY_API_KEY2, Authorization: authorizationHeaderV2",
        "if (pem.startsWith('-----BEGIN RSA PRIVATE KEY-----')) return parsePrivateKey(pem);",
        "-----BEGIN PRIVATE KEY-----\\n...\\n-----END PRIVATE KEY-----",
        &format!("pk_live_{TOKEN}"),
        &format!("open http://localhost:8888/lab?token={TOKEN}"),
        &pem("CERTIFICATE", 3).0,
        &STANDARD.encode(pem("CERTIFICATE", 3).0),
    ];
    assert_all(texts.map(|text| masked(&mask, text)), |output| !output.contains("[readignore:"));
}

#[test]
fn random_data_holds_no_shape() {
    let mut random = fastrand::Rng::with_seed(13);
    let mut bytes = vec![0; 200_000];
    random.fill(&mut bytes);
    let lines = bytes.chunks(48).map(|line| {
        let id = random_token(&mut random, 21);
        format!(
            "{} {} {} {id}\n",
            STANDARD.encode(line),
            URL_SAFE_NO_PAD.encode(line),
            hex::encode(&line[..16])
        )
    });
    assert_eq!(shapes_only().masker().find(lines.collect::<String>().as_bytes()), []);
}

#[test]
fn chunk_boundaries_hide_no_shape() {
    let mask = shapes_only();
    let mut texts: Vec<String> =
        made_up_tokens().into_iter().step_by(40).map(|(_, token)| token).collect();
    texts.extend(credentials_in_text().iter().map(|(text, secret)| text.replace('§', secret)));
    texts.extend(private_key_layouts().0);
    texts.push(web_token(&random_token(&mut fastrand::Rng::with_seed(14), 700)));
    assert_all(texts.iter().map(|text| format!("{text}\n{}", "more ".repeat(60))), |text| {
        [3, 64]
            .iter()
            .all(|size| streamed(&mask, OutputKind::Text, text, *size) == masked(&mask, text))
    });
}

#[test]
fn a_stream_waits_in_the_middle_of_a_token() {
    let mask = shapes_only();
    let mut stream = mask.masker().stream();
    stream.push(format!("key gh{}_{}", "p", &TOKEN[..20]).as_bytes(), &mut Vec::new());
    assert_eq!(stream.patience(), None);
}
