//! The broker's parsers. An input is a letter for the protocol, and then what arrives.
#![no_main]

use std::io::{self, BufReader};
use std::sync::Arc;

use libfuzzer_sys::fuzz_target;
use readignore::broker::credential::{Credential, Keyring, Origin, Placement};
use readignore::broker::http::head::Request;
use readignore::broker::http::request::Prepared;
use readignore::broker::http::response::Reply;
use readignore::broker::postgres::login::Login;
use readignore::broker::scrub::Scrubber;
use readignore::broker::{Endpoint, redis};
use readignore_fuzz::SECRET;

fn holds_secret(bytes: &[u8]) -> bool {
    String::from_utf8_lossy(bytes).contains(SECRET)
}

/// Collects what the server and the program were sent.
fn run(protocol: u8, input: &[u8], server: &mut Vec<u8>, client: &mut Vec<u8>) -> io::Result<()> {
    let credential = Credential {
        origin: Origin { file: None, key: "KEY".to_owned() },
        real: SECRET.to_owned(),
        stand_in: "s".repeat(SECRET.len()),
        placement: Placement::Field,
        own_tls: Vec::new(),
    };
    let mut scrubber = Scrubber::default();
    scrubber.add_credential(&credential);
    let password =
        [b"p", &(SECRET.len() as u32 + 5).to_be_bytes()[..], credential.stand_in.as_bytes(), b"\0"];
    let password = password.concat();
    let keys = &mut Keyring::new(vec![Arc::new(credential)]);
    let input = &mut BufReader::with_capacity(1 + input.len() % 61, input);
    match protocol {
        b'q' => {
            while let Some(request) = Request::read(input)? {
                let endpoint = Endpoint::https("api.test");
                Prepared::new(request, input, &endpoint, keys, &mut scrubber)?
                    .send(input, server)?;
            }
        }
        b'a' => {
            let request = Request::read(&mut &b"GET / HTTP/1.1\r\n\r\n"[..])?.unwrap();
            Reply::read(input, &request)?.pass_on(input, client, &mut scrubber)?;
        }
        b'p' => Login { user: b"app", keys, may_send_cleartext: false }
            .run((&mut password.as_slice(), &mut io::sink()), (input, server))?,
        _ => while redis::pass_command(input, server, keys)?.is_some() {},
    }
    Ok(())
}

fuzz_target!(|input: &[u8]| {
    let Some((&protocol, input)) = input.split_first() else { return };
    // In a reply, the byte 0xff stands for the real value.
    let real =
        |&byte: &u8| if byte == 0xff && protocol == b'a' { SECRET.into() } else { vec![byte] };
    let arriving: Vec<u8> = input.iter().flat_map(real).collect();
    let (mut server, mut client) = (Vec::new(), Vec::new());
    let _ = run(protocol, &arriving, &mut server, &mut client);

    assert!(!holds_secret(&client), "a reply kept the real value");
    let may_swap = protocol != b'p' && input.iter().any(|byte| b"s%=".contains(byte));
    assert!(may_swap || holds_secret(input) || !holds_secret(&server), "the real value was sent");
});
