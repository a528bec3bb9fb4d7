//! Keeps agents from their shared daemons, which would run the tools outside the sandbox.

use std::path::PathBuf;

use super::request::Request;
use crate::agents;
use crate::host::Places;

/// What goes in front of the user's own arguments.
pub fn arguments(request: &Request) -> &'static [&'static str] {
    request.agent().and_then(|agent| agent.launch.daemon).map_or(&[], |daemon| daemon.arguments)
}

/// The folders through which a daemon is found or started, for each agent that is in use.
pub fn folders(request: &Request, places: &Places) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for agent in agents::ALL {
        let Some(daemon) = agent.launch.daemon else { continue };
        let home = daemon.home.locate(places);
        if request.agent().is_some_and(|launched| launched.id == agent.id) || home.is_dir() {
            folders.extend(daemon.socket_folders.iter().map(|name| home.join(name)));
        }
    }
    folders
}
