//! The readers of secret files, the mask and `peek`. An input is a file's name, a line break and its text.
#![no_main]

use std::path::Path;

use libfuzzer_sys::fuzz_target;
use readignore::secrets::formats::Document;
use readignore::secrets::{Collector, Masker, Outline};
use readignore_fuzz::{PROJECT, SECRET, policy_at};

fn masked(masker: &Masker, text: &str, chunk_bytes: usize) -> String {
    let (mut stream, mut output) = (masker.stream(), Vec::new());
    text.as_bytes().chunks(chunk_bytes).for_each(|chunk| stream.push(chunk, &mut output));
    stream.release(&mut output);
    String::from_utf8_lossy(&output).into_owned()
}

fuzz_target!(|input: &str| {
    let Some((name, text)) = input.split_once('\n').filter(|_| !input.contains(&SECRET[..8]))
    else {
        return;
    };
    // Each `§` stands for the secret, which the fuzzer so moves to every place in a file.
    let (path, text) = (Path::new(name), text.replace('§', SECRET));
    let outline = serde_json::to_string(&Outline::new(path, text.as_bytes())).unwrap();
    assert!(!outline.contains(SECRET), "peek shows the secret: {outline}");

    let policy = policy_at(&PROJECT);
    let mut collector = Collector::new(&policy);
    collector.add_document(path, &text, Document::parse(path, &text));
    let variable = format!("API_KEY={SECRET}");
    collector.add_document(".env".as_ref(), &variable, Document::parse(".env".as_ref(), &variable));
    let masker = collector.finish();
    for chunk_bytes in [usize::MAX, 1 + text.len() % 61] {
        let output = masked(&masker, &text, chunk_bytes);
        assert!(!output.contains(SECRET), "the secret is in {output:?}");
    }
});
