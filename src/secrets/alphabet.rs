//! The sets of bytes that tokens are made of.

/// A set of kinds of ASCII bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Alphabet(u16);

pub const NOTHING: Alphabet = Alphabet(0);
pub const DIGITS: Alphabet = Alphabet(1);
const LOWER_A_TO_F: Alphabet = Alphabet(1 << 1);
const LOWER_G_TO_Z: Alphabet = Alphabet(1 << 2);
const UPPER_A_TO_F: Alphabet = Alphabet(1 << 3);
const UPPER_G_TO_Z: Alphabet = Alphabet(1 << 4);
pub const DASH: Alphabet = Alphabet(1 << 5);
pub const UNDERSCORE: Alphabet = Alphabet(1 << 6);
const PLUS_AND_SLASH: Alphabet = Alphabet(1 << 7);
const EQUALS: Alphabet = Alphabet(1 << 8);
pub const DOT: Alphabet = Alphabet(1 << 9);
pub const TILDE: Alphabet = Alphabet(1 << 10);
pub const PERCENT: Alphabet = Alphabet(1 << 11);
pub const COLON: Alphabet = Alphabet(1 << 12);

const LOWER_LETTERS: Alphabet = LOWER_A_TO_F.and(LOWER_G_TO_Z);
pub const UPPER_LETTERS: Alphabet = UPPER_A_TO_F.and(UPPER_G_TO_Z);
pub const LETTERS: Alphabet = LOWER_LETTERS.and(UPPER_LETTERS);
pub const HEX: Alphabet = DIGITS.and(LOWER_A_TO_F).and(UPPER_A_TO_F);
pub const UUID: Alphabet = HEX.and(DASH);
/// Lower-case letters and digits.
pub const LOWER: Alphabet = LOWER_LETTERS.and(DIGITS);
/// Capitals and digits.
pub const UPPER: Alphabet = UPPER_LETTERS.and(DIGITS);
pub const ALNUM: Alphabet = LETTERS.and(DIGITS);
pub const WORD: Alphabet = ALNUM.and(UNDERSCORE);
/// Base64 for URLs, without padding.
pub const URL64: Alphabet = WORD.and(DASH);
/// Either kind of base64, without padding.
pub const UNPADDED64: Alphabet = URL64.and(PLUS_AND_SLASH);
/// Either kind of base64.
pub const ANY64: Alphabet = UNPADDED64.and(EQUALS);
pub const BASE64: Alphabet = ALNUM.and(PLUS_AND_SLASH).and(EQUALS);
pub const DOTTED: Alphabet = URL64.and(DOT);

static KINDS: [Alphabet; 256] = {
    let (mut kinds, mut byte) = ([NOTHING; 256], 0);
    while byte < 128 {
        kinds[byte as usize] = match byte {
            b'0'..=b'9' => DIGITS,
            b'a'..=b'f' => LOWER_A_TO_F,
            b'g'..=b'z' => LOWER_G_TO_Z,
            b'A'..=b'F' => UPPER_A_TO_F,
            b'G'..=b'Z' => UPPER_G_TO_Z,
            b'-' => DASH,
            b'_' => UNDERSCORE,
            b'+' | b'/' => PLUS_AND_SLASH,
            b'=' => EQUALS,
            b'.' => DOT,
            b'~' => TILDE,
            b'%' => PERCENT,
            b':' => COLON,
            _ => NOTHING,
        };
        byte += 1;
    }
    kinds
};

impl Alphabet {
    #[inline(always)]
    pub fn of(byte: u8) -> Self {
        KINDS[usize::from(byte)]
    }

    #[inline(always)]
    pub const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[inline(always)]
    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    #[inline(always)]
    pub fn has(self, byte: u8) -> bool {
        self.meets(Self::of(byte))
    }

    /// How many of the first bytes of `text` are in it.
    pub fn leading(self, text: &[u8]) -> usize {
        text.iter().position(|byte| !self.has(*byte)).unwrap_or(text.len())
    }

    /// How many of the last bytes of `text` are in it.
    pub fn trailing(self, text: &[u8]) -> usize {
        text.iter().rev().position(|byte| !self.has(*byte)).unwrap_or(text.len())
    }
}
