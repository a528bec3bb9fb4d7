//! Tells readignore's own files and entries from the user's. Letter case never matters.

use std::path::Path;

use super::files::{self, Lookup};
use super::text::decode_text;

const NAME: &str = "readignore";
const LARGEST_SETTINGS: usize = 64 << 20;

/// Whether a command, a setting or a file's text names readignore.
pub fn is_named_in(text: &str) -> bool {
    text.as_bytes().windows(NAME.len()).any(|part| part.eq_ignore_ascii_case(NAME.as_bytes()))
}

/// Whether a file's text names readignore. Where there is no regular file, it does not.
pub fn is_named_in_file(path: &Path) -> Lookup<bool> {
    if files::kind(path)? != Some(files::Kind::File) {
        return Ok(false);
    }
    let bytes = files::read(path, LARGEST_SETTINGS)?;
    Ok(bytes.is_some_and(|bytes| is_named_in(&decode_text(&bytes))))
}

/// Whether a path or a word ends in our name: `readignore`, `readignore.sh`, `readignore-1.2`.
pub fn has_our_name(path: impl AsRef<Path>) -> bool {
    let path = path.as_ref().as_os_str().as_encoded_bytes();
    // The first use of `memchr` probes the processor, and a duplicate hook needs it nowhere else.
    let name = path.rsplit(|byte| matches!(byte, b'/' | b'\\')).next().unwrap_or(path);
    name.get(..NAME.len()).is_some_and(|start| start.eq_ignore_ascii_case(NAME.as_bytes()))
}
