"""Fills copies of public repositories with made-up secrets, runs `setup`, and counts what goes wrong.

    python3 tests/install/repositories.py --binary target/debug/readignore CHECKOUTS

CHECKOUTS holds a clone of each repository in FILLINGS, under the name after the slash.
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
}
# Committed, and rightly protected.
COMMITTED_KEYS = {".github/workflows/check/master.key"}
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
            command, cwd=folder, env=environment, input=text, capture_output=True, text=True, check=True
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


def play(machine: Machine, recipes: dict[str, str], is_verbose: bool) -> tuple[int, int, list[str], list[str]]:
    """Gives the numbers of secrets and of committed files, the leaks, and the committed files that are blocked."""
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
    return sum(map(len, secrets.values())), len(committed), leaks, blocked


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts", type=Path)
    parser.add_argument("--binary", type=Path, required=True)
    parser.add_argument("--only", default="", help="repositories whose name holds this")
    parser.add_argument("--verbose", action="store_true", help="print what setup says")
    options = parser.parse_args()
    totals = [0, 0, 0, 0]
    for repository, recipes in FILLINGS.items():
        if options.only not in repository:
            continue
        with tempfile.TemporaryDirectory() as home:
            checkout = options.checkouts / FOLDER_NAMES.get(repository, repository.split("/")[1])
            shutil.copytree(checkout, Path(home, "app"), symlinks=True)
            machine = Machine(options.binary.resolve(), Path(home))
            secrets, committed, leaks, blocked = play(machine, recipes, options.verbose)
        print(repository, *(f"  leaks {it}" for it in leaks), *(f"  blocks {it}" for it in blocked), sep="\n")
        totals = [sum(pair) for pair in zip(totals, (len(leaks), secrets, len(blocked), committed), strict=True)]
    print("{} of {} secrets leak; {} of {} committed files are blocked".format(*totals))
    return int(bool(totals[0] or totals[2]))


if __name__ == "__main__":
    sys.exit(main())
