use std::path::Path;

use readignore::broker::{Twin, TwinError, stand_ins_for};

use crate::stripe_key;

const SECRET: &str = "Zk3Wb8Nc5Lm9Rt4X";

fn twin(file: &str, text: &str) -> String {
    Twin::new(Path::new(file), text.as_bytes())
        .unwrap_or_else(|error| panic!("{text}: {error}"))
        .text
}

#[test]
fn a_twin_has_keys_and_settings_but_no_secret_or_comment() {
    let placeholder = regex::Regex::new(r"\bS\b").unwrap();
    for (file, text, expected) in [
        (".env", "# old: S\nexport KEY='S' # S\nPORT=3000\n", "export KEY='S'\nPORT=3000\n"),
        (".env", "DB=postgres://app:S@localhost/app\n", "DB=postgres://app:S@localhost/app\n"),
        (
            ".env",
            "PASSWORD=S\nDB=redis://:${PASSWORD}@localhost\n",
            "PASSWORD=S\nDB=redis://:S@localhost\n",
        ),
        (
            "a.json",
            "{\"port\": 1, /* S */\"token\": \"S\"} // S",
            "{\"port\": 1, \"token\": \"S\"} ",
        ),
        ("a.toml", "# S\n[db]\npassword = 'S'\nport = 1\n", "\n[db]\npassword = \"S\"\nport = 1\n"),
        ("a.ini", "; S\n[db]\npassword = S\nport = 1\n", "[db]\npassword = S\nport = 1\n"),
        (
            "a.yml",
            "# S\na: &x {password: S, port: '1'}\nb:\n- <<: *x\n  debug: true\nc: []\n",
            "a: &a1\n  password: S\n  port: \"1\"\nb:\n  -\n    <<: *a1\n    debug: true\nc: []\n",
        ),
        (".netrc", "machine github.com password S # S\n", "machine github.com\npassword S\n"),
        (".pgpass", "localhost:5432:*:*:S\n", "localhost:5432:*:*:S\n"),
        (".git-credentials", "https://dev:S@github.com\n", "https://dev:S@github.com\n"),
        (".vault-token", "S", "S"),
        ("a.tfvars", "password = \"S\"\nport = 1\n", "password = \"S\"\nport = 1\n"),
        ("a.py", "DEBUG = True # S\nPASSWORD = 'S'\n", "DEBUG = True \nPASSWORD = \"S\"\n"),
        (
            "a.php",
            "<?php /* S */ define('DB_PASSWORD', 'S');",
            "<?php  define('DB_PASSWORD', \"S\");",
        ),
    ] {
        let with = |text: &str, value: &str| placeholder.replace_all(text, value).into_owned();
        let made = Twin::new(Path::new(file), with(text, SECRET).as_bytes())
            .unwrap_or_else(|error| panic!("{text}: {error}"));
        let stand_in = &made.withheld[0].credential.stand_in;
        assert!(stand_in != SECRET && stand_in.len() == SECRET.len());
        assert_eq!(made.text, with(expected, stand_in));
    }
}

#[test]
fn a_stand_in_has_the_shape_and_says_nothing_of_the_value() {
    for (one, other, shape) in [
        (stripe_key().as_str(), stripe_key().replace('7', "x").as_str(), r"sk_live_\w{32}"),
        ("9f3c7a1be0d54c28a6f1b7e9", "0a1b2c3d4e5f60718293a4b5", "[0-9a-f]{24}"),
        (
            "3f2b8c1e-9d4a-4e7b-8a6c-1b2d3e4f5a6b",
            "00ab8c1e-9d4a-4e7b-8a6c-1b2d3e4f5a6b",
            "[-0-9a-f]{36}",
        ),
        ("q83vEjRWeJ+rze8SNFZ4kA==", "Zk3Wb8Nc5Lm9Rt4XvQ2p7w==", r"\w{21}A=="),
    ] {
        let made = twin(".env", &format!("API_KEY={one}\n"));
        assert!(
            regex::Regex::new(&format!("^API_KEY={shape}\n$")).unwrap().is_match(&made),
            "{made}"
        );
        assert_eq!(made, twin(".env", &format!("API_KEY={other}\n")));
        assert_eq!(made, twin(".env", &made));
    }
}

#[test]
fn services_that_share_a_secret_share_its_stand_in() {
    let text = format!("JWT_SECRET={SECRET}\n");
    assert_eq!(twin("web/.env", &text), twin("api/.env", &text));
    let text = format!("STRIPE_KEY={}\n", stripe_key());
    assert_ne!(twin("web/.env", &text), twin("api/.env", &text));
}

#[test]
fn a_file_that_cannot_be_parsed_has_no_twin() {
    let error = |file: &str, text: &str| Twin::new(Path::new(file), text.as_bytes()).err();
    assert_eq!(error(".env", "A=1\nB='open\nC=2\n"), Some(TwinError::Flawed(2)));
    assert_eq!(error("a.json", "{\"a\": "), Some(TwinError::Flawed(1)));
    assert_eq!(error("notes", "the plan\nis secret\n"), Some(TwinError::NoSettings));
    let as_key = format!(r#"{{"token": "{SECRET}", "{SECRET}": true}}"#);
    assert_eq!(error("a.json", &as_key), Some(TwinError::SecretRemains));
}

#[test]
fn only_secret_variables_get_stand_ins() {
    let variables = [("API_TOKEN", SECRET), ("AWS_REGION", "eu-north-1"), ("HOME", "/home/dev")];
    let changed = stand_ins_for(&variables.map(|(name, value)| (name.into(), value.into())));
    assert!(matches!(&changed[..], [(name, value)] if name == "API_TOKEN" && value != SECRET));
}

#[test]
fn a_kubeconfig_keeps_its_names_and_the_authority_of_a_cluster_that_is_not_brokered() {
    let (_, text) = include_str!("../../fuzz/seeds/twin/kubeconfig").split_once('\n').unwrap();
    let text = text.replacen('§', SECRET, 1).replace('§', "Qw7Er9Ty2Ui4");
    let made = Twin::new(Path::new(".kube/config"), text.as_bytes()).unwrap();
    let secrets: Vec<_> = made.withheld.iter().map(|it| it.credential.real.as_str()).collect();
    assert_eq!(secrets, [SECRET, "Qw7Er9Ty2Ui4"], "{}", made.text);
    assert_eq!(made.withheld[0].suggested[0].to_string(), "https://127.0.0.1:6443");
    assert!(made.text.contains("TFMwdExT") && !made.text.contains("QUJD"), "{}", made.text);
}
