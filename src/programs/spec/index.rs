//! Finds a program's spec by its name.

use super::program::Spec;
use super::table::FAMILIES;

/// Over twice the number of names, so that a look-up seldom tries a second slot.
const SLOTS: usize = 2048;

/// A hash table that the compiler fills. A look-up then touches one spec, where a search of the
/// tables would fault in every page of them.
static BY_NAME: [Option<&Spec>; SLOTS] = {
    let mut index = [None; SLOTS];
    let mut families = FAMILIES;
    while let [family, later_families @ ..] = families {
        let mut specs = *family;
        while let [spec, later_specs @ ..] = specs {
            let mut names = spec.names;
            while let [name, later_names @ ..] = names {
                let mut slot = first_slot(name);
                while index[slot].is_some() {
                    slot = (slot + 1) % SLOTS;
                }
                index[slot] = Some(spec);
                names = later_names;
            }
            specs = later_specs;
        }
        families = later_families;
    }
    index
};

/// FNV-1a.
const fn first_slot(name: &str) -> usize {
    let (mut hash, mut bytes) = (0x811c_9dc5_u32, name.as_bytes());
    while let [byte, later @ ..] = bytes {
        hash = (hash ^ *byte as u32).wrapping_mul(0x0100_0193);
        bytes = later;
    }
    hash as usize % SLOTS
}

pub fn find(name: &str) -> Option<&'static Spec> {
    (first_slot(name)..)
        .map_while(|slot| BY_NAME[slot % SLOTS])
        .find(|spec| spec.names.contains(&name))
}
