//! The framing of PostgreSQL's protocol, for the messages before a session starts.

use std::io::{self, Read, Write};

use crate::broker::net::channel::invalid;

/// The server's own limit for a start-up packet is 10,000 bytes, and 65,535 for a token.
const LARGEST_MESSAGE: usize = 64 << 10;

/// A packet with no tag, as a client's first ones are. Gives what follows the length.
pub fn read_packet(reader: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut length = [0; 4];
    reader.read_exact(&mut length)?;
    match (u32::from_be_bytes(length) as usize).checked_sub(length.len()) {
        Some(size @ ..=LARGEST_MESSAGE) => {
            let mut body = vec![0; size];
            reader.read_exact(&mut body)?;
            Ok(body)
        }
        _ => Err(invalid("a message's length is out of range")),
    }
}

pub fn packet(body: &[u8]) -> Vec<u8> {
    [&(body.len() as u32 + 4).to_be_bytes(), body].concat()
}

/// A message's tag and body.
pub fn read(reader: &mut impl Read) -> io::Result<(u8, Vec<u8>)> {
    let mut tag = [0];
    reader.read_exact(&mut tag)?;
    Ok((tag[0], read_packet(reader)?))
}

pub fn write(writer: &mut impl Write, tag: u8, body: &[u8]) -> io::Result<()> {
    writer.write_all(&[&[tag], packet(body).as_slice()].concat())
}

/// An `ErrorResponse` that ends the connection.
pub fn write_fatal(writer: &mut impl Write, text: &str) -> io::Result<()> {
    write(writer, b'E', format!("SFATAL\0VFATAL\0C08004\0M{text}\0\0").as_bytes())
}

/// The user that a start-up packet names.
pub fn user_in(startup: &[u8]) -> Option<&[u8]> {
    let strings: Vec<_> = startup.get(4..)?.split(|&byte| byte == 0).collect();
    strings.chunks_exact(2).find(|pair| pair[0] == b"user").map(|pair| pair[1])
}
