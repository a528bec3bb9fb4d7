//! Changes one key of a settings file, and keeps every other byte.
