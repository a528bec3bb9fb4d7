//! Reads one request from a program, and sends it on with real values.

use std::io::{self, BufRead, Write};

use super::body::{Body, Framing};
use super::head::Request;
use super::{sigv4, swap};
use crate::broker::credential::Keyring;
use crate::broker::endpoint::{Endpoint, Protocol};
use crate::broker::net::channel::{for_each_piece, invalid};
use crate::broker::scrub::Scrubber;

const LARGEST_TOKEN_REQUEST: u64 = 64 << 10;
/// Only for a signed request that does not state its body's hash. S3's uploads do.
const LARGEST_SIGNED_BODY: u64 = 16 << 20;

/// A request that is ready to be sent, but for a body that is still to be read.
pub struct Prepared {
    pub request: Request,
    framing: Framing,
    whole_body: Option<Vec<u8>>,
}

impl Prepared {
    pub fn new(
        mut request: Request,
        client: &mut impl BufRead,
        endpoint: &Endpoint,
        keys: &mut Keyring,
        scrubber: &mut Scrubber,
    ) -> io::Result<Self> {
        // Servers that share an address tell their sites apart by these, and not by TLS's name.
        let named =
            request.fields.single("host").and_then(|it| Endpoint::parse(it, Protocol::Https));
        if named.is_none_or(|it| it.host != endpoint.host) || !request.target.starts_with('/') {
            return Err(invalid("the request names another host than its connection"));
        }
        let framing = Framing::of(&request.fields, Framing::Length(0))?;
        let mut body = Body::new(client, framing);
        let mut whole_body = None;

        if let Some(authorization) = sigv4::Authorization::of(&request) {
            let hash = match request.fields.single("x-amz-content-sha256") {
                Some(stated) => stated.to_owned(),
                None => sigv4::hash(whole_body.insert(body.read_whole(LARGEST_SIGNED_BODY)?)),
            };
            let real_key = authorization.real_key(&request, &hash, keys);
            swap::head(&mut request, keys, scrubber)?;
            if let Some(key) = real_key {
                authorization.sign_again(&mut request, &hash, &key);
            }
        } else {
            swap::head(&mut request, keys, scrubber)?;
            let is_large = matches!(framing, Framing::Length(it) if it > LARGEST_TOKEN_REQUEST);
            if swap::asks_for_token(&request) && !is_large {
                let swapped = swap::token_request(body.read_whole(LARGEST_TOKEN_REQUEST)?, keys);
                request.fields.remove("transfer-encoding");
                request.fields.set("Content-Length", swapped.len().to_string());
                whole_body = Some(swapped);
            }
            ask_for_what_can_be_scrubbed(&mut request);
        }
        let framing = Framing::of(&request.fields, Framing::Length(0))?;
        Ok(Self { request, framing, whole_body })
    }

    pub fn send(&self, client: &mut impl BufRead, server: &mut impl Write) -> io::Result<()> {
        server.write_all(&self.request.to_bytes())?;
        if let Some(body) = &self.whole_body {
            self.framing.write(server, body)?;
            return self.framing.finish(server, b"\r\n");
        }
        let mut body = Body::new(client, self.framing);
        for_each_piece(&mut body, |piece| self.framing.write(server, piece))?;
        self.framing.finish(server, &body.trailers)
    }
}

fn ask_for_what_can_be_scrubbed(request: &mut Request) {
    let coding = if request.fields.lists("accept-encoding", "gzip") { "gzip" } else { "identity" };
    request.fields.set("Accept-Encoding", coding);
    request.fields.remove("sec-websocket-extensions");
}
