//! Stand-ins for text that cannot be known without running something.
//!
//! They are Unicode noncharacters, so they flow through variables, pipes and nested shells like
//! any text. A command that holds one itself is refused.

/// Any text at all.
pub const UNKNOWN: char = '\u{fdd0}';
pub const UNKNOWN_TEXT: &str = "\u{fdd0}";
/// A variable that the hook's environment lacks. The agent's shell may have it.
pub const UNSET: char = '\u{fdd1}';
/// A variable that may have come from an `--env-file`.
pub const LOADED: char = '\u{fdd2}';
/// Unknown text that a program printed as a credential.
pub const CREDENTIAL: char = '\u{fdd3}';
/// Digits, from arithmetic that is not worked out. In a path it matches any that are on disk.
pub const NUMBER: char = '\u{fdd4}';
/// What a loop may go on adding to a value. In a path it matches as `*` does.
pub const GROWN: char = '\u{fdd5}';
/// Starts the number of a substitution that the tokenizer lifted out of a word.
pub const LIFTED: char = '\u{fdd6}';

pub fn is_mark(character: char) -> bool {
    (UNKNOWN..=LIFTED).contains(&character)
}

pub fn has_marks(text: &str) -> bool {
    !text.is_ascii() && text.contains(is_mark)
}

pub fn holds_credential(text: &str) -> bool {
    !text.is_ascii() && text.contains(CREDENTIAL)
}

pub fn unknown() -> String {
    UNKNOWN.to_string()
}

/// The text as it would be if unset variables are empty, unless one stands for all of it or for
/// its leading folder, where the shell is far more likely to have a value.
pub fn known(text: &str) -> Option<std::borrow::Cow<'_, str>> {
    if !has_marks(text) {
        return Some(text.into());
    }
    let emptied = text.replace(UNSET, "");
    let lacks_start = text.starts_with(UNSET) && (emptied.is_empty() || emptied.starts_with('/'));
    (!has_marks(&emptied) && !lacks_start).then_some(emptied.into())
}
