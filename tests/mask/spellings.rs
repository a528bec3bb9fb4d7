//! The forms in which a secret is recognised.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use serde_json::json;

use crate::{TOKEN, mask_of, masked, pem, protecting};

const MARKER: &str = "[readignore:masked API_KEY in .env]";

fn wrapped(text: &str, width: usize, separator: &str) -> String {
    text.as_bytes()
        .chunks(width)
        .map(|line| str::from_utf8(line).unwrap())
        .collect::<Vec<_>>()
        .join(separator)
}

#[test]
fn the_marker_names_file_and_key() {
    let mask = mask_of(&protecting(".env", format!("API_KEY={TOKEN}\n")));
    let result = mask.apply(&format!("é {TOKEN}{TOKEN}, done")).unwrap();
    assert_eq!(result.text, format!("é {MARKER}{MARKER}, done"));
    assert_eq!(
        result.sources.iter().map(ToString::to_string).collect::<Vec<_>>(),
        ["API_KEY in .env"]
    );
}

#[test]
fn base64_and_hex_at_every_alignment_and_wrap() {
    for secret in [TOKEN, "hunter2", "a?b>c~d?e>f~1"] {
        let mask = mask_of(&protecting(".env", format!("API_KEY={secret}\n")));
        for lead in 0..70 {
            let text = format!("{}={secret}\nPORT=3000\n", "K".repeat(lead));
            let forms = [
                STANDARD.encode(&text),
                URL_SAFE_NO_PAD.encode(&text),
                hex::encode(&text),
                hex::encode_upper(&text),
            ];
            for form in forms {
                for (width, separator) in
                    [(usize::MAX, ""), (76, "\n"), (64, "\r\n"), (60, "\n    ")]
                {
                    let output = masked(&mask, &wrapped(&form, width, separator));
                    let left =
                        output.replace(MARKER, "").split_whitespace().collect::<String>().len();
                    assert!(
                        form.len() - left + 2 >= secret.len() * 4 / 3,
                        "{secret} {lead}: {output}"
                    );
                }
            }
        }
    }
}

#[test]
fn escaped_forms() {
    let mask = mask_of(&protecting(".env", "API_KEY=p@ss w/ö\"r&d'(1)\n"));
    for form in [
        "p%40ss%20w%2F%C3%B6%22r%26d%27%281%29",
        "p%40ss%20w%2f%c3%b6%22r%26d%27%281%29",
        "p%40ss+w%2F%C3%B6%22r%26d%27%281%29",
        "p%40ss%20w%2F%C3%B6%22r%26d'(1)",
        "p%40ss%20w/%C3%B6%22r%26d%27%281%29",
        r#"p@ss w/ö\"r&d'(1)"#,
        r#"p@ss w/ö\\\"r&d'(1)"#,
        r#"p@ss w/\u00f6\"r&d'(1)"#,
        r#"p@ss w\/\u00f6\"r&d'(1)"#,
        r#"p@ss w/ö\"r\u0026d'(1)"#,
        r#"p@ss w/ö"r&d\'(1)"#,
        r#"p@ss w/ö"r&d'\''(1)"#,
        "p@ss w/ö&quot;r&amp;d&#39;(1)",
    ] {
        assert_eq!(masked(&mask, form), MARKER, "{form}");
    }
}

#[test]
fn a_token_that_is_cut_short_or_folded() {
    let mask = mask_of(&protecting(
        ".env",
        format!("API_KEY={TOKEN}\nAPP_SECRET=shop-production-signing-8f3a9b2c1d\n"),
    ));
    assert_eq!(masked(&mask, &format!("{}...", &TOKEN[..22])), format!("{MARKER}..."));
    assert_eq!(masked(&mask, &format!("...{}", &TOKEN[5..])), format!("...{MARKER}"));
    assert_eq!(masked(&mask, &wrapped(TOKEN, 10, "\n")), MARKER);
    assert_eq!(mask.apply("shop-production-signing-service"), None);
}

#[test]
fn another_web_token_with_the_same_header_is_left_alone() {
    let start = "eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9.eyJpc3MiOiJzaG9wIn0";
    let mask = mask_of(&protecting(".env", format!("API_KEY={start}.{TOKEN}\n")));
    assert_eq!(masked(&mask, &format!("{start}.{TOKEN}")), MARKER);
    assert_eq!(mask.apply(&format!("{start}.SflKxwRJSMeKKF2QT4fwpMeJf36POk6y")), None);
}

#[test]
fn a_private_key_in_any_layout() {
    let (key, lines) = pem("PRIVATE KEY", 4);
    let mask = mask_of(&protecting("server.key", &key));
    let marker = "[readignore:masked a value in server.key]";
    for body in [
        lines.join("\n"),
        lines.concat(),
        lines.join("\\n"),
        lines.join("\r\n  "),
        wrapped(&lines.concat(), 76, "\n"),
    ] {
        assert_eq!(masked(&mask, &format!("<{body}>")), format!("<{marker}>"));
    }
    assert!(masked(&mask, &wrapped(&STANDARD.encode(&key), 76, "\n")).len() < 130);
}

#[test]
fn a_binary_key() {
    let key: Vec<u8> = (0..32u8).map(|index| index.wrapping_mul(157)).collect();
    let mask = mask_of(&protecting("aes.bin", &key));
    assert!(
        mask.apply(&hex::encode(&key)).is_some() && mask.apply(&STANDARD.encode(&key)).is_some()
    );
}

#[test]
fn json_keeps_its_shape() {
    let mask = mask_of(&protecting(".env", format!("API_KEY={TOKEN}\n")));
    let mut value = json!({"a": [1, {"out": format!("x {TOKEN}")}], TOKEN: true, "z": null});
    assert_eq!(mask.apply_json(&mut value).len(), 1);
    assert_eq!(
        value.to_string(),
        json!({"a": [1, {"out": format!("x {MARKER}")}], MARKER: true, "z": null}).to_string()
    );
    assert_eq!(mask.apply_json(&mut value), []);
}

#[test]
fn a_value_that_is_cut_to_a_few_bytes() {
    let hex = "9f86d081884c7d659a2feaa0c55ad015";
    for (value, shown, after) in [
        (hex, &hex[..15], "...')"),
        (hex, &hex[..12], "\n"),
        (hex, &hex[20..], ""),
        (TOKEN, &TOKEN[..8], "…"),
        ("Juniper4821!", "Juniper48", "..."),
        ("correct-horse-battery", "correct-horse-b", "..."),
    ] {
        let mask = mask_of(&protecting(".env", format!("API_KEY={value}\n")));
        assert_eq!(masked(&mask, &format!("'{shown}{after}")), format!("'{MARKER}{after}"));
    }
}

#[test]
fn a_publishable_key_of_the_same_account_is_left_alone() {
    let mut random = fastrand::Rng::with_seed(16);
    let mut key = |kind: &str| {
        format!("{kind}_live_51{}{}", &TOKEN[..15], crate::random_token(&mut random, 82))
    };
    let mask = mask_of(&protecting(".env", format!("API_KEY={}\n", key("sk"))));
    assert_eq!(mask.apply(&key("pk")), None);
}

#[test]
fn coloured_boxed_or_escaped_by_number() {
    let mask = mask_of(&protecting(".env", "API_KEY=Juniper+4821é\n"));
    for (before, form, after) in [
        ("\x1b[31m", "Juni\x1b[m\x1b[Kper+\x1b[1;33m4821é", "\x1b[0m"),
        ("", r"Juni\u001b[0mper+4821é", ""),
        ("│ KEY │ ", "Juniper+ │\n│     │ 4821é", "    │"),
        ("| ", "Junip |\n| er+48 |\n| 21é", "   |"),
        ("\"", r"Juniper\u002B4821\u00E9", "\""),
        ("\"", r"Juniper\\u002b4821\\u00e9", "\""),
        ("b'", r"Juniper+4821\xc3\xa9", "'"),
    ] {
        let (text, expected) =
            (format!("{before}{form}{after}"), format!("{before}{MARKER}{after}"));
        assert_eq!(masked(&mask, &text), expected);
        assert_eq!(crate::streamed(&mask, Default::default(), &text, 1), expected);
    }
}
