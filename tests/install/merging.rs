//! The settings merger, on texts of every layout.

use readignore::agents::plan::{Entry, key, value_at};
use readignore::install::{FileRecord, SettingsFormat};
use serde_json::{Value, json};

fn hook() -> Value {
    json!({ "matcher": "*", "hooks": [{ "type": "command", "command": "readignore hook codex" }] })
}

fn json_entries() -> Vec<Entry> {
    vec![
        Entry::Default { key: key(&["version"]), value: json!(1) },
        Entry::Hook { list: key(&["hooks", "Pre"]), element: hook() },
        Entry::Hook { list: key(&["hooks", "Post"]), element: hook() },
        Entry::Items {
            list: key(&["permissions", "deny"]),
            items: vec!["a".into(), "b".into(), "c".into()],
        },
        Entry::Pin { key: key(&["on"]), value: json!(true) },
    ]
}

/// Merges, checks that merging again changes nothing and that retracting restores the text.
#[track_caller]
fn round_trip(format: SettingsFormat, text: &str, entries: &[Entry]) -> String {
    let mut record = FileRecord::default();
    let merged = format
        .merge(text, entries, &mut record)
        .unwrap_or_else(|fault| panic!("{fault:?} in {text:?}"));
    let mut again = record.clone();
    assert_eq!(format.merge(&merged, entries, &mut again).unwrap(), merged, "from {text:?}");
    assert_eq!(again, record, "from {text:?}");
    assert_eq!(format.retract(&merged, entries, &record).unwrap(), text, "through {merged:?}");
    merged
}

/// Writes JSON with random white space, comments and trailing commas.
struct Typist(fastrand::Rng);

impl Typist {
    fn gap(&mut self) -> &'static str {
        let gaps =
            ["", "", "", " ", "\n", "\n  ", "\n\t", " \n\n    ", " /* é, ] */ ", " // }, \n  "];
        gaps[self.0.usize(..gaps.len())]
    }

    fn join(&mut self, open: char, members: Vec<String>, close: char) -> String {
        let mut members: Vec<_> = members.into_iter().filter(|_| self.0.u8(..3) > 0).collect();
        self.0.shuffle(&mut members);
        let comma = if !members.is_empty() && self.0.u8(..4) == 0 { "," } else { "" };
        let members: Vec<_> =
            members.iter().map(|member| format!("{}{member}{}", self.gap(), self.gap())).collect();
        format!("{open}{}{comma}{}{close}", members.join(","), self.gap())
    }

    fn list(&mut self, elements: &[&str]) -> String {
        self.join('[', elements.iter().map(|&element| element.into()).collect(), ']')
    }

    fn map(&mut self, members: &[(&str, &str)]) -> String {
        let members = members
            .iter()
            .map(|(name, value)| format!("\"{name}\"{}:{}{value}", self.gap(), self.gap()));
        let members = members.collect();
        self.join('{', members, '}')
    }

    fn settings(&mut self) -> String {
        let (pre, post) = (self.list(&[r#"{"hooks":[{"command":"lint"}]}"#]), self.list(&[]));
        let (hooks, deny) =
            (self.map(&[("Pre", &pre), ("Post", &post)]), self.list(&["\"b\"", "\"x\""]));
        let permissions = self.map(&[("deny", &deny), ("allow", "[]")]);
        let big = "12345678901234567890123";
        let top = self.map(&[
            ("hooks", &hooks),
            ("permissions", &permissions),
            ("on", "false"),
            ("n", big),
            ("version", "2"),
        ]);
        let text = format!("{}{top}{}", self.gap(), self.gap());
        if self.0.u8(..4) == 0 { text.replace('\n', "\r\n") } else { text }
    }
}

#[test]
fn json_of_any_layout_gains_our_entries_and_comes_back_byte_for_byte() {
    let mut typist = Typist(fastrand::Rng::with_seed(7));
    for _ in 0..600 {
        let text = typist.settings();
        let merged = round_trip(SettingsFormat::Json, &text, &json_entries());
        let settings = SettingsFormat::Json.parse(&merged).unwrap();
        assert_eq!(settings["hooks"]["Pre"].as_array().unwrap().last(), Some(&hook()), "{merged}");
        assert_eq!(
            settings["permissions"]["deny"].as_array().unwrap().last(),
            Some(&json!("c")),
            "{merged}"
        );
        assert_eq!(settings["on"], true);
        assert_eq!(merged.matches("/* é").count(), text.matches("/* é").count());
    }
}

#[test]
fn json_without_a_map_in_it_comes_back() {
    for text in
        ["", "\n", "  ", "\u{feff}", "// nothing yet", "// nothing yet\r\n", "\u{feff}{}", "{\n}\n"]
    {
        round_trip(SettingsFormat::Json, text, &json_entries());
    }
}

#[test]
fn new_json_follows_the_files_own_layout() {
    let entries = [Entry::Items { list: key(&["p", "deny"]), items: vec!["a".into()] }];
    for (text, expected) in [
        ("", "{\n  \"p\": {\n    \"deny\": [\n      \"a\"\n    ]\n  }\n}\n"),
        (
            "{\r\n\t\"x\": 1 // why\r\n}",
            "{\r\n\t\"x\": 1, // why\r\n\
             \t\"p\": {\r\n\t\t\"deny\": [\r\n\t\t\t\"a\"\r\n\t\t]\r\n\t}\r\n}",
        ),
        (r#"{"p": {"deny": ["z"]}}"#, r#"{"p": {"deny": ["z", "a"]}}"#),
        (r#"{"p": 1, "p": {"deny": []}}"#, r#"{"p": 1, "p": {"deny": ["a"]}}"#),
    ] {
        assert_eq!(round_trip(SettingsFormat::Json, text, &entries), expected);
    }
}

#[test]
fn what_the_user_added_after_us_stays() {
    let entries = [Entry::Items { list: key(&["deny"]), items: vec!["a".into(), "b".into()] }];
    let mut record = FileRecord::default();
    SettingsFormat::Json.merge("", &entries, &mut record).unwrap();
    for (edited, expected) in [
        (r#"{"deny": ["a", "mine", "b"]}"#, r#"{"deny": [ "mine"]}"#),
        ("{\"deny\": [\n \"a\",\n \"b\",\n \"a\"\n]}", "{\"deny\": [\n \"a\"\n]}"),
        ("{\"deny\": [\n \"x\", // mine\n \"a\", \"b\"]}", "{\"deny\": [\n \"x\" // mine\n ]}"),
        ("{\n \"deny\": [\"a\", \"b\"],\n \"model\": 1\n}", "{\n \"model\": 1\n}"),
    ] {
        assert_eq!(SettingsFormat::Json.retract(edited, &entries, &record).unwrap(), expected);
    }
}

#[test]
fn toml_of_any_layout_gains_our_values_and_comes_back_byte_for_byte() {
    let trust = key(&["hooks", "state", "/a \"b\"/hooks.json:pre:0:0", "trusted_hash"]);
    let pins = [
        (trust, json!("sha256:0")),
        (key(&["features", "hooks"]), json!(true)),
        (key(&["top"]), json!(true)),
    ];
    let entries = pins.clone().map(|(key, value)| Entry::Pin { key, value });
    for text in [
        "",
        "\n",
        "# only a comment",
        "model = 'x'\n\n\n",
        "a.x = 1\nb = 2\na.y = 3 # dotted keys out of order\n",
        "top = false # mine\n[features]\n",
        "[features] # mine\nhooks = false\n\n[hooks.state]\n",
        "[features]\nother = 1\n\n[[hooks.Pre]]\nmatcher = '*'\n",
        "features.other = 1\nhooks.state.x.enabled = true\n",
        "features = { other = 1 }\nhooks = { state = {} }\n",
        "features = {}\n[hooks.state.'/a \"b\"/hooks.json:pre:0:0']\nenabled = true\n",
        "text = \"\"\"\n[features]\n\"\"\"\n[features.deep]\nx = 1\n",
    ] {
        for text in [text, text.trim_end(), &text.replace('\n', "\r\n"), &format!("\u{feff}{text}")]
        {
            let settings = SettingsFormat::Toml
                .parse(&round_trip(SettingsFormat::Toml, text, &entries))
                .unwrap();
            pins.iter().for_each(|(key, value)| {
                assert_eq!(value_at(&settings, key), Some(value), "{text}")
            });
        }
    }
}

#[test]
fn a_fault_names_its_line_and_quotes_no_value() {
    let pin = [Entry::Pin { key: key(&["features", "hooks"]), value: json!(true) }];
    for (format, text, line) in [
        (SettingsFormat::Json, "{\n\"a\": \"sesame\"\n\"b\": 2}", 2),
        (SettingsFormat::Json, "{\n\n\"a\": sesame}", 3),
        (SettingsFormat::Json, "{\n'sesame': 1}", 2),
        (SettingsFormat::Json, "\n[\"sesame\"]", 2),
        (SettingsFormat::Json, "{\n\n\"features\": \"sesame\"}", 3),
        (SettingsFormat::Json, &format!("{{\"a\":{}", "[".repeat(100_000)), 1),
        (SettingsFormat::Toml, "a = 1\nb = sesame\n", 2),
        (SettingsFormat::Toml, "a = 1\n\nfeatures = 'sesame'\n", 3),
    ] {
        let merge = || format.merge(text, &pin, &mut FileRecord::default()).unwrap_err();
        // As much stack as the binary's main thread has.
        let fault = std::thread::scope(|scope| {
            std::thread::Builder::new()
                .stack_size(8 << 20)
                .spawn_scoped(scope, merge)
                .unwrap()
                .join()
                .unwrap()
        });
        assert!(fault.line == line && !fault.cause.contains("sesame"), "{fault:?}");
    }
}

#[test]
fn an_interposed_value_keeps_the_users_own_and_gives_every_byte_back() {
    use readignore::agents::plan::{Entry, key, value_at};
    use readignore::install::{FileRecord, SettingsFormat};

    let at = |name: &str| key(&["policy", "set", name]);
    let interpose = |name: &str, inherited: Option<&str>| Entry::Interpose {
        key: at(name),
        value: "/bin/readignore".into(),
        keep_as: at(&format!("OWN_{name}")),
        inherited: inherited.map(str::to_owned),
    };
    let level = Entry::Default { key: at("LEVEL"), value: "1".into() };
    let entries = [interpose("A", None), interpose("B", Some("/above")), level];
    for (format, text, own) in [
        (SettingsFormat::Json, "", None),
        (SettingsFormat::Json, r#"{"policy":{"set":{}}}"#, None),
        (
            SettingsFormat::Json,
            "{ \"policy\": { \"set\": { \"A\" : \"\\/mine\" } } }",
            Some("/mine"),
        ),
        (SettingsFormat::Toml, "", None),
        (SettingsFormat::Toml, "[policy.set]\n", None),
        (SettingsFormat::Toml, "[policy]\ninherit = 'all'", None),
        (SettingsFormat::Toml, "[policy]\nset = {}\n", None),
        (SettingsFormat::Toml, "policy = { inherit = 'all' }\n", None),
        (SettingsFormat::Toml, "[policy]\nset = { A='/mine', C = '' }\n", Some("/mine")),
        (SettingsFormat::Toml, "[policy.set]\r\n\"A\" = '/mine' # why\r\n", Some("/mine")),
        (SettingsFormat::Toml, "policy.set.A = ''\n[other]\n", Some("")),
    ] {
        let mut record = FileRecord::default();
        let merged = format.merge(text, &entries, &mut record).unwrap();
        let settings = format.parse(&merged).unwrap();
        let found = ["A", "B", "OWN_A", "OWN_B"]
            .map(|name| value_at(&settings, &at(name)).and_then(|value| value.as_str()));
        let ours = Some("/bin/readignore");
        assert_eq!(found, [ours, ours, own, Some("/above")], "{merged}");
        assert_eq!(format.merge(&merged, &entries, &mut record).unwrap(), merged);
        assert_eq!(format.retract(&merged, &entries, &record).unwrap(), text, "{merged}");
        assert_eq!(format.merge(&merged, &[], &mut record).unwrap(), text, "{merged}");

        let unrecorded = format.retract(&merged, &entries, &FileRecord::default()).unwrap();
        let settings = format.parse(&unrecorded).unwrap();
        assert_eq!(value_at(&settings, &at("A")).and_then(|value| value.as_str()), own);
    }
}
