//! The macOS sandbox.
