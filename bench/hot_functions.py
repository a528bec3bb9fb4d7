#!/usr/bin/env python3
"""Rewrites startup/hot-functions.txt, the functions that build.rs places side by side. Needs Linux and valgrind."""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from projects import SECRET, USUAL_RULES, Project

REPOSITORY = Path(__file__).resolve().parents[1]
HEADER = "# The functions that an ordinary hook call runs, commonest call first. Written by bench/hot_functions.py.\n"
CALLS: list[tuple[str, str, dict[str, str]]] = [
    ("PreToolUse", "Read", {"file_path": "src/app.js"}),
    ("PreToolUse", "Bash", {"command": 'cd src && cat app.js | head -5 && npm test "$HOME" 2>&1 | tail -20'}),
    ("PreToolUse", "Bash", {"command": "cat .env"}),
    ("PreToolUse", "Write", {"file_path": "src/app.js", "content": "x"}),
    ("PostToolUse", "Bash", {"command": "npm test"}),
]


def build() -> str:
    command = ["cargo", "rustc", "--release", "--bin", "readignore", "--", "-C", "strip=none"]
    subprocess.run(command, cwd=REPOSITORY, check=True)
    return str(REPOSITORY / "target/release/readignore")


def without_hashes(symbol: str) -> str:
    """A glob that still matches after the code around the function has changed."""
    return re.sub(r"Cs[0-9A-Za-z]+_", "Cs*_", re.sub(r"17h[0-9a-f]{16}E.*", "17h", symbol))


def libc_members() -> dict[str, str]:
    """The archive member that holds each of libc's functions. A processor's own variants stand for all."""
    archive = subprocess.check_output(["cc", "-print-file-name=libc.a"], text=True).strip()
    listing = subprocess.run(["nm", "--print-file-name", archive], capture_output=True, text=True, check=True).stdout
    found = re.findall(r":([^:]+):\w+ [TtWi] (\S+)", listing)
    return {name: "libc.a:" + re.sub(r"-(avx|evex).*", "-[ae]v*", member) for member, name in found}


def main() -> None:
    binary = sys.argv[1] if sys.argv[1:] else build()
    functions: dict[str, None] = {}
    members = libc_members()
    with tempfile.TemporaryDirectory() as home:
        project = Project(Path(home), "/usr/bin:/bin")
        project.write(".readignore", "\n".join(USUAL_RULES.split()))
        project.write("../.config/readignore/policy", (REPOSITORY / "src/install/starters/user.readignore").read_text())
        for name, text in {
            ".env": f"API_KEY={SECRET}",
            "config/prod.yml": f"token: {SECRET}",
            "src/app.js": "",
        }.items():
            project.write(name, text)
        profile = Path(home) / "profile"
        options = ["--tool=callgrind", "--demangle=no", "--compress-strings=no", f"--callgrind-out-file={profile}"]
        for event, tool, arguments in CALLS:
            call = {"cwd": str(project.root), "hook_event_name": event, "tool_name": tool, "tool_input": arguments}
            payload = project.write("../payload", json.dumps(call | {"tool_response": {"stdout": f"key {SECRET}"}}))
            with payload.open("rb") as stdin:
                project.run(["valgrind", *options, binary, "hook", "claude-code"], stdin).check_returncode()
            symbols = re.findall(r"^fn=([^'\n]*)", profile.read_text(), re.MULTILINE)
            ours = (without_hashes(symbol) for symbol in symbols if symbol.startswith(("_Z", "_R")))
            functions |= dict.fromkeys(sorted([*ours, *(members[symbol] for symbol in symbols if symbol in members)]))
    (REPOSITORY / "startup/hot-functions.txt").write_text(HEADER + "".join(f"{function}\n" for function in functions))


if __name__ == "__main__":
    main()
