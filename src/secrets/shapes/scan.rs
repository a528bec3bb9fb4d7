//! Runs every search for a shape.

use super::{headers, passwords, private_keys, tokens};
use crate::secrets::span::Found;

/// No shape fits in less.
const LEAST_TEXT_BYTES: usize = 8;

/// Adds the shapes in `text` to `found`, in no order.
pub fn find_shapes(text: &[u8], found: &mut Found) {
    if text.len() >= LEAST_TEXT_BYTES {
        tokens::find(text, found);
        headers::find(text, found);
        passwords::find(text, found);
        private_keys::find(text, found);
    }
}

/// Adds only issuers' tokens, web tokens, labelled keys and private keys.
pub fn find_keys(text: &[u8], found: &mut Found) {
    if text.len() >= LEAST_TEXT_BYTES {
        tokens::find(text, found);
        private_keys::find(text, found);
    }
}
