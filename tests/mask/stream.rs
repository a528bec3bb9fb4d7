//! Masking across chunk boundaries.

use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use readignore::secrets::Mask;

use crate::{TOKEN, mask_of, masked, pem, protecting};

fn sample_mask() -> Mask<'static> {
    let key = pem("PRIVATE KEY", 6).0;
    mask_of(&protecting(".env", format!("API_KEY={TOKEN}\nPASS=dragon\nPIN=4821\nTLS=\"{key}\"\n")))
}

#[test]
fn chunk_boundaries_change_nothing() {
    let mask = sample_mask();
    let (key, encoded) = (pem("PRIVATE KEY", 6).0, STANDARD.encode(format!("x{TOKEN}")));
    let folded = format!("{}\r\n  {}", &encoded[..5], &encoded[5..]);
    let pieces = [
        TOKEN,
        &TOKEN[..9],
        &TOKEN[3..],
        &key,
        &folded,
        "dragon",
        "fly",
        "PIN=",
        "4821",
        " ",
        "\n",
        "\n",
        "é",
        "text ",
    ];
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..500 {
        let text: String = (0..12).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let (mut stream, mut output) = (mask.masker().stream(), Vec::new());
        let most = [1, 3, 17, 200][random.usize(..4)];
        text.as_bytes()
            .chunks(random.usize(1..=most))
            .for_each(|chunk| stream.push(chunk, &mut output));
        stream.release(&mut output);
        assert_eq!(String::from_utf8(output).unwrap(), masked(&mask, &text), "{text:?}");
    }
}

#[test]
fn only_the_start_of_a_secret_is_held_back() {
    let mask = sample_mask();
    let patience = |text: &str| {
        let mut stream = mask.masker().stream();
        stream.push(text.as_bytes(), &mut Vec::new());
        stream.patience()
    };
    for text in ["Continue? ", "Working...", "50%\r", "a whole line\n", &format!("key {TOKEN}")] {
        assert_eq!(patience(text), Some(Duration::ZERO), "{text}");
    }
    assert!(patience("press q").is_some_and(|time| !time.is_zero()));
    assert_eq!(patience(&TOKEN[..6]), None);
}

#[test]
fn the_rest_of_a_secret_is_masked_after_its_start_was_released() {
    let mask = sample_mask();
    let (mut stream, mut output) = (mask.masker().stream(), Vec::new());
    for chunk in [&TOKEN[..2], &TOKEN[2..]] {
        stream.push(chunk.as_bytes(), &mut output);
        stream.release(&mut output);
    }
    assert_eq!(output, b"q8[readignore:masked API_KEY in .env]");
}
