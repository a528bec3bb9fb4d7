//! The bodies of private keys, however their lines are quoted, numbered or indented.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use memchr::memmem;

use super::examples::is_real_token;
use crate::secrets::alphabet::BASE64;
use crate::secrets::span::{CONTEXT_BYTES, Cut, Evidence, Found};

const PRIVATE_KEY: Evidence = Evidence::Shape("private key");
const LABEL_END: &[u8] = b"PRIVATE KEY";
const MOST_BODY_BYTES: usize = 16 * 1024;
/// Room for headers such as `Proc-Type`, or for a file's name before each line.
const MOST_GAP_BYTES: usize = 240;
/// Every line but the last is longer.
const LEAST_LINE_BYTES: usize = 40;

pub fn find(text: &[u8], found: &mut Found) {
    for at in memmem::find_iter(text, LABEL_END) {
        let before = &text[at.saturating_sub(24)..at];
        if memmem::find(before, b"BEGIN ").is_some() && memmem::find(before, b"END ").is_none() {
            find_body(text, at + LABEL_END.len(), found);
        }
    }
}

fn find_body(text: &[u8], start: usize, found: &mut Found) {
    let most = &text[start..text.len().min(start + MOST_BODY_BYTES)];
    let next_label = memmem::find(most, LABEL_END).unwrap_or(most.len());
    let footer = memmem::find(&most[..next_label], b"--END ");
    let body = &text[..start + footer.unwrap_or(next_label)];
    let (mut at, mut last_end, mut last_gap) = (start, None, None);
    while at < body.len() && at - last_end.unwrap_or(start) <= MOST_GAP_BYTES {
        let line = at..at + BASE64.leading(&body[at..]);
        at = line.end + if body.get(line.end) == Some(&b'\\') { 2 } else { 1 };
        let gap = last_end.map(|end| &body[end..line.start]);
        let is_full = line.len() >= LEAST_LINE_BYTES && is_real_token(&body[line.clone()]);
        // A short last line stands where the others stood, but for a longer line number.
        let is_in_place =
            gap.zip(last_gap).is_some_and(|(gap, last)| gap.len().abs_diff(last) <= 1);
        let is_last = line.len() >= 4
            && is_in_place
            && (footer.is_some() || line.end == text.len() || body[line.end - 1] == b'=');
        if is_full || is_last {
            match (gap.is_some_and(is_line_break), found.spans.last_mut()) {
                (true, Some(span)) => span.range.end = line.end,
                _ => found.add(line.clone(), PRIVATE_KEY),
            }
            (last_end, last_gap) = (Some(line.end), gap.map(<[u8]>::len));
        }
    }
    // A stream must not forget the header while it holds back a line of the body.
    if text.len() - last_end.unwrap_or(start) <= CONTEXT_BYTES {
        let cut = if body.len() == text.len() { Cut::Possible } else { Cut::Unlikely };
        found.leave_open(start.saturating_sub(40), cut);
    }
}

fn is_line_break(gap: &[u8]) -> bool {
    gap.iter().all(|byte| b" \t\r\n\\nr".contains(byte))
}

/// The length of the base64 that `text` starts with, if it holds a whole PEM private key, as a
/// kubeconfig's `client-key-data` does.
pub fn encoded_length(text: &[u8]) -> Option<usize> {
    let start = text.first_chunk::<48>().filter(|start| start.starts_with(b"LS0tLS1CRUdJTi"))?;
    memmem::find(&STANDARD.decode(start).ok()?, LABEL_END)?;
    Some(BASE64.leading(text)).filter(|length| *length >= 100)
}
