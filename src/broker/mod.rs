//! Gives programs stand-ins, and puts the real values in on the wire.
//!
//! `twin` and `environment` make what programs see. `vault` knows which server each secret belongs
//! to, and `server` hands each connection to its protocol: `http`, `postgres` or `redis`.

pub mod bindings;
pub mod credential;
mod endpoint;
mod environment;
pub mod http;
mod net;
pub mod postgres;
mod proposals;
pub mod redis;
pub mod scrub;
mod server;
mod stand_in;
mod substitution;
mod suggest;
mod twin;
mod value;
mod vault;

pub use bindings::{Binding, Confirmation};
pub use credential::Origin;
pub use endpoint::{Endpoint, Protocol};
pub use environment::stand_ins_for;
pub use net::dial::resolve;
pub use proposals::{for_key, unconfirmed};
pub use server::Broker;
pub use twin::{Twin, TwinError};
pub use vault::{Route, Unbound};
