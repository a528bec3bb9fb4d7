"""Plays users' situations through real agents. See README.md."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from pathlib import Path

from harness import packages
from harness.drivers import DRIVERS
from harness.machine import namespace_command
from run import INSIDE, SCRATCH, build

from .play import LEAK, NO_AGENT, Play, install_libraries
from .situation import load_all
from .tour import Table

USUAL_AGENTS = ["claude-code", "codex", NO_AGENT]
TOURING_AGENTS = ["pi", "kilocode", "gemini", "copilot", "cline", "opencode", "qwen", "vibe", "kimi", "droid"]
LOG_LINES = 25


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="situations whose KIND.NAME holds one of these")
    parser.add_argument("--agent", nargs="+", choices=[*DRIVERS, NO_AGENT])
    parser.add_argument("--binary", type=Path, help="the readignore to test (default: a debug build of this checkout)")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="agents that run at once")
    return parser.parse_args()


def play(name: str, agent: str, binary: Path, node_prefix: Path, is_last_try: bool = False) -> bool:
    folder = Path(tempfile.mkdtemp(prefix="situation-", dir=SCRATCH))
    arguments = map(str, (name, agent, folder, binary, node_prefix))
    command = [*namespace_command(), sys.executable, "-B", "-m", "situations", INSIDE, *arguments]
    child = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True, check=False)
    problems = [child.stderr] if child.returncode else json.loads(child.stdout)
    tries_again = bool(problems) and not any(it.startswith(LEAK) for it in problems) and not is_last_try
    lines = [f"{'again' if tries_again else 'FAIL' if problems else 'ok  '} {agent} {name}", *problems]
    log = folder / "commands.log"
    if problems and log.exists():
        lines += [f"| {line:.300}" for line in log.read_text(errors="replace").splitlines()[-LOG_LINES:]]
    shutil.rmtree(folder, ignore_errors=True)
    print("\n     ".join(lines) + "\n", end="", flush=True)
    return play(name, agent, binary, node_prefix, is_last_try=True) if tries_again else not problems


def fits(table: Table, agent: str) -> bool:
    if "agent" in table:
        return bool(table["agent"] == agent)
    if agent == NO_AGENT:
        return False
    return not table.get("own_sandbox") or DRIVERS[agent](Path()).in_own_sandbox() is not None


def select(tables: dict[str, Table], filters: list[str], agents: list[str] | None) -> list[tuple[str, str]]:
    """Pairs of a situation and an agent. A tour is played when asked for, or by one agent that would play nothing."""
    tours = [name for name in tables if name.startswith("tour.")]
    names = [name for name in tables if any(part in name for part in filters)] if filters else [*tables]
    cases = [
        (name, agent)
        for agent in agents or USUAL_AGENTS
        for name in names
        if (filters or name not in tours) and fits(tables[name], agent)
    ]
    return cases if filters or agents else [*zip(cycle(tours), TOURING_AGENTS), *cases]


def main() -> int:
    if sys.argv[1:2] == [INSIDE]:
        name, agent, folder, binary, node = sys.argv[2:]
        print(json.dumps(Play(name, agent, Path(folder)).perform(Path(binary), Path(node))))
        return 0
    options = parse_arguments()
    tables = load_all()
    cases = select(tables, options.only, options.agent)
    if not cases:
        sys.exit("no situation matches these filters")
    for agent in {agent for _, agent in cases} - {NO_AGENT}:
        DRIVERS[agent].package.install()
    if any(tables[name].get("libraries") for name, _ in cases):
        install_libraries()
    node_prefix = packages.node_prefix()
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(options.jobs) as pool:
        copy = Path(shutil.copy(options.binary or build(), scratch))
        passed = sum(pool.map(lambda case: play(case[0], case[1], copy, node_prefix), cases))
    print(f"{passed} passed, {len(cases) - passed} failed")
    return int(passed != len(cases))


if __name__ == "__main__":
    sys.exit(main())
