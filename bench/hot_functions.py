#!/usr/bin/env python3
"""Rewrites startup/hot-functions.txt, the functions that build.rs places side by side. Needs Linux and valgrind."""

import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from projects import SECRET, Workshop
from suites import HOOK, hook_calls
from timing import Process
from whole_call import SCRIPT, claude_code_variables, hooks, set_up

from agents import AGENTS, claude_output

REPOSITORY = Path(__file__).resolve().parents[1]
HEADER = "# The functions that ordinary hook calls run, commonest call first. Written by bench/hot_functions.py.\n"
# They run at the start of every process, but not under valgrind, or not under a name of libc's.
START_UP_OBJECTS = [
    *("crt1.o", "crti.o", "crtbeginT.o", "libm*.a:s_*.o", "libm*.a:e_pow.o"),
    *("libc.a:dl-object.o", "libc.a:dl-setup_hash.o", "libc.a:strcmp-[ae]v*"),
]
USUAL_CALLS = ["Read a file", "Shell pipeline", "Refuse `cat .env`", "Write 100 bytes"]


def build() -> str:
    command = ["cargo", "rustc", "--release", "--bin", "readignore", "--", "-C", "strip=none"]
    subprocess.run(command, cwd=REPOSITORY, check=True)
    return str(REPOSITORY / "target/release/readignore")


def without_hashes(symbol: str) -> str:
    """A glob that still matches after the code around the function has changed."""
    # Back-references count bytes, so they move with the length of a crate's hash.
    return re.sub(r"(Cs|B)(?:(?<=s)[0-9A-Za-z]{9,11}|(?<=B)[0-9A-Za-z]{1,3})_", r"\1*_", symbol.partition(".")[0])


def libc_members() -> dict[str, str]:
    """The archive member that holds each of libc's functions. A processor's own variants stand for all."""
    archive = subprocess.check_output(["cc", "-print-file-name=libc.a"], text=True).strip()
    listing = subprocess.run(["nm", "--print-file-name", archive], capture_output=True, text=True, check=True).stdout
    found = re.findall(r":([^:]+):\w+ [TtWi] (\S+)", listing)
    return {name: "libc.a:" + re.sub(r"-(avx|evex).*", "-[ae]v*", member) for member, name in found}


def calls(workshop: Workshop) -> Iterator[Process]:
    """Under a short policy, and then all that a shell call starts after a plain `setup`."""
    plain, full = workshop.fresh(), set_up(workshop.fresh(), AGENTS[:1])
    for project in (plain, full):
        payloads = hook_calls(str(project.root))
        yield from (Process(project, HOOK, project.store(payloads[name][0])) for name in USUAL_CALLS)
    for hook in hooks(AGENTS[0], full):
        assert isinstance(hook, Process)
        argv = shlex.split(hook.argv[2]) if hook.argv[1] == "-c" else hook.argv
        yield Process(full, argv, hook.stdin, variables=hook.variables)
    variables = claude_code_variables(full, "agent")
    yield Process(full, ["readignore", SCRIPT.format("echo done")], variables=variables)
    yield Process(full, HOOK, full.store(claude_output(str(full.root), f"401 for {SECRET}")))
    yield Process(full, HOOK, full.store(hook_calls(str(full.root))["Narrow `grep -r`"][0]))


def symbols_of(call: Process) -> list[str]:
    profile = call.project.home / "profile"
    options = ["--tool=callgrind", "--demangle=no", "--compress-strings=no", f"--callgrind-out-file={profile}"]
    # The first run writes the index.
    call.verify()
    Process(call.project, ["valgrind", *options, *call.argv], call.stdin, variables=call.variables).verify()
    return re.findall(r"^fn=([^'\n]*)", profile.read_text(), re.MULTILINE)


def main() -> None:
    binary = sys.argv[1] if sys.argv[1:] else build()
    functions = dict.fromkeys(START_UP_OBJECTS)
    members = libc_members()
    with tempfile.TemporaryDirectory() as scratch:
        for symbols in map(symbols_of, calls(Workshop(Path(scratch), Path(binary), 0))):
            ours = (without_hashes(symbol) for symbol in symbols if symbol.startswith("_R") or symbol == "main")
            functions |= dict.fromkeys(sorted([*ours, *(members[symbol] for symbol in symbols if symbol in members)]))
    (REPOSITORY / "startup/hot-functions.txt").write_text(HEADER + "".join(f"{function}\n" for function in functions))


if __name__ == "__main__":
    main()
