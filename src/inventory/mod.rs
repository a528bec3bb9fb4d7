//! The index of a project's protected files, links and policy files.
