//! Where the user's and the system's files live.

use std::env;
use std::path::{Path, PathBuf};

use super::environment::home_folder;

/// The folders that readignore uses outside a project, by the XDG conventions.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Places {
    pub home: PathBuf,
    /// The parent of every program's configuration folder.
    pub xdg_config: PathBuf,
    /// Holds the user's `policy` and `config.toml`.
    pub user_config: PathBuf,
    /// Holds the system's `policy` and `config.toml`. No variable moves it.
    pub system_config: PathBuf,
    pub state: PathBuf,
    pub cache: PathBuf,
}

impl Places {
    pub fn from_environment() -> Self {
        let mut places = Self::under_home(&home_folder().unwrap_or_else(|| PathBuf::from("/")));
        let xdg = |name| env::var_os(name).map(PathBuf::from).filter(|folder| folder.is_absolute());
        if let Some(config) = xdg("XDG_CONFIG_HOME") {
            places.user_config = config.join("readignore");
            places.xdg_config = config;
        }
        places.state =
            xdg("XDG_STATE_HOME").map_or(places.state, |folder| folder.join("readignore"));
        places.cache =
            xdg("XDG_CACHE_HOME").map_or(places.cache, |folder| folder.join("readignore"));
        places
    }

    /// The places when no XDG variable is set.
    pub fn under_home(home: &Path) -> Self {
        let system = if cfg!(windows) { r"C:\ProgramData\readignore" } else { "/etc/readignore" };
        Self {
            home: home.to_owned(),
            xdg_config: home.join(".config"),
            user_config: home.join(".config").join("readignore"),
            system_config: system.into(),
            state: home.join(".local/state/readignore"),
            cache: home.join(".cache/readignore"),
        }
    }

    /// Every folder whose policy applies, the system's first. The default user folder always
    /// counts, so that a project which sets `XDG_CONFIG_HOME` cannot hide it.
    pub fn config_folders(&self) -> Vec<PathBuf> {
        let default = self.home.join(".config/readignore");
        let mut folders = vec![self.system_config.clone(), default, self.user_config.clone()];
        folders.dedup();
        folders
    }
}
