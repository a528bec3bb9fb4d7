//! The dotenv files that programs load by themselves.

use crate::shell::state::ShellState;

pub fn with_default_env_file(state: &ShellState) -> ShellState {
    let default =
        state.locate(".env").filter(|file| state.loaded_files.is_empty() && file.exists());
    ShellState {
        loaded_files: state.loaded_files.iter().cloned().chain(default).collect(),
        ..state.clone()
    }
}
