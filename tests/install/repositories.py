"""Fills copies of public repositories with made-up secrets, runs `setup`, and counts what goes wrong.

    python3 tests/install/repositories.py --binary target/debug/readignore CHECKOUTS

CHECKOUTS holds clones of repositories in FILLINGS, each under the name after the slash.
"""

import argparse
import json
import random
import re
import shutil
import string
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

SECRET_LINE = re.compile(
    r"^(?:# ?)?([ ]*[\w.]*(?:SECRET|PASSWOR[DT]|_PW|TOKEN|_S?KEY|APIKEY)[ ]*[=:][ ]?).*$",
    re.IGNORECASE | re.MULTILINE,
)
PUBLIC_LINE = re.compile(r"SITE_KEY|PUBLIC", re.IGNORECASE)

# For each file: `<` and a file to copy and fill in, `<` alone to fill it in where it is, or its new
# last lines. `{}` stands for a secret.
FILLINGS = {
    "BookStackApp/BookStack": {".env": "<.env.example", "auth.json": '{"github-oauth": {"github.com": "{}"}}'},
    "Dimillian/IceCubesApp": {"IceCubesApp.xcconfig": "DEVELOPMENT_TEAM = AB12CD34EF\nDEEPL_SECRET = {}"},
    "ansible/ansible-examples": {
        "lamp_simple/group_vars/dbservers": "<",
        "wordpress-nginx/group_vars/all": "<",
        ".vault_pass.txt": "{}",
    },
    "docker/awesome-compose": {
        "postgresql-pgadmin/.env": "<",
        "pihole-cloudflared-DoH/.env": "<",
        "react-java-mysql/db/password.txt": "={}",
    },
    "dotnet/eShop": {
        "src/eShop.AppHost/appsettings.json": '={"ConnectionStrings": {"OpenAi": "Endpoint=https://a.test;Key={};"}}',
        "~/.microsoft/usersecrets/b99dbce4/secrets.json": '{"Parameters:postgres-password": "{}"}',
    },
    "fastapi/full-stack-fastapi-template": {".env": "<"},
    "sahat/hackathon-starter": {".env": "<.env.example"},
    "healthchecks/healthchecks": {
        "docker/.env": "<docker/.env.example",
        "hc/local_settings.py": "EMAIL_HOST_PASSWORD = '{}'\nDATABASES = {'default': {'PASSWORD': '{}'}}",
    },
    "lobsters/lobsters": {
        "config/master.key": "{}",
        "config/database.yml": "production:\n  adapter: trilogy\n  password: {}",
        "config/scout_apm.yml": "common:\n  name: Lobsters\n  key: {}",
        "config/initializers/production.rb": 'Pushover.API_TOKEN = "{}"\nGithub.CLIENT_SECRET = "{}"',
    },
    "GoogleCloudPlatform/microservices-demo": {
        "kustomize/key.json": '{"type": "service_account", "private_key_id": "a", "private_key": "{}"}',
        "kubernetes-manifests/db.yaml": "kind: Secret\nstringData:\n  password: {}",
    },
    "miniflux/v2": {
        "miniflux.conf": "DATABASE_URL=user=postgres password={} dbname=miniflux2\nADMIN_PASSWORD={}",
        "contrib/ansible/inventories/group_vars/miniflux_vars.yml": "<",
    },
    "spring-projects/spring-petclinic": {"src/main/resources/application-mysql.properties": "<"},
    "android/sunflower": {
        "gradle.properties": "unsplash_access_key={}",
        "~/.gradle/gradle.properties": "unsplash_access_key={}",
    },
    "symfony/demo": {".env.local": "APP_SECRET={}\nMAILER_DSN=smtp://shop:{}@mail.test:587"},
    "terraform-aws-modules/terraform-aws-eks": {
        "examples/karpenter/prod.tfvars": 'region = "eu-west-1"\nregistry_password = "{}"',
        "examples/karpenter/terraform.tfstate": '{"resources": [{"token": "{}"}]}',
    },
    "umami-software/umami": {".env": "DATABASE_URL=postgresql://umami:{}@localhost:5432/umami\nAPP_SECRET={}"},
    "dani-garcia/vaultwarden": {".env": "<.env.template", "data/config.json": '{"admin_token": "{}"}'},
    "gothinkster/node-express-realworld-example-app": {
        ".env": "DATABASE_URL=postgresql://conduit:{}@localhost/conduit\nJWT_SECRET={}\nNODE_ENV=development",
        "e2e/login.http": "POST http://localhost:3000/api/user\nAuthorization: Token {}",
    },
    "miguelgrinberg/microblog": {
        ".env": "SECRET_KEY={}\nMAIL_SERVER=localhost\nMAIL_PASSWORD={}\nMS_TRANSLATOR_KEY={}",
        "instance/config.py": "SQLALCHEMY_DATABASE_URI = 'mysql+pymysql://microblog:{}@db/microblog'",
        "deployment/supervisor/microblog.conf": 'environment=SECRET_KEY="{}"',
    },
    "koel/koel": {
        ".env": "<.env.example",
        "cypress.env.json": '{"adminPassword": "{}"}',
        "~/.config/composer/auth.json": '{"github-oauth": {"github.com": "{}"}}',
    },
}
# Committed, and rightly protected.
COMMITTED_KEYS = {".github/workflows/check/master.key"}
# Prints each file that its input names, after a line with its name.
PRINTER = """
import os, sys
for name in sys.stdin.read().split("\\0"):
    if os.path.isfile(name):
        sys.stdout.buffer.write(f"\\n=== next file: {name}\\n".encode() + open(name, "rb").read())
"""
MARKER = re.compile(r"\[readignore:masked [^]]*]")
FOLDER_NAMES = {"miniflux/v2": "miniflux", "symfony/demo": "symfony-demo"}


@dataclass
class Machine:
    """A home folder with one project in it."""

    binary: Path
    home: Path

    def run(self, *command: str, text: str = "") -> str:
        environment = {"HOME": str(self.home), "PATH": f"{self.binary.parent}:/usr/bin:/bin"}
        folder = self.home / "app"
        return subprocess.run(
            command, cwd=folder, env=environment, input=text, capture_output=True, errors="replace", check=True
        ).stdout

    def path(self, name: str) -> Path:
        return self.home / name[2:] if name.startswith("~/") else self.home / "app" / name

    def shown(self, text: str) -> str:
        """What the model gets of a program's output."""
        call = {"hook_event_name": "PostToolUse", "cwd": str(self.path(".")), "tool_name": "Bash"}
        payload = {**call, "tool_input": {"command": "./run"}, "tool_response": {"stdout": text, "stderr": ""}}
        reply = self.run("readignore", "hook", "claude-code", text=json.dumps(payload))
        return str(json.loads(reply)["hookSpecificOutput"]["updatedToolOutput"]["stdout"]) if reply.strip() else text


def fill(machine: Machine, name: str, recipe: str, rng: random.Random) -> list[str]:
    """Writes one file, and gives the secrets in it."""
    path, secrets = machine.path(name), []
    if recipe.startswith("<"):
        template = machine.path(recipe[1:] or name).read_text()
        text = SECRET_LINE.sub(lambda line: line[0] if PUBLIC_LINE.search(line[1]) else line[1] + "\0", template)
    else:
        start = path.read_text() + "\n" if path.exists() and not recipe.startswith("=") else ""
        text = start + recipe.removeprefix("=").replace("{}", "\0") + "\n"
    while "\0" in text:
        secrets.append("q7" + "".join(rng.choices(string.ascii_letters + string.digits, k=20)))
        text = text.replace("\0", secrets[-1], 1)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return secrets


@dataclass
class Outcome:
    secrets: int
    leaks: list[str]
    committed: int
    blocked: list[str]
    masked: list[str]


def masked_files(machine: Machine, names: set[str]) -> list[str]:
    """Each of these files that gets a mask when it is printed, with its first marker."""
    shown = machine.run("readignore", "wrap", "--", sys.executable, "-c", PRINTER, text="\0".join(sorted(names)))
    files = (part.split("\n", 1) for part in shown.split("\n=== next file: ")[1:])
    return [f"{name}: {marker[0]}" for name, text in files if (marker := MARKER.search(text))]


def play(machine: Machine, recipes: dict[str, str], is_verbose: bool) -> Outcome:
    machine.run("git", "init", "-q")
    machine.run("git", "add", "-A")
    (machine.home / ".claude").mkdir()
    rng = random.Random(1)
    secrets = {name: fill(machine, name, recipe, rng) for name, recipe in recipes.items()}
    said = machine.run("readignore", "setup", "--yes")
    if is_verbose:
        print(said)
    leaks = []
    for name, values in secrets.items():
        # A script may print any file, so the mask must hold even where the guard refuses.
        shown = machine.shown(machine.path(name).read_text())
        leaks += [f"{name}: {line}" for line in shown.splitlines() if any(value in line for value in values)]
    committed = set(machine.run("git", "ls-files", "-z").split("\0")[:-1]) - set(recipes) - COMMITTED_KEYS
    rows = json.loads(machine.run("readignore", "ls", "--json"))
    closed = [row["path"] for row in rows if {"read", "use"} & {rule["section"] for rule in row["rules"]}]
    blocked = [name for name in committed if any(f"{name}/".startswith(f"{it.rstrip('/')}/") for it in closed)]
    return Outcome(sum(map(len, secrets.values())), leaks, len(committed), blocked, masked_files(machine, committed))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts", type=Path)
    parser.add_argument("--binary", type=Path, required=True)
    parser.add_argument("--only", default="", help="repositories whose name holds this")
    parser.add_argument("--verbose", action="store_true", help="print what setup says")
    options = parser.parse_args()
    outcomes = []
    for repository, recipes in FILLINGS.items():
        checkout = options.checkouts / FOLDER_NAMES.get(repository, repository.split("/")[1])
        if options.only not in repository or not checkout.is_dir():
            continue
        # The index may still be written in the background.
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
            shutil.copytree(checkout, Path(home, "app"), symlinks=True)
            outcome = play(Machine(options.binary.resolve(), Path(home)), recipes, options.verbose)
        faults = {"leaks": outcome.leaks, "blocks": outcome.blocked, "masks": outcome.masked}
        print(repository, *(f"  {verb} {it}" for verb, items in faults.items() for it in items), sep="\n", flush=True)
        outcomes.append(outcome)
    leaks, secrets = sum(len(it.leaks) for it in outcomes), sum(it.secrets for it in outcomes)
    blocked, masked = sum(len(it.blocked) for it in outcomes), sum(len(it.masked) for it in outcomes)
    committed = sum(it.committed for it in outcomes)
    print(f"{len(outcomes)} repositories: {leaks} of {secrets} secrets leak.")
    print(f"Of {committed} committed files, {blocked} are blocked and {masked} get a mask.")
    return int(bool(leaks or blocked or not outcomes))


if __name__ == "__main__":
    sys.exit(main())
