"""A server on loopback that stands in for the hosts which take secrets."""

import base64
import gzip
import hashlib
import hmac
import json
import os
import re
import ssl
import subprocess
import threading
from collections.abc import Iterable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

STRANGER = "elsewhere.test"
HOSTS = [
    *("api.stripe.com", "api.openai.com", "api.github.com", "github.com", "api.shop.test", "db.shop.test"),
    *("sqs.eu-north-1.amazonaws.com", "shop-files.s3.eu-north-1.amazonaws.com", STRANGER),
]
ROOTS = Path("/etc/ssl/certs/ca-certificates.crt")
REPOSITORIES = "/tmp/repositories"


class Api(ThreadingHTTPServer):
    """Changes /etc, so it must be made on an isolated machine."""

    def __init__(self, folder: Path, secrets: Iterable[str]) -> None:
        super().__init__(("127.0.0.1", 443), Handler)
        self.secrets = list(secrets)
        self.stranger_got_a_secret = False
        openssl = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
        authority = ["-subj", "/CN=test root", "-addext", "keyUsage=keyCertSign", "-keyout", "ca.key"]
        names = ",".join(f"DNS:{host}" for host in HOSTS)
        server = ["-subj", "/CN=api", "-CA", str(ROOTS), "-CAkey", "ca.key", "-keyout", "api.key"]
        server += ["-addext", f"subjectAltName={names}", "-addext", "basicConstraints=CA:FALSE"]
        for options in ([*authority, "-out", str(ROOTS)], [*server, "-out", "api.crt"]):
            subprocess.run([*openssl, *options], cwd=folder, check=True, capture_output=True)
        Path("/etc/hosts").write_text(f"127.0.0.1 localhost {' '.join(HOSTS)}\n")
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(folder / "api.crt", folder / "api.key")
        self.socket = context.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, daemon=True).start()


class Handler(BaseHTTPRequestHandler):
    server: Api
    protocol_version = "HTTP/1.1"

    def answer(self) -> None:
        body = self.read_body()
        credential = self.headers.get("Authorization", "")
        if credential.startswith("Basic "):
            credential = base64.b64decode(credential.removeprefix("Basic ")).decode()
        request = f"{self.path} {credential} {self.headers} {body.decode(errors='replace')}"
        is_real = any(secret in request for secret in self.server.secrets)
        if credential.startswith("AWS4"):
            is_real = any(self.aws_signature(secret, body) in credential for secret in self.server.secrets)
        self.server.stranger_got_a_secret |= is_real and self.headers["Host"] == STRANGER

        verdict = "key accepted" if is_real else "key rejected"
        if self.path.startswith("/echo"):
            padding = "." * (5 << 20) if "large" in self.path else ""
            self.reply(f"{padding}bad key {credential}\n".encode())
        elif ".git/" in self.path and is_real:
            self.serve_git(body)
        elif ".git/" in self.path:
            self.reply(b"", HTTPStatus.UNAUTHORIZED, {"WWW-Authenticate": 'Basic realm="git"'})
        elif self.command == "PUT":
            self.reply(b"", fields={"ETag": verdict})
        else:
            # One object that suits each client library.
            reply = {"id": verdict, "object": "balance", "QueueUrls": [verdict]}
            self.reply(json.dumps(reply).encode(), fields={"Content-Type": "application/json"})

    do_GET = do_POST = do_PUT = answer

    def read_body(self) -> bytes:
        if "chunked" not in self.headers.get("Transfer-Encoding", ""):
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        chunks = []
        while size := int(self.rfile.readline(), 16):
            chunks.append(self.rfile.read(size))
            self.rfile.readline()
        self.rfile.readline()
        return b"".join(chunks)

    def reply(self, body: bytes, status: int = HTTPStatus.OK, fields: dict[str, str] | None = None) -> None:
        fields = fields or {}
        if "gzip" in self.headers.get("Accept-Encoding", ""):
            body, fields = gzip.compress(body), fields | {"Content-Encoding": "gzip"}
        self.send_response(status)
        for name, value in (fields | {"Content-Length": str(len(body))}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def serve_git(self, body: bytes) -> None:
        path, _, query = self.path.partition("?")
        cgi = {"PATH_INFO": path, "QUERY_STRING": query, "REQUEST_METHOD": self.command, "REMOTE_USER": "dev"}
        cgi |= {"CONTENT_TYPE": self.headers.get("Content-Type", ""), "PATH": os.defpath}
        cgi |= {"GIT_PROJECT_ROOT": REPOSITORIES, "GIT_HTTP_EXPORT_ALL": "1"}
        owner = os.stat(REPOSITORIES).st_uid
        output = subprocess.check_output(["git", "http-backend"], input=body, env=cgi, user=owner, cwd="/")
        head, _, reply = output.partition(b"\r\n\r\n")
        self.reply(reply, fields=dict(re.findall(r"(\S+): ([^\r]*)", head.decode())))

    def aws_signature(self, key: str, body: bytes) -> str:
        """For a request with a plain path and no query."""
        scope, names = re.findall(r"Credential=\w+/(\S+), SignedHeaders=(\S+),", self.headers["Authorization"])[0]
        fields = "".join(f"{name}:{self.headers[name]}\n" for name in names.split(";"))
        body_hash = self.headers.get("X-Amz-Content-SHA256", hashlib.sha256(body).hexdigest())
        digest = hashlib.sha256("\n".join([self.command, self.path, "", fields, names, body_hash]).encode())
        signature = f"AWS4{key}".encode()
        to_sign = "\n".join(["AWS4-HMAC-SHA256", self.headers["X-Amz-Date"], scope, digest.hexdigest()])
        for message in [*scope.split("/"), to_sign]:
            signature = hmac.digest(signature, message.encode(), "sha256")
        return signature.hex()

    def log_message(self, format: str, *args: object) -> None:
        """Stays quiet."""
