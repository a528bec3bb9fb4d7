//! Text on its way in from files and out to people.

use std::borrow::Cow;
use std::{fs, io, path::Path};

/// Decodes UTF-8, or UTF-16 with a byte order mark.
pub fn decode_text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Reads a file with [`decode_text`].
pub fn read_text(path: &Path) -> io::Result<String> {
    Ok(decode_text(&fs::read(path)?).into_owned())
}

/// Escapes the characters with which a file name could steer a terminal or disguise a message.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control()
            || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}
