//! The policy reader.
#![no_main]

use std::path::Path;

use libfuzzer_sys::fuzz_target;
use readignore::host::decode_text;
use readignore::policy::{Error, PolicyFile, Section};
use readignore_fuzz::PROJECT;

const PATHS: [&str; 6] = [".env", "a", "a/b", "a/b/c.pem", "node_modules/x", "src/é [1].js"];

fn parse(text: &str) -> Result<PolicyFile, Error> {
    PolicyFile::parse(text, &PROJECT.join(".readignore"), &PROJECT, PROJECT.parent().unwrap())
}

fn matches(file: &PolicyFile, path: &Path, is_folder: bool, section: Section) -> bool {
    file.matching(&PROJECT.join(path), is_folder, section).is_some()
}

fn verdicts(file: &PolicyFile) -> Vec<bool> {
    PATHS
        .iter()
        .flat_map(|path| Section::ALL.map(|section| matches(file, path.as_ref(), false, section)))
        .collect()
}

fuzz_target!(|bytes: &[u8]| {
    let text = decode_text(bytes);
    let file = match parse(&text) {
        Ok(file) => file,
        Err(error) => {
            assert!(!error.problems.is_empty());
            return assert!(
                error
                    .problems
                    .iter()
                    .all(|problem| !problem.cause.is_empty() && !problem.cure.is_empty())
            );
        }
    };
    file.inert_negations();
    for rule in file.rules().filter(|rule| *rule.file == *file.path) {
        assert!(text.contains(&rule.text) && rule.line > 0, "{rule} is not in the file");
    }
    for (path, section) in
        PATHS.into_iter().flat_map(|path| Section::ALL.map(|section| (Path::new(path), section)))
    {
        let is_reallowed =
            matches(&file, path, true, section) && !matches(&file, &path.join("x"), false, section);
        assert!(!is_reallowed, "a file below the matched folder {path:?} is free");
    }

    let extended =
        parse(&format!("{text}\n[read]\n/canary\n")).expect("a sound rule broke the policy");
    assert!(
        matches(&extended, "canary".as_ref(), false, Section::Read),
        "what came before swallowed a rule"
    );

    if !text.contains(['\r', '\u{feff}']) {
        let on_windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let saved: Vec<u8> = on_windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let reread = parse(&decode_text(&saved)).expect("UTF-16 and CRLF broke the policy");
        assert_eq!(verdicts(&reread), verdicts(&file), "UTF-16 and CRLF changed a verdict");
    }
});
