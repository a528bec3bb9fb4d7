//! Connections: to programs inside the sandbox, and to the real servers.

pub mod channel;
pub mod dial;
pub mod local_server;
pub mod tls;
