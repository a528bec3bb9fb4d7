//! Splits names and values into words, and looks them up.

/// Whether a list, written with a space on each side of every word, has this lower-case word.
pub fn listed(list: &str, word: &str) -> bool {
    let mut padded = [b' '; 24];
    let Some(slot) = padded[..23].get_mut(1..=word.len()) else { return false };
    slot.copy_from_slice(word.as_bytes());
    std::str::from_utf8(&padded[..word.len() + 2]).is_ok_and(|padded| list.contains(padded))
}

/// The runs of letters and of digits in `text`: `getHTTPKey_2` has `get`, `HTTP`, `Key` and `2`.
pub fn segments(text: &str) -> impl Iterator<Item = &str> {
    let bytes = text.as_bytes();
    let run =
        move |from: usize, test: fn(&u8) -> bool| from + bytes[from..].iter().take_while(|b| test(b)).count();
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

/// The lower-case words of a name, without its numbers.
pub fn words(name: &str) -> Vec<String> {
    segments(name).filter(|segment| !is_number(segment)).map(str::to_ascii_lowercase).collect()
}

pub fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether letters could be a word: they have vowels, and no pile of consonants.
pub fn is_pronounceable(letters: &str) -> bool {
    let is_vowel = |letter: &u8| b"aeiouy".contains(&letter.to_ascii_lowercase());
    let vowels = letters.bytes().filter(is_vowel).count();
    vowels * 5 >= letters.len() && letters.as_bytes().split(is_vowel).all(|consonants| consonants.len() <= 4)
}
