//! Who issues a token, and which hosts take it.

mod lookup;
mod row;
mod table;

pub use lookup::{Attempt, all_issuers, issuer_of, issuer_of_variable, token_at};
pub use row::{Issued, Issuer, KeyMode};
