//! Twins, `set` and `unset`. An input is a file's name, a line break and its text.
#![no_main]

use std::path::Path;

use libfuzzer_sys::fuzz_target;
use readignore::broker::Twin;
use readignore::secrets::edit::{Author, Edit, NewValue, apply};
use readignore_fuzz::SECRET;

fuzz_target!(|input: &str| {
    let Some((name, text)) = input.split_once('\n') else { return };
    // Each `§` stands for the secret, which the fuzzer so moves to every place in a file.
    let (path, text) = (Path::new(name), text.replace('§', SECRET));
    let Ok(twin) = Twin::new(path, text.as_bytes()) else { return };
    if !twin.withheld.iter().any(|secret| secret.credential.real == SECRET) {
        return;
    }
    assert!(!twin.text.contains(SECRET), "the twin holds the secret: {}", twin.text);

    for key in ["port", "db.port", "token"] {
        for value in [None, Some(NewValue::Given("1".to_owned()))] {
            let edit = Edit { key: key.to_owned(), value, author: Author::Agent };
            if let Ok(edited) = apply(path, text.as_bytes(), &edit) {
                assert!(String::from_utf8_lossy(&edited).contains(SECRET), "{key} lost the secret");
            }
        }
    }
});
