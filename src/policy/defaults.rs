//! The rules of a project that has no policy of its own.

use std::borrow::Cow;
use std::path::Path;

use super::file::PolicyFile;
use super::loader::{Context, read_file};
use super::tracked::Tracked;

/// Also the text of a project's first `.readignore`.
pub const STARTER: &str = include_str!("starter.readignore");

/// Stands for the file's name in messages.
const STARTER_NAME: &str = "built-in starter";

pub(super) fn starter_at(root: &Path, home: &Path, is_repository: bool) -> PolicyFile {
    let mut text = Cow::Borrowed(STARTER);
    if root.join(".env/pyvenv.cfg").exists() {
        // A Python environment.
        text += "\n[read, use, mask, delete]\n!/.env/\n";
    }
    let context = Context {
        path: Path::new(STARTER_NAME),
        base: root,
        home,
        ignore_case: cfg!(any(windows, target_os = "macos")),
        is_global: false,
        read: &read_file,
        label: "",
    };
    let tracked = Tracked::new(is_repository.then_some(root));
    PolicyFile { tracked: Some(tracked), ..context.parse(&text).file }
}
