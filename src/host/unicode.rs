//! Names that differ in their bytes and still lead to one file.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

/// With accents composed (NFC), as keyboards type them. macOS often stores them apart (NFD).
pub fn composed(name: &str) -> Cow<'_, str> {
    if name.is_ascii() { name.into() } else { name.nfc().collect::<String>().into() }
}

/// One spelling for all that a file system takes as the same path. ASCII stays as it is, since the
/// matchers can ignore its case themselves.
pub fn folded(path: &[u8], ignore_case: bool) -> Cow<'_, [u8]> {
    if !ignores_normal_form(ignore_case) || path.is_ascii() {
        return path.into();
    }
    let mut folded = Vec::with_capacity(path.len());
    for chunk in path.utf8_chunks() {
        folded.extend(fold(chunk.valid(), ignore_case).bytes());
        folded.extend(chunk.invalid());
    }
    folded.into()
}

/// The other ways to write a pattern: [`folded`], and in each normal form for the programs that
/// compare bytes.
pub fn other_spellings(pattern: &str, ignore_case: bool) -> Vec<String> {
    if !ignores_normal_form(ignore_case) || pattern.is_ascii() {
        return Vec::new();
    }
    let mut others =
        vec![fold(pattern, ignore_case), pattern.nfc().collect(), pattern.nfd().collect()];
    others.sort();
    others.dedup();
    others.retain(|other| other != pattern);
    others
}

/// macOS does on every volume, and Linux in the folders where it ignores case. NTFS does not, but
/// nobody keeps two names there that only differ so.
fn ignores_normal_form(ignore_case: bool) -> bool {
    ignore_case || cfg!(target_os = "macos")
}

fn fold(text: &str, ignore_case: bool) -> String {
    let mut folded = String::with_capacity(text.len());
    for character in text.nfc() {
        if ignore_case && !character.is_ascii() {
            folded.extend(character.to_lowercase());
        } else {
            folded.push(character);
        }
    }
    folded
}
