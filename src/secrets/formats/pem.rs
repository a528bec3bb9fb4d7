//! `-----BEGIN ...-----` blocks, wherever they stand.

pub const BEGIN: &str = "-----BEGIN ";
const END: &str = "-----END ";
const DASHES: &str = "-----";

/// Every label that [`Block::kind`] gives for a block that hides nothing.
const PUBLIC_KINDS: [&str; 3] = ["certificate", "public key", "parameters"];

pub struct Block<'a> {
    label: &'a str,
    /// The lines between the first and the last.
    pub body: &'a str,
}

impl Block<'_> {
    /// What the block holds, in our words: the label itself could be anything.
    pub fn kind(&self) -> &'static str {
        let label = self.label.to_ascii_lowercase();
        ["private key"]
            .into_iter()
            .chain(PUBLIC_KINDS)
            .find(|kind| label.contains(kind))
            .unwrap_or("block")
    }

    pub fn is_public(&self) -> bool {
        PUBLIC_KINDS.contains(&self.kind())
    }
}

/// The blocks in `text`. One with no end runs as far as it can.
pub fn blocks(text: &str) -> impl Iterator<Item = Block<'_>> {
    text.split(BEGIN).skip(1).filter_map(|block| {
        let (label, rest) = block.split_once(DASHES)?;
        Some(Block { label, body: rest.split(END).next()?.trim() })
    })
}

/// The text outside every block.
pub fn surroundings(text: &str) -> impl Iterator<Item = &str> {
    let mut parts = text.split(BEGIN);
    parts.next().into_iter().chain(parts.filter_map(|block| Some(block.split_once(END)?.1)))
}

/// The length of the whole block that `text` starts with.
pub(super) fn length_at_start(text: &str) -> Option<usize> {
    let (_, body) = text.strip_prefix(BEGIN)?.split_once(DASHES)?;
    let (_, after) = body[body.find(DASHES)?..].strip_prefix(END)?.split_once(DASHES)?;
    Some(text.len() - after.len())
}
