//! The specs, by family. A program that is not here reads each operand that names a protected file.

mod archives;
mod clouds;
mod containers;
mod copiers;
mod development;
mod git;
mod git_history;
mod hosting;
mod interpreters;
mod listers;
mod network;
mod own;
mod packages;
mod readers;
mod searchers;
pub mod shared;
mod text;
mod vaults;
mod wrappers;
mod writers;

use super::program::Spec;

pub const FAMILIES: &[&[Spec]] = &[
    archives::SPECS,
    clouds::SPECS,
    containers::SPECS,
    copiers::SPECS,
    development::SPECS,
    git::SPECS,
    hosting::SPECS,
    interpreters::SPECS,
    listers::SPECS,
    network::SPECS,
    own::SPECS,
    packages::SPECS,
    readers::SPECS,
    searchers::SPECS,
    text::SPECS,
    vaults::SPECS,
    wrappers::SPECS,
    writers::SPECS,
];
