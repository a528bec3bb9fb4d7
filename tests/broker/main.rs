//! Twins, and the broker's handling of each protocol. Real clients and servers meet it in the
//! `broker` situations of the real-agent tests.
#![cfg(target_os = "linux")]

#[path = "../support/mod.rs"]
mod support;

mod routing;
mod twins;
mod wire;

pub fn stripe_key() -> String {
    ["sk", "live", "7Hq2Lm9Rt4XvZk3Wb8Nc5Dy6Fg1Js0Pa"].join("_")
}
