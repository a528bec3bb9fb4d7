#!/usr/bin/env python3
"""Measures readignore side by side with baselines and peers, and prints Markdown tables.

docs/benchmarks.md has the method.
"""

import argparse
import json
import os
import platform
import subprocess
import sys
import tempfile
from pathlib import Path

from projects import Workshop
from suites import agents, commands, hook, large, peers, stream
from table import Bench, Row
from timing import WrongResultError
from whole_call import call, scan, slow

from broker import broker
from sandbox import inside, start, window

ROOT = Path(__file__).resolve().parent.parent
IN_ORDER = (peers, call, slow, hook, agents, commands, large, stream, scan, start, broker, inside, window)
SUITES = {suite.__name__: suite for suite in IN_ORDER}


def build() -> Path:
    """The binary that `cargo install` would produce."""
    argv = ["cargo", "build", "--release", "--locked", "--message-format=json-render-diagnostics"]
    messages = subprocess.run(argv, cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout.splitlines()
    return next(Path(built["executable"]) for built in map(json.loads, messages) if built.get("executable"))


def print_row(cells: Row) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"some of: {', '.join(SUITES)}")
    parser.add_argument("--only", default="", metavar="TEXT", help="measure only the rows whose name holds this")
    parser.add_argument("--quick", action="store_true", help="few rounds, and 10,000 files for 100,000")
    parser.add_argument("--binary", type=Path, help="measure this binary, and build none")
    options = parser.parse_args()
    if unknown := set(options.suites) - set(SUITES):
        parser.error(f"no such suite: {', '.join(unknown)}")
    binary = (options.binary or build()).resolve()
    print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}.")
    failed = False
    with tempfile.TemporaryDirectory() as scratch:
        workshop = Workshop(Path(scratch).resolve(), binary, 10_000 if options.quick else 100_000)
        bench = Bench(workshop, 0.1 if options.quick else 0.8, lambda name: options.only.lower() in name.lower())
        for name in options.suites or SUITES:
            print(f"\n### {SUITES[name].__doc__}\n")
            try:
                for index, row in enumerate(SUITES[name](bench)):
                    print_row(row)
                    if index == 0:
                        print("|" + "---|" * len(row))
            except WrongResultError as error:
                print(f"{name}: {error}", file=sys.stderr)
                failed = True
        os.chdir(ROOT)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
