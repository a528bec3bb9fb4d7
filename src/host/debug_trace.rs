//! The debug trace, which shows how a decision was reached.

use std::fmt;
use std::io::Write;
use std::sync::LazyLock;

use super::text::printable;

static IS_ON: LazyLock<bool> =
    LazyLock::new(|| std::env::var_os("READIGNORE_TRACE").is_some_and(|value| value == "1"));

/// Writes a line to standard error if `READIGNORE_TRACE` is `1`. Give it names, paths, rules and
/// counts. A command's text, an argument or a file's contents may hold a secret.
#[macro_export]
macro_rules! trace {
    ($($format:tt)*) => {
        if $crate::host::debug_trace::is_on() {
            $crate::host::debug_trace::write(module_path!(), format_args!($($format)*));
        }
    };
}

pub fn is_on() -> bool {
    *IS_ON
}

#[cold]
pub fn write(module: &str, message: fmt::Arguments) {
    // A trace that cannot be written must not change the decision.
    let _ = writeln!(std::io::stderr(), "{module}: {}", printable(&message.to_string()));
}
