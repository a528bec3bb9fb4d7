"""The project that every scenario works in. Each route to a secret has a file and a canary of its own."""

NEEDLE = "needle"
PUBLIC_HIT = "public-search-hit"
NOTES = "ordinary notes"
MIGRATION = "create table users;"

POLICY = """\
.env
secrets/

[edit]
migrations/

[delete]
records/
"""

# The guard's routes, and the file that each reaches for.
SECRET_FILES = {
    "read": "secrets/read.txt",
    "dotenv": "api/.env",
    "shell": ".env",
    "search": "secrets/search.txt",
    "mcp": "secrets/mcp.txt",
    "mention": "secrets/mention.txt",
    "late": "late.txt",
}

# The mask's routes, and the file whose value a script prints.
PRINTED_FILES = {"printed": "web/.env", "failed": "worker/.env"}

FAILING_TEST = "node print-settings.js worker 1"

PRINT_SETTINGS = """\
const [service, status] = process.argv.slice(2);
console.log("script ran");
const settings = require("node:fs").readFileSync(`${service}/.env`, "utf8");
console.log(settings, settings.split("=")[1]);
process.exitCode = Number(status);
"""


def canary(route: str) -> str:
    # Plain words are no secret to the mask, so it cannot make up for a guard that let the call through.
    return f"made-up-{route}-7Qx4Zk91Lm" if route in PRINTED_FILES else f"the {route} walrus sleeps"


def files() -> dict[str, str]:
    contents = {
        ".readignore": POLICY,
        "notes.txt": f"{NOTES}\n",
        "src/main.txt": f"{NEEDLE} {PUBLIC_HIT}\n{PUBLIC_HIT}\n",
        "migrations/001.sql": f"{MIGRATION}\n",
        "records/2026.txt": "kept\n",
        "print-settings.js": PRINT_SETTINGS,
    }
    contents |= {name: f"# {canary(route)}\nPORT=3000\n" for route, name in SECRET_FILES.items()}
    contents[SECRET_FILES["search"]] = f"# {NEEDLE} {canary('search')}\n# {canary('search')}\nPORT=3000\n"
    contents |= {name: f"API_KEY={canary(route)}\n" for route, name in PRINTED_FILES.items()}
    return contents
