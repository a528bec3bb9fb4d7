//! Kernel enforcement.

pub mod last_resort;
