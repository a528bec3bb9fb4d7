"""Builds the projects that are measured, each in a scratch home folder of its own."""

import base64
import json
import os
import random
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import IO

SECRET = "q8Zt3LmX0vRb7NcK2wYs9HdF4gJp"  # made up
USUAL_RULES = """
.env .env.* !.env.example *.pem *.key *.p12 *.pfx *.jks *.keystore **/id_rsa **/id_ed25519 secrets/
credentials.json service-account*.json .npmrc .netrc .pypirc *.tfvars *.tfstate /config/prod.yml .aws/
.ssh/ *.kdbx kubeconfig [edit] package-lock.json Cargo.lock migrations/ .github/workflows/ LICENSE
[delete] .git/ docs/ data/*.db [hide] node_modules/ dist/ build/ coverage/ *.log *.min.js .venv/ target/
"""
ORDINARY_VARIABLES = """
NODE_ENV=development PORT=3000 LOG_LEVEL=debug APP_URL=http://localhost:3000 AWS_REGION=eu-west-1
S3_BUCKET=shop-assets SMTP_HOST=smtp.example.com SMTP_PORT=587 SMTP_USER=mailer FEATURE_CHECKOUT=true
REDIS_URL=redis://localhost:6379 SESSION_TTL=86400 TZ=UTC WORKERS=4
"""


class Project:
    """A git repository with a policy, a `.env` of 20 variables, a private key and source files."""

    def __init__(self, home: Path, path: str) -> None:
        self.home, self.root = home, home / "app"
        self.env = {"PATH": path, "HOME": str(home), "LANG": "C.UTF-8", "READIGNORE_NO_UPDATE_CHECK": "1"}
        self.root.mkdir(parents=True)

    def which(self, program: str) -> str | None:
        return shutil.which(program, path=self.env["PATH"])

    def run(
        self, argv: Sequence[str], stdin: IO[bytes] | None = None, variables: dict[str, str] | None = None
    ) -> subprocess.CompletedProcess[bytes]:
        source, env = stdin or subprocess.DEVNULL, self.env | (variables or {})
        return subprocess.run(argv, cwd=self.root, env=env, stdin=source, capture_output=True, check=False)

    def start(self, argv: Sequence[str]) -> subprocess.Popen[str]:
        pipe = subprocess.PIPE
        return subprocess.Popen(argv, cwd=self.root, env=self.env, stdin=pipe, stdout=pipe, text=True)

    def prepare(self, *argv: str) -> None:
        ran = self.run(argv)
        if ran.returncode != 0:
            raise SystemExit(f"{' '.join(argv)} failed: {(ran.stdout + ran.stderr).decode()}")

    def write(self, name: str, text: str) -> Path:
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def store(self, value: object) -> Path:
        """Keeps a JSON value in a file outside the repository."""
        with tempfile.NamedTemporaryFile("w", dir=self.home, suffix=".json", delete=False) as file:
            json.dump(value, file)
        return Path(file.name)

    def set_rules(self, count: int) -> None:
        """Beyond the usual 40, an even mix of names, endings, paths, folders and wildcards."""
        forms = ["name{}.txt", "*.ext{}", "/vendor/lib{}/keys.json", "private{}/", "**/dump{}-*.sql"]
        extra = [forms[number % len(forms)].format(number) for number in range(count - 40)]
        self.write(".readignore", "\n".join([*USUAL_RULES.split(), "[read]", *extra, ""]))

    def fill(self, files: int) -> None:
        draw = random.Random(0)
        names = ["STRIPE_KEY", "JWT_SECRET", "SMTP_PASSWORD", "AWS_SECRET_ACCESS_KEY"]
        secrets = [f"{name}={base64.b64encode(draw.randbytes(30)).decode()}" for name in names]
        secrets += [f"API_KEY={SECRET}", "DATABASE_URL=postgres://shop:Wint3rMoon@localhost/shop"]
        self.write(".env", "\n".join([*ORDINARY_VARIABLES.split(), *secrets, ""]))
        self.write(".env.example", "\n".join([*ORDINARY_VARIABLES.split(), "API_KEY=change-me", ""]))
        body = base64.encodebytes(draw.randbytes(1218)).decode()
        self.write("certs/server.key", f"-----BEGIN PRIVATE KEY-----\n{body}-----END PRIVATE KEY-----\n")
        self.write("config/prod.yml", "database:\n  host: db.example.com\n  password: Summ3rSun!\n")
        self.write(".gitignore", ".env\n*.key\n")
        self.write("src/app.js", "const key = process.env.API_KEY;\n")
        # Ten files to a folder, ten folders to a parent.
        for number in range(files - 7):
            folder = "/".join(f"part{digit}" for digit in str(number // 10))
            self.write(f"src/{folder}/module{number}.js", "export const one = 1;\n")

    def commit(self) -> None:
        # Git compares the contents of files that are as new as its index.
        self.prepare("find", ".", "-type", "f", "-exec", "touch", "-t", "202001010000", "{}", "+")
        self.prepare("git", "init", "-q")
        self.prepare("git", "add", "-A")
        identity = ["-c", "user.name=dev", "-c", "user.email=dev@example.com", "-c", "gc.auto=0"]
        self.prepare("git", *identity, "commit", "-qm", "Start")


class Workshop:
    """Makes projects on demand, with the binary under test first on their `PATH`."""

    def __init__(self, scratch: Path, binary: Path, large: int) -> None:
        self.scratch, self.large = scratch, large
        (scratch / "bin").mkdir()
        shutil.copy(binary, scratch / "bin/readignore")
        self.path = f"{scratch / 'bin'}{os.pathsep}{os.environ['PATH']}"
        self._shared = cache(self.fresh)

    def fresh(self, files: int = 100) -> Project:
        project = Project(Path(tempfile.mkdtemp(dir=self.scratch)), self.path)
        project.fill(files)
        project.set_rules(40)
        project.commit()
        return project

    def shared(self, files: int = 100, rules: int = 40) -> Project:
        """The one project of this size, which has these rules until the next call."""
        project = self._shared(files)
        project.set_rules(rules)
        return project


def log_text(size: int) -> str:
    """Output as a busy server writes it."""
    draw = random.Random(1)
    routes = ["/api/orders", "/api/session/refresh", "/assets/app.js", "/checkout?step=payment", "/health"]
    lines = (
        f"2026-03-{day % 28 + 1:02}T10:{day % 60:02}:07Z INFO GET {draw.choice(routes)} status=200 "
        f"took={draw.randrange(900)}ms request={draw.randbytes(8).hex()} user=customer{draw.randrange(9999)}\n"
        for day in range(size // 80 + 1)
    )
    return "".join(lines)[:size]
