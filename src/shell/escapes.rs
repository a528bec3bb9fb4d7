//! Backslash escapes and formats, as `$'...'`, `echo -e` and `printf` read them.

use super::marks::UNKNOWN;
use super::quoting::quote;

pub fn unescape(text: &str) -> String {
    let mut bytes = Vec::with_capacity(text.len());
    let mut rest = text;
    while let Some((plain, escape)) = rest.split_once('\\') {
        bytes.extend_from_slice(plain.as_bytes());
        let (radix, skip, most) = match escape.as_bytes() {
            [b'x', ..] => (16, 1, 2),
            [b'u', ..] => (16, 1, 4),
            [b'U', ..] => (16, 1, 8),
            _ => (8, 0, 3),
        };
        let digits = escape[skip..]
            .bytes()
            .take(most)
            .take_while(|&byte| char::from(byte).is_digit(radix))
            .count();
        rest = &escape[skip + digits..];
        match (u32::from_str_radix(&escape[skip..skip + digits], radix), escape.bytes().next()) {
            (Ok(code), _) if most < 4 => bytes.push(code as u8),
            (Ok(code), _) => bytes.extend_from_slice(
                char::from_u32(code).unwrap_or('?').encode_utf8(&mut [0; 4]).as_bytes(),
            ),
            (Err(_), letter) => {
                match letter
                    .and_then(|letter| b"ntrabefv\\'\"?".iter().position(|&known| known == letter))
                {
                    Some(at) => {
                        bytes.push(b"\n\t\r\x07\x08\x1b\x0c\x0b\\'\"?"[at]);
                        rest = &escape[1..];
                    }
                    None => {
                        bytes.push(b'\\');
                        rest = escape;
                    }
                }
            }
        }
    }
    bytes.extend_from_slice(rest.as_bytes());
    String::from_utf8_lossy(&bytes).into_owned()
}

/// What `printf` prints. The format is used again while arguments remain.
pub fn printf(format: &str, arguments: &[&str], longest: usize) -> Option<String> {
    let (mut printed, mut arguments) = (String::new(), arguments.iter().copied().peekable());
    loop {
        let (mut rest, mut has_consumed) = (format, false);
        while let Some((plain, directive)) = rest.split_once('%') {
            printed.push_str(&unescape(plain));
            let letters =
                directive.trim_start_matches(|c: char| c.is_ascii_digit() || "-+ #.*".contains(c));
            let mut characters = letters.chars();
            let letter = characters.next();
            rest = characters.as_str();
            if letter == Some('%') {
                printed.push('%');
                continue;
            }
            let argument = arguments.next().unwrap_or_default();
            has_consumed = true;
            let has_width = letters.len() < directive.len();
            match if has_width { None } else { letter } {
                Some('s' | 'd') => printed.push_str(argument),
                Some('b') => printed.push_str(&unescape(argument)),
                Some('q') => printed.push_str(&quote(argument)),
                Some('c') => printed.extend(argument.chars().next()),
                _ if super::marks::has_marks(argument) => printed.push_str(argument),
                _ => printed.push(UNKNOWN),
            }
        }
        printed.push_str(&unescape(rest));
        if printed.len() > longest {
            return None;
        }
        if !has_consumed || arguments.peek().is_none() {
            return Some(printed);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_and_formats_give_bashs_text() {
        assert_eq!(unescape(r"\x2e\145\u006ev\t\q\é\xc3\xa9\"), ".env\t\\q\\éé\\");
        assert_eq!(printf(r"%s%%\0", &["a", "b"], 100).unwrap(), "a%\0b%\0");
        assert_eq!(printf("%s", &["abc"], 2), None);
    }
}
