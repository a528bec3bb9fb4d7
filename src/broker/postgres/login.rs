//! Logs in to the server for a client, which is asked for its password as plain text.

use std::io::{self, Read, Write};

use postgres_protocol::authentication::md5_hash;
use postgres_protocol::authentication::sasl::{ChannelBinding, SCRAM_SHA_256, ScramSha256};

use super::message;
use crate::broker::credential::Keyring;
use crate::broker::net::channel::invalid;

const AUTHENTICATION: u8 = b'R';
const NEGOTIATE_VERSION: u8 = b'v';
const PASSWORD: u8 = b'p';

const OK: u32 = 0;
const CLEARTEXT: u32 = 3;
const MD5: u32 = 5;
const SASL: u32 = 10;
const SASL_CONTINUE: u32 = 11;
const SASL_FINAL: u32 = 12;

pub struct Login<'a> {
    pub user: &'a [u8],
    pub keys: &'a mut Keyring,
    /// False on TLS with a certificate that no known authority has signed.
    pub may_send_cleartext: bool,
}

impl Login<'_> {
    /// Answers the server's challenges, and passes its last word on to the client.
    pub fn run(
        &mut self,
        (from_client, to_client): (&mut impl Read, &mut impl Write),
        (from_server, to_server): (&mut impl Read, &mut impl Write),
    ) -> io::Result<()> {
        let mut scram: Option<ScramSha256> = None;
        loop {
            let (tag, body) = message::read(from_server)?;
            let challenge = body.split_first_chunk();
            let (method, data) = match challenge {
                Some((method, data)) if tag == AUTHENTICATION => {
                    (u32::from_be_bytes(*method), data)
                }
                _ if tag == NEGOTIATE_VERSION => {
                    message::write(to_client, tag, &body)?;
                    continue;
                }
                _ => return message::write(to_client, tag, &body),
            };
            let answer = match (method, &mut scram) {
                (OK, None) => return message::write(to_client, tag, &body),
                (CLEARTEXT, None) if self.may_send_cleartext => {
                    [self.password(from_client, to_client)?, vec![0]].concat()
                }
                (CLEARTEXT, None) => {
                    return Err(invalid(
                        "it wants the password as plain text, and its certificate cannot be \
                         checked. Name its authority in SSL_CERT_FILE when you start the run",
                    ));
                }
                (MD5, None) => {
                    let salt = data.try_into().map_err(|_| invalid("its salt is malformed"))?;
                    let password = self.password(from_client, to_client)?;
                    (md5_hash(self.user, &password, salt) + "\0").into_bytes()
                }
                (SASL, None) => {
                    let password = self.password(from_client, to_client)?;
                    let first =
                        scram.insert(ScramSha256::new(&password, ChannelBinding::unsupported()));
                    let length = (first.message().len() as u32).to_be_bytes();
                    [SCRAM_SHA_256.as_bytes(), b"\0", &length, first.message()].concat()
                }
                (SASL_CONTINUE, Some(exchange)) => {
                    exchange.update(data)?;
                    exchange.message().to_vec()
                }
                (SASL_FINAL, Some(exchange)) => {
                    exchange.finish(data)?;
                    scram = None;
                    continue;
                }
                _ => return Err(invalid("it wants a kind of login other than a password")),
            };
            message::write(to_server, PASSWORD, &answer)?;
        }
    }

    /// The real password for the client's stand-in. Any other password is used as it is.
    fn password(&mut self, from: &mut impl Read, to: &mut impl Write) -> io::Result<Vec<u8>> {
        message::write(to, AUTHENTICATION, &CLEARTEXT.to_be_bytes())?;
        let (tag, body) = message::read(from)?;
        match body.strip_suffix(b"\0") {
            Some(given) if tag == PASSWORD => {
                Ok(self.keys.real_for(given).map_or_else(|| given.to_vec(), String::into_bytes))
            }
            _ => Err(invalid("the client gave no password")),
        }
    }
}
