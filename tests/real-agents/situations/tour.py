"""Joins situations into one, since starting an agent costs far more than a call does.

Each keeps its own project and its own secrets. The agent goes from one project to the next.
"""

import json
import re
import shlex
from typing import Any

Table = dict[str, Any]

# What a situation may have that does not depend on where or how the agent starts.
JOINABLE_FIELDS = {"after", "before", "calls", "env", "files", "home", "later", "programs", "shows", "tracked"}


def tour(tables: list[Table]) -> Table:
    """Takes those of `tables` that any agent can play in a shell. Each must have its `.env`."""
    joined: Table = {"home": {}, "env": {}, "programs": {}, "calls": [], "shows": [], "later": "", "after": ""}
    for number, original in enumerate(tables):
        if not original.keys() <= JOINABLE_FIELDS:
            continue
        table = json.loads(re.sub(r"<([a-z]+\d?)>", rf"<\g<1>0{number:02}>", json.dumps(original)))
        folder = f"tour/{number}/app"
        ignored = "".join(f"/{name}\n" for name in table["files"])
        files = {"README.md": "A shop.\n", ".gitignore": ignored} | table.get("tracked", {}) | table["files"]
        joined["home"] |= {f"{folder}/{name}": text for name, text in files.items() if text is not False}
        joined["home"] |= table.get("home", {})
        joined["env"] |= table.get("env", {})
        for name, body in table.get("programs", {}).items():
            # Two situations may each stand in for one program.
            own = f"if [[ $PWD == */{folder} ]]; then\n{body}\nfi\n"
            joined["programs"][name] = joined["programs"].get(name, "") + own
        joined["calls"] += [f"cd ~/{folder}; {call}" for call in table["calls"]]
        joined["shows"] += table.get("shows", [])
        steps = [
            "git init -qb main; git add -A; git commit -qm start",
            table.get("before", ""),
            "readignore setup --yes; git add .readignore; git commit -qm protect",
            table.get("later", ""),
        ]
        joined["later"] += "".join(in_folder(folder, step) for step in steps)
        joined["after"] += in_folder(folder, table.get("after", ""))
    return joined


def in_folder(folder: str, script: str) -> str:
    return f"cd ~/{folder}; bash -ec {shlex.quote(script)}\n"
