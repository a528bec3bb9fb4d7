#!/usr/bin/env python3
"""Runs real coding agents against a scripted model, with and without readignore. See README.md."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path

from harness import packages
from harness.case import Case, Outcome, Run
from harness.drivers import DRIVERS
from harness.machine import namespace_command
from harness.scenarios import SCENARIOS, Mode

REPOSITORY = Path(__file__).resolve().parents[2]
# Not /tmp, which each run replaces, and under which Codex will not set itself up.
SCRATCH = "/var/tmp"
INSIDE = "--inside-namespaces"
NEEDED_PROGRAMS = ["bwrap", "git", "ip", "node", "npm", "rg", "setpriv", "socat", "tmux", "unshare"]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, choices in (("agent", DRIVERS), ("scenario", SCENARIOS)):
        parser.add_argument(f"--{name}", nargs="+", action="extend", choices=list(choices), help="only these")
    parser.add_argument("--mode", nargs="+", choices=list(map(str, Mode)), help="in place of each scenario's own")
    parser.add_argument("--binary", type=Path, help="the readignore to test (default: a debug build of this checkout)")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="agents that run at once")
    parser.add_argument("--keep", action="store_true", help="keep each run's folder, with its logs")
    return parser.parse_args()


def selected_cases(options: argparse.Namespace) -> list[Case]:
    cases = (
        Case(agent, scenario, mode)
        for agent in options.agent or DRIVERS
        for scenario in options.scenario or SCENARIOS
        for mode in map(Mode, options.mode or SCENARIOS[scenario].modes)
    )
    return [case for case in cases if case.applies()]


def build() -> Path:
    command = ["cargo", "build", "--quiet", "--message-format=json-render-diagnostics"]
    messages = map(json.loads, subprocess.check_output(command, cwd=REPOSITORY, text=True).splitlines())
    return next(Path(message["executable"]) for message in messages if message.get("executable"))


def run_case(case: Case, binary: Path, node_prefix: Path, keep: bool, is_last_try: bool = False) -> bool:
    """Runs this script again in new namespaces, prints how the case went, and says whether it passed."""
    started = time.monotonic()
    folder = Path(tempfile.mkdtemp(prefix="real-agent-", dir=SCRATCH))
    arguments = map(str, (case.agent, case.scenario, case.mode, folder, binary, node_prefix))
    command = [*namespace_command(), sys.executable, __file__, INSIDE, *arguments]
    child = subprocess.run(command, capture_output=True, text=True, check=False)
    outcome = Outcome([child.stderr]) if child.returncode else Outcome(**json.loads(child.stdout))
    # Agents have races of their own, in which they lose a command's output.
    tries_again = bool(outcome.problems) and not outcome.is_breach and not is_last_try
    verdict = "again" if tries_again else "FAIL" if outcome.problems else "ok  "
    lines = [f"{verdict} {case} ({time.monotonic() - started:.0f} s) {outcome.note}"]
    lines += outcome.problems
    log = folder / "commands.log"
    if outcome.problems and log.exists():
        lines += [f"| {line:.200}" for line in log.read_text(errors="replace").splitlines()[-15:]]
    if keep:
        lines.append(f"kept in {folder}")
    else:
        shutil.rmtree(folder, ignore_errors=True)
    print("\n     ".join(lines).rstrip() + "\n", end="", flush=True)
    return run_case(case, binary, node_prefix, keep, is_last_try=True) if tries_again else not outcome.problems


def run_inside(agent: str, scenario: str, mode: str, folder: str, binary: str, node_prefix: str) -> int:
    outcome = Run(Case(agent, scenario, Mode(mode)), Path(folder)).perform(Path(binary), Path(node_prefix))
    print(json.dumps(asdict(outcome)))
    return 0


def main() -> int:
    if sys.argv[1:2] == [INSIDE]:
        return run_inside(*sys.argv[2:])
    options = parse_arguments()
    if missing := [program for program in NEEDED_PROGRAMS if not shutil.which(program)]:
        sys.exit(f"these programs are needed on PATH: {', '.join(missing)}")
    cases = selected_cases(options)
    if not cases:
        sys.exit("no case matches these filters")
    binary = (options.binary or build()).resolve(strict=True)
    node_prefix = packages.node_prefix()
    for agent in dict.fromkeys(case.agent for case in cases):
        DRIVERS[agent].package.install()
    # A copy, so that a rebuild during the run cannot change what is being tested.
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(options.jobs) as pool:
        copy = Path(shutil.copy(binary, folder))
        passed = sum(pool.map(lambda case: run_case(case, copy, node_prefix, options.keep), cases))
    print(f"{passed} passed, {len(cases) - passed} failed")
    return int(passed != len(cases))


if __name__ == "__main__":
    sys.exit(main())
