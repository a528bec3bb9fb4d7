//! `readignore run`. Each Linux test runs as root and as an ordinary user: see `rig::each_user`.
#![cfg(unix)]

#[path = "../support/mod.rs"]
mod support;

#[cfg(target_os = "linux")]
mod linux;
mod seatbelt;
