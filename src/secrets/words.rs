//! Splits names and values into words, and looks them up.

/// Whether a list, written with a space on each side of every word, has this lower-case word.
pub fn listed(list: &str, word: &str) -> bool {
    let mut padded = [b' '; 24];
    let Some(slot) = padded[..23].get_mut(1..=word.len()) else { return false };
    slot.copy_from_slice(word.as_bytes());
    std::str::from_utf8(&padded[..word.len() + 2]).is_ok_and(|padded| list.contains(padded))
}

/// A long list of words with an index that the compiler builds. `SLOTS` is a power of two.
pub struct WordSet<const SLOTS: usize> {
    list: &'static str,
    /// One more than where a word starts in the list, or zero.
    starts: [u16; SLOTS],
}

impl<const SLOTS: usize> WordSet<SLOTS> {
    /// Takes lower-case words with one space between them.
    pub const fn new(list: &'static str) -> Self {
        let (bytes, mut starts) = (list.as_bytes(), [0; SLOTS]);
        let (mut start, mut end, mut count) = (0, 0, 0);
        while end <= bytes.len() {
            if end == bytes.len() || bytes[end] == b' ' {
                count += 1;
                assert!(count * 4 <= SLOTS * 3, "double SLOTS");
                let mut slot = hash(bytes.split_at(end).0.split_at(start).1) % SLOTS;
                while starts[slot] != 0 {
                    slot = (slot + 1) % SLOTS;
                }
                starts[slot] = start as u16 + 1;
                start = end + 1;
            }
            end += 1;
        }
        Self { list, starts }
    }

    /// Letter case does not count.
    pub fn has(&self, word: &str) -> bool {
        let mut slot = hash(word.as_bytes()) % SLOTS;
        while let Some(start) = usize::from(self.starts[slot]).checked_sub(1) {
            let own = self.list.as_bytes()[start..].split(|byte| *byte == b' ').next();
            if own.is_some_and(|own| own.eq_ignore_ascii_case(word.as_bytes())) {
                return true;
            }
            slot = (slot + 1) % SLOTS;
        }
        false
    }
}

const fn hash(word: &[u8]) -> usize {
    let (mut hash, mut at) = (0u32, 0);
    while at < word.len() {
        hash = (hash ^ (word[at] | 0x20) as u32).wrapping_mul(0x9e37_79b1);
        at += 1;
    }
    (hash >> 16) as usize
}

/// The runs of letters and of digits in `text`: `getHTTPKey_2` has `get`, `HTTP`, `Key` and `2`.
pub fn segments(text: &str) -> impl Iterator<Item = &str> {
    let bytes = text.as_bytes();
    let run = move |from: usize, test: fn(&u8) -> bool| {
        from + bytes[from..].iter().take_while(|b| test(b)).count()
    };
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = run(end, |byte| !byte.is_ascii_alphanumeric());
        let capitals_end = run(start, u8::is_ascii_uppercase);
        end = if bytes.get(start)?.is_ascii_digit() {
            run(start, u8::is_ascii_digit)
        } else if capitals_end - start <= 1 {
            run(capitals_end, u8::is_ascii_lowercase)
        } else {
            capitals_end - usize::from(bytes.get(capitals_end).is_some_and(u8::is_ascii_lowercase))
        };
        Some(&text[start..end])
    })
}

/// The lower-case words of a name, without its numbers. Of an endless name, the end tells most.
pub fn words(name: &str) -> Vec<String> {
    segments(&name[name.ceil_char_boundary(name.len().saturating_sub(128))..])
        .filter(|segment| !is_number(segment))
        .map(str::to_ascii_lowercase)
        .collect()
}

pub fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// For each letter, those that usually follow it in English and in identifiers.
const FOLLOWERS: [u32; 26] = letter_sets(
    b"bcdfgiklmnprstuvwxyz aceilorsuy acehiklorstuy abdeilmorstuy abcdefgilmnopqrstvwxy \
    aefilorstuy aeghilnorsu aeiortu abcdefglmnoprstvxz aosu aeils acdefilopstuvy abeilmopsu \
    acdefgiklnopstuvy abcdfgiklmnoprstuvwx aehiloprstuy lu acdefgiklmnoprstuvy acefhiklmopqstuy \
    acdefhilmoprstuwy abcdefgilmnoprst aeio aehinors ceipt eimnopst aeo",
);

const fn letter_sets(lists: &[u8]) -> [u32; 26] {
    let (mut sets, mut letter, mut at) = ([0; 26], 0, 0);
    while at < lists.len() {
        match lists[at] {
            b' ' => letter += 1,
            follower => sets[letter] |= 1 << (follower - b'a'),
        }
        at += 1;
    }
    sets
}

/// How many neighbouring characters would be rare within one word or number. It is about one pair
/// in twenty for words, one in six for `camelCase`, and two in three for generated text.
pub fn odd_pairs(text: &str) -> usize {
    let index = |letter: u8| usize::from(letter.to_ascii_lowercase() - b'a');
    let is_usual = |pair: &[u8]| match (pair[0], pair[1]) {
        (b'0'..=b'9', b'0'..=b'9') => true,
        (first @ b'a'..=b'z', second @ b'a'..=b'z')
        | (first @ b'A'..=b'Z', second @ (b'a'..=b'z' | b'A'..=b'Z')) => {
            FOLLOWERS[index(first)] >> index(second) & 1 == 1
        }
        _ => false,
    };
    text.as_bytes().windows(2).filter(|pair| !is_usual(pair)).count()
}
