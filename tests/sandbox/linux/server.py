"""Stands in for HTTPS hosts, another port of theirs and a name server, on loopback. Then runs argv."""

import os
import socket
import ssl
import subprocess
import sys
import threading
from base64 import b64decode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Api(BaseHTTPRequestHandler):
    """Says whether a request carried the real key."""

    def do_GET(self) -> None:
        credential = self.headers.get("Authorization", "")
        if credential.startswith("Basic "):
            credential = b64decode(credential[6:]).decode()
        is_real = os.environ["SECRET"] in credential
        body = b"accepted\n" if is_real else b"rejected\n"
        if self.path == "/echo":
            body = credential.encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        """Keeps the test's output clean."""


def answer_names(server: socket.socket) -> None:
    """Gives every name the address 127.0.0.1."""
    record = bytes.fromhex("c00c 0001 0001 0000003c 0004 7f000001")
    while True:
        query, client = server.recvfrom(512)
        question = query[12 : query.index(b"\0", 12) + 5]
        count = int(question[-3] == 1)
        header = query[:2] + bytes([0x85, 0x80, 0, 1, 0, count, 0, 0, 0, 0])
        server.sendto(header + question + record * count, client)


def main() -> None:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(os.path.expanduser("~/tls/api.crt"), os.path.expanduser("~/tls/api"))
    secure, plain = (ThreadingHTTPServer(("127.0.0.1", port), Api) for port in (443, 8080))
    secure.socket = context.wrap_socket(secure.socket, server_side=True)
    names = socket.socket(type=socket.SOCK_DGRAM)
    names.bind(("127.0.0.1", 53))
    for work in (secure.serve_forever, plain.serve_forever, lambda: answer_names(names)):
        threading.Thread(target=work, daemon=True).start()
    sys.exit(subprocess.call(sys.argv[1:]))


main()
