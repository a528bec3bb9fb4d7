//! The table of programs: its shape, its examples, and the real programs.
#![cfg(unix)]

mod behaviour;
mod examples;
mod project;
#[cfg(target_os = "linux")]
mod real_programs;
mod shape;
mod specs;
#[path = "../support/mod.rs"]
mod support;
