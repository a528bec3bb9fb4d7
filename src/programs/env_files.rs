//! The dotenv files that programs load by themselves.

use crate::host::files;
use crate::shell::ShellState;

/// With `.env` loaded, unless the command has named other files.
pub fn with_default_env_file(state: &ShellState) -> ShellState {
    let mut state = state.clone();
    if state.loaded_files.is_empty()
        && let Some(file) = state.locate(".env")
        && files::exists(&file).unwrap_or(true)
    {
        state.load(file);
    }
    state
}
