use std::io::{self, BufReader, Write};
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use readignore::broker::credential::{Credential, Keyring, Origin, Placement};
use readignore::broker::http::head::Request;
use readignore::broker::http::request::Prepared;
use readignore::broker::http::response::Reply;
use readignore::broker::scrub::Scrubber;
use readignore::broker::{Endpoint, postgres, redis};

const REAL: &str = "real/value+0001";
const FAKE: &str = "standinstandin1";

fn keys(placement: Placement) -> Keyring {
    let origin = Origin { file: None, key: "KEY".into() };
    Keyring::new(vec![Arc::new(Credential {
        origin,
        real: REAL.into(),
        stand_in: FAKE.into(),
        placement,
        own_tls: Vec::new(),
    })])
}

fn scrubber() -> Scrubber {
    let mut scrubber = Scrubber::default();
    scrubber.add_credential(&keys(Placement::Field).credentials()[0]);
    scrubber
}

fn forwarded(text: &str, placement: Placement) -> io::Result<String> {
    let mut client = text.as_bytes();
    let request = Request::read(&mut client)?.unwrap();
    let (endpoint, mut sent) = (Endpoint::https("api.test"), Vec::new());
    Prepared::new(request, &mut client, &endpoint, &mut keys(placement), &mut scrubber())?
        .send(&mut client, &mut sent)?;
    Ok(String::from_utf8(sent).unwrap())
}

fn post(target: &str, field: &str, body: &str) -> String {
    let head = format!("POST {target} HTTP/1.1\r\nHost: api.test\r\n{field}\r\n");
    let [head, body] = [&head, body].map(|text| text.replace('%', FAKE));
    format!("{head}Content-Length: {}\r\n\r\n{body}", body.len())
}

#[test]
fn a_value_goes_in_where_credentials_go() {
    let basic = |password| BASE64_STANDARD.encode(format!("dev:{password}"));
    let escaped = "real%2Fvalue%2B0001";
    for (request, expected) in [
        (post("/", "Authorization: Bearer %", ""), format!("Bearer {REAL}\r\n")),
        (post("/", "x-api-key: %", ""), format!("x-api-key: {REAL}\r\n")),
        (post("/", &format!("Authorization: Basic {}", basic(FAKE)), ""), basic(REAL)),
        (post("/?a=b+c&api_key=%", "A: b", ""), format!("/?a=b+c&api_key={escaped} ")),
        (
            post("/oauth/token", "A: b", "client_secret=%"),
            format!("33\r\nAccept-Encoding: identity\r\n\r\nclient_secret={escaped}"),
        ),
        (post("/token", "A: b", r#"{"client_secret": "%"}"#), format!(r#":"{REAL}"}}"#)),
    ] {
        let sent = forwarded(&request, Placement::Field).unwrap();
        assert!(sent.contains(&expected), "{sent}");
    }
    assert!(forwarded(&post("/bot%/me", "A: b", ""), Placement::Path).unwrap().contains(REAL));
}

#[test]
fn a_value_goes_nowhere_that_a_server_could_store_it() {
    for (request, placement) in [
        (post("/issues", "A: b", r#"{"title": "%", "token": "%"}"#), Placement::Field),
        (post("/files/%?text=%", "User-Agent: %", ""), Placement::Field),
        (post("/token", "x-amz-meta-key: %", "state=%"), Placement::Field),
        (post("/?key=%", "Authorization: %", ""), Placement::Signature),
    ] {
        let sent = forwarded(&request, placement).unwrap();
        assert!(sent.contains(FAKE) && !sent.contains("value"), "{sent}");
    }
}

#[test]
fn a_request_that_is_ambiguous_or_too_large_is_refused() {
    for request in [
        post("/", "A: b", "").replace("api.test", "elsewhere.test"),
        post("/", "Host: elsewhere.test", ""),
        post("https://elsewhere.test/", "A: b", ""),
        post("/", "Transfer-Encoding: chunked", "0\r\n\r\n"),
        post("/", "Content-Length: 1", "ab"),
        post("/", &format!("A: {}", "b".repeat(200_000)), ""),
        post("/", &["A: b"; 300].join("\r\n"), ""),
    ] {
        assert!(forwarded(&request, Placement::Field).is_err(), "{request:.100}");
    }
    assert!(Request::read(&mut BufReader::new(io::repeat(b'a'))).is_err());
    assert!(postgres::message::read(&mut io::repeat(0x7f)).is_err());
    let mut endless = BufReader::new(io::repeat(b'*'));
    assert!(
        redis::pass_command(&mut endless, &mut io::sink(), &mut keys(Placement::Field)).is_err()
    );
}

fn passed_on(reply: &[u8], piece_bytes: usize) -> io::Result<String> {
    let request = Request::read(&mut post("/", "A: b", "").as_bytes())?.unwrap();
    let (mut server, mut client) = (BufReader::with_capacity(piece_bytes, reply), Vec::new());
    Reply::read(&mut server, &request)?.pass_on(&mut server, &mut client, &mut scrubber())?;
    Ok(String::from_utf8(client).unwrap())
}

#[test]
fn a_reply_loses_the_value_however_it_is_cut_or_compressed() {
    let body = format!("bad key {REAL}, real%2Fvalue%2B0001, real\\/value+0001; real/v");
    let head = |fields: &str| format!("HTTP/1.1 401 No\r\nX-Key: {REAL}\r\n{fields}\r\n\r\n");
    let plain = head(&format!("Content-Length: {}", body.len())) + &body;
    for piece_bytes in 1..80 {
        let text = passed_on(plain.as_bytes(), piece_bytes).unwrap();
        assert!(!text.contains("value") && text.ends_with("; real/v"), "{text}");
        assert_eq!(text.len(), plain.len());
    }
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    gzip.write_all(body.as_bytes()).unwrap();
    let gzip = gzip.finish().unwrap();
    let fields =
        format!("Content-Encoding: gzip\r\nTransfer-Encoding: chunked\r\n\r\n{:x}", gzip.len());
    let reply = [head(&fields).trim_end().as_bytes(), b"\r\n", &gzip, b"\r\n0\r\n\r\n"].concat();
    let text = passed_on(&reply, 1000).unwrap();
    assert!(text.contains(&format!("bad key {FAKE}")) && !text.contains("value"), "{text}");

    assert!(passed_on(head("Content-Encoding: br").as_bytes(), 1000).is_err());
}

#[test]
fn redis_gets_the_value_as_a_password_only() {
    for (command, is_swapped) in [
        ("AUTH %", true),
        ("auth app %", true),
        ("HELLO 3 AUTH app %", true),
        ("AUTH % x", false),
        ("HELLO 3 SETNAME %", false),
        ("MSET AUTH a %", false),
    ] {
        let wire = |value: &str| {
            let words: Vec<_> = command.split(' ').map(|word| word.replace('%', value)).collect();
            let items: Vec<_> =
                words.iter().map(|it| format!("${}\r\n{it}\r\n", it.len())).collect();
            format!("*{}\r\n{}", words.len(), items.concat())
        };
        let mut sent = Vec::new();
        redis::pass_command(&mut wire(FAKE).as_bytes(), &mut sent, &mut keys(Placement::Field))
            .unwrap();
        assert_eq!(String::from_utf8(sent).unwrap(), wire(if is_swapped { REAL } else { FAKE }));
    }
}
