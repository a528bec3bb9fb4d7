//! Secrets that their shape gives away, in any text. Here doubt means ordinary: hashes, ids,
//! placeholders and documentation's examples stay.

mod examples;
mod headers;
mod passwords;
mod private_keys;
mod scan;
mod tokens;

pub use scan::{find_keys, find_shapes};
