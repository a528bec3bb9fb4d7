//! Turns an invocation into accesses, by a declared spec for each program.

pub mod spec;
