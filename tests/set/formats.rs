use std::path::Path;

use readignore::secrets::edit::{Author, Edit, Error, NewValue, apply};

fn edited(file: &str, text: &[u8], key: &str, value: Option<&str>) -> Result<Vec<u8>, Error> {
    let value = value.map(|value| NewValue::Given(value.to_owned()));
    apply(Path::new(file), text, &Edit { key: key.to_owned(), value, author: Author::Agent })
}

/// Each case is the text before, the key, the value or `-` to unset, and the text after. It must
/// hold with each kind of line break.
fn check(file: &str, cases: &[[&str; 4]]) {
    for [before, key, value, after] in cases {
        for line_break in ["\n", "\r\n", "\r"] {
            if !before.contains('\n') && line_break != "\n" {
                continue;
            }
            let [before, after] = [before, after].map(|text| text.replace('\n', line_break));
            let value = Some(*value).filter(|value| *value != "-");
            let result = edited(file, before.as_bytes(), key, value)
                .unwrap_or_else(|error| panic!("{before:?} {key}: {error}"));
            assert_eq!(String::from_utf8(result).unwrap(), after, "{before:?} {key}");
        }
    }
}

#[test]
fn dotenv() {
    check(
        ".env",
        &[
            ["", "PORT", "1", "PORT=1\n"],
            ["# web\nPORT = 3000 # dev\nA=b\n", "PORT", "4000", "# web\nPORT = 4000 # dev\nA=b\n"],
            ["MODE=dev\nPORT=3", "DEBUG", "true", "MODE=dev\nPORT=3\nDEBUG=true\n"],
            ["export PORT=3\n", "TITLE", "My shop", "export PORT=3\nexport TITLE='My shop'\n"],
            ["PORT=1\nPORT=2\n", "PORT", "3", "PORT=3\nPORT=3\n"],
            ["PORT=1\n", "RUN", "$(id)", "PORT=1\nRUN='$(id)'\n"],
            ["PORT=1\n", "TITLE", "Ann's", "PORT=1\nTITLE=\"Ann's\"\n"],
            ["API_KEY=\nPORT=1\n", "API_KEY", "abc", "API_KEY=abc\nPORT=1\n"],
            ["API_KEY=changeme\n", "API_KEY", "abc", "API_KEY=abc\n"],
            [
                "PORT=1\nURL=http://localhost:${PORT}\n",
                "PORT",
                "2",
                "PORT=2\nURL=http://localhost:${PORT}\n",
            ],
            ["# a\nPORT=1\n# b\nDEBUG=1\n", "PORT", "-", "# a\n# b\nDEBUG=1\n"],
            ["PORT=1\n", "DEBUG", "-", "PORT=1\n"],
        ],
    );
}

#[test]
fn json() {
    check(
        "a.json",
        &[
            [
                "{\"port\": 1, // web\n\"b\": 2}\n",
                "port",
                "80",
                "{\"port\": 80, // web\n\"b\": 2}\n",
            ],
            ["{\"port\": \"1\"}", "port", "80", "{\"port\": \"80\"}"],
            ["{\"a\": [{\"port\": 1}]}", "a.0.port", "x\"y", "{\"a\": [{\"port\": \"x\\\"y\"}]}"],
            ["{\"a.b\": {\"port\": 1}}", "a.b.port", "2", "{\"a.b\": {\"port\": 2}}"],
            ["{\n\t\"port\": 1\n}\n", "debug", "true", "{\n\t\"port\": 1,\n\t\"debug\": true\n}\n"],
            [
                "{\n  \"port\": 1\n}\n",
                "db.name",
                "x",
                "{\n  \"port\": 1,\n  \"db\": {\n    \"name\": \"x\"\n  }\n}\n",
            ],
            ["{\n  \"port\": 1,\n  \"debug\": true\n}\n", "debug", "-", "{\n  \"port\": 1\n}\n"],
        ],
    );
}

#[test]
fn yaml() {
    check(
        "a.yml",
        &[
            ["é: 1\ndb:\n  port: 1 # dev\n", "db.port", "2", "é: 1\ndb:\n  port: 2 # dev\n"],
            ["port: '1'\n", "port", "2", "port: \"2\"\n"],
            ["mode:\nport: 1\n", "mode", "on", "mode: \"on\"\nport: 1\n"],
            ["db: {port: 1, debug: true}\n", "db.port", "2", "db: {port: 2, debug: true}\n"],
            ["a:\n- port: 1\n- port: 2\n", "a.1.port", "3", "a:\n- port: 1\n- port: 3\n"],
            [
                "db:\n    port: 1\n\n# b\nb: 2\n",
                "db.name",
                "x",
                "db:\n    port: 1\n    name: x\n\n# b\nb: 2\n",
            ],
            ["a:\n- 1\n- 2\n", "db.port", "5", "a:\n- 1\n- 2\ndb:\n  port: 5\n"],
            ["db:\nb: 2\n", "db.port", "5", "db:\n  port: 5\nb: 2\n"],
            ["mode: |\n  dev\nport: 1\n", "mode", "test", "mode: test\nport: 1\n"],
            ["db:\n  # p\n  port: 1\nb: 2\n", "db.port", "-", "db:\n  # p\nb: 2\n"],
        ],
    );
}

#[test]
fn toml() {
    check(
        "a.toml",
        &[
            ["[db]\nport   = 1 # dev\n", "db.port", "2", "[db]\nport   = 2 # dev\n"],
            [
                "[db]\nport = 1\n\n[b]\nc = 1\n",
                "db.name",
                "x",
                "[db]\nport = 1\nname = \"x\"\n\n[b]\nc = 1\n",
            ],
            ["port = 1\n", "db.port", "2", "port = 1\n\n[db]\nport = 2\n"],
            ["# p\nport = 1\ndebug = true\n", "port", "-", "# p\ndebug = true\n"],
        ],
    );
}

#[test]
fn ini() {
    check(
        "a.ini",
        &[
            [
                "[db]\nport = 1\n; b\n[b]\nc = 1\n",
                "db.name",
                "x",
                "[db]\nport = 1\nname = x\n; b\n[b]\nc = 1\n",
            ],
            ["[db]\nport=1\n", "web.port", "2", "[db]\nport=1\n[web]\nport=2\n"],
            ["[db]\nport = 1\n", "db.port", "-", "[db]\n"],
        ],
    );
    check(
        "a.properties",
        &[["server.port=1\n", "log.level", "info", "server.port=1\nlog.level=info\n"]],
    );
}

#[test]
fn terraform() {
    check(
        "a.tfvars",
        &[
            ["replicas = 1 # web\n", "replicas", "3", "replicas = 3 # web\n"],
            ["api_key = \"\"\n", "api_key", "x", "api_key = \"x\"\n"],
            ["replicas = 1\n", "region", "north", "replicas = 1\nregion = \"north\"\n"],
            ["replicas = 1\ndebug = true\n", "debug", "-", "replicas = 1\n"],
        ],
    );
}

#[test]
fn encodings_are_kept() {
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let result = edited(".env", &utf16("\u{feff}PORT=1\r\n"), "PORT", Some("2"));
    assert_eq!(result.unwrap(), utf16("\u{feff}PORT=2\r\n"));
    let result = edited(".env", "\u{feff}PORT=1\nDEBUG=1\n".as_bytes(), "PORT", None);
    assert_eq!(result.unwrap(), "\u{feff}DEBUG=1\n".as_bytes());
    assert!(matches!(edited(".env", b"A=caf\xe9\n", "PORT", Some("2")), Err(Error::NotText)));
}

#[test]
fn a_secret_is_neither_replaced_nor_removed() {
    for (file, text, key) in [
        (".env", "API_KEY=Zk3Wb8Nc5Lm9Rt4X\n", "API_KEY"),
        (".env", "API_KEY=Zk3Wb8Nc5Lm9Rt4X\nAPI_KEY=\n", "API_KEY"),
        (".env", "DB=postgres://app:Zk3Wb8Nc5@db/app\n", "DB"),
        ("a.json", r#"{"db": {"password": "Zk3Wb8Nc5"}}"#, "db.password"),
        ("a.yml", "db:\n  password: Zk3Wb8Nc5\n", "db.password"),
        ("a.ini", "[db]\nPassword = Zk3Wb8Nc5\n", "db.password"),
    ] {
        for value in [None, Some("x")] {
            assert!(
                matches!(edited(file, text.as_bytes(), key, value), Err(Error::HoldsSecret)),
                "{text}"
            );
        }
    }
    let table = edited("a.json", br#"{"db": {"password": "Zk3Wb8Nc5"}}"#, "db", None);
    assert!(matches!(table, Err(Error::NotScalar)));
}

#[test]
fn an_edit_that_would_change_another_key_is_refused() {
    for (file, text, key, value) in [
        ("a.ini", "[db]\nport = 1\n", "db.port", Some("2\npassword = x")),
        ("a.yml", "db: {port: 1, password: Zk3Wb8Nc5}\n", "db.port", None),
        ("a.yml", "db: Zk3Wb8Nc5\n", "db.port", Some("1")),
        ("a.json", r#"{"db": "Zk3Wb8Nc5"}"#, "db.port", Some("1")),
        (".env", "PORT=1\n", "A=1\nB", Some("1")),
        (".env", "PORT=1\n", "A", Some("[readignore:masked A in .env]")),
    ] {
        assert!(edited(file, text.as_bytes(), key, value).is_err(), "{text}");
    }
}
