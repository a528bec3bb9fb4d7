"""Everything that a plain `setup` adds to one shell call: each registered hook, and the wrapper."""

import json
import re
import shlex
import tempfile
import time
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from projects import SECRET, Project
from table import Bench, Row, memory, milliseconds, ratio
from timing import Check, Process, Subject, Together, medians

from agents import (
    AGENTS,
    COMMAND,
    OUTPUT,
    Agent,
    Json,
    claude_call,
    claude_output,
    entries,
    installed,
    masks,
    passes,
    started,
)

# The events of a shell call that succeeds, by any agent's name for them.
CALL_EVENTS = re.compile(r"(?i)(pre|post)ToolUse$|PostToolBatch|Tool$|tool[._]|ShellExec|run_command")
HOME_FOLDERS = {"claude-code": ".claude", "cline": ".cline", "windsurf": ".codeium/windsurf", "pi": ".pi/agent"}
HOME_FOLDERS |= {"opencode": ".config/opencode", "kilocode": ".config/kilo", "kimi": ".kimi-code", "droid": ".factory"}
# As Claude Code words a command for its shell.
SCRIPT = "true && eval '{}' < /dev/null && pwd -P >| ../cwd"
PRINTING = f'echo "{OUTPUT}"'


@dataclass
class Sum:
    """The time of some subjects, less that of the ones which run without readignore too."""

    added: list[Subject]
    anyway: list[Subject] = field(default_factory=list)

    def verify(self) -> None:
        for subject in self.added + self.anyway:
            subject.verify()

    def seconds(self) -> float:
        return sum(it.seconds() for it in self.added) - sum(it.seconds() for it in self.anyway)


def hooks_by_event(agent: Agent, project: Project) -> list[list[Subject]]:
    events = agent.events(str(project.root), COMMAND).items()
    return [list(hooks_of(agent, project, event, payload)) for event, payload in events if CALL_EVENTS.search(event)]


def hooks_of(agent: Agent, project: Project, event: str, payload: Json) -> Iterator[Subject]:
    files = [project.home / agent.user_file, *([project.root / agent.project_file] if agent.project_file else [])]
    for file in (file for file in files if file.exists()):
        if agent.started_by in ("plugin", "script"):
            yield installed(agent, project, file, event, payload, passes)
            continue
        for entry in entries(file, event):
            if is_for_shell(entry, payload):
                hook = started(agent, project, entry, payload, passes)
                yield as_claude_code_starts(hook) if agent.id == "claude-code" else hook


def hooks(agent: Agent, project: Project) -> list[Subject]:
    return [hook for event in hooks_by_event(agent, project) for hook in event]


def side_by_side(agent: Agent, project: Project) -> list[Subject]:
    """As Claude Code starts the hooks of one event."""
    return [Together([it for it in event if isinstance(it, Process)]) for event in hooks_by_event(agent, project)]


def claude_code_variables(project: Project, caller: str) -> dict[str, str]:
    variables: dict[str, str] = json.loads((project.home / ".claude/settings.json").read_text())["env"]
    return variables | {"AI_AGENT": f"claude-code_{caller}", "SHELL": "/bin/bash"}


def through_prefix(shell: str, line: str, variables: dict[str, str]) -> list[str]:
    return [shell, "-c", shlex.join([variables["CLAUDE_CODE_SHELL_PREFIX"], line])]


def as_claude_code_starts(hook: Process) -> Process:
    """A hook that is a shell line goes through the prefix too."""
    project = hook.project
    hook.variables = claude_code_variables(project, "harness") | {"CLAUDE_PROJECT_DIR": str(project.root)}
    if hook.argv[1] == "-c":
        hook.argv = through_prefix(hook.argv[0], hook.argv[2], hook.variables)
    return hook


def is_for_shell(entry: Json, payload: Json) -> bool:
    matcher, tool = entry.get("matcher", "*"), payload.get("tool_name", "Bash")
    return matcher in ("", "*") or re.fullmatch(matcher, tool) is not None


def wrapper(agent: Agent, project: Project) -> Sum:
    """A command under the agent's shell wrapper, less the same command without."""

    def wrapped(command: str) -> Process | None:
        if agent.id == "claude-code":
            variables = claude_code_variables(project, "agent")
            return Process(project, through_prefix("bash", SCRIPT.format(command), variables), variables=variables)
        if agent.id == "codex":
            settings = tomllib.loads((project.home / ".codex/config.toml").read_text())
            variables = settings["shell_environment_policy"]["set"]
            return Process(project, ["bash", "-c", SCRIPT.format(command)], variables=variables)
        return None

    proof, timed = wrapped(f"echo {SECRET}"), wrapped(PRINTING)
    if proof is None or timed is None:
        return Sum([])
    proof.check = masks
    proof.verify()
    return Sum([timed], [Process(project, ["bash", "-c", SCRIPT.format(PRINTING)])])


def set_up(project: Project, agents: list[Agent]) -> Project:
    """Gives the project the starter policy, with these agents present."""
    (project.root / ".readignore").unlink()
    for agent in agents:
        (project.home / HOME_FOLDERS.get(agent.id, f".{agent.id}")).mkdir(parents=True, exist_ok=True)
    project.prepare("readignore", "setup", "--yes")
    # A folder that has only just changed is listed on each call.
    time.sleep(3)
    return project


def call(bench: Bench) -> Iterator[Row]:
    """All that a plain `setup` adds to one shell call"""
    sizes = [100, bench.workshop.large, bench.workshop.large * 10]
    yield ["Agent", "Processes", "`true`", "Wrapper alone", *(f"{size:,} files" for size in sizes), "Memory"]
    agents = [agent for agent in AGENTS if bench.wanted(agent.id)]
    # A large project takes long to make, so all agents share it.
    large = [set_up(bench.workshop.fresh(size), agents) for size in sizes[1:]]
    for agent_id in dict.fromkeys(agent.id for agent in agents):
        parts = [agent for agent in agents if agent.id == agent_id]
        projects = [set_up(bench.workshop.fresh(sizes[0]), parts), *large]
        wrappers = [wrapper(parts[0], project) for project in projects]
        ways = {agent_id: hooks}
        if agent_id == "claude-code":
            ways = {agent_id: side_by_side, f"{agent_id}, one process at a time": hooks}
        everything = [hook for part in parts for hook in hooks(part, projects[-1])] + wrappers[-1].added
        processes = [it for it in everything if isinstance(it, Process)]
        for name, way in ways.items():
            calls = [
                Sum([*(hook for part in parts for hook in way(part, project)), *wrap.added], wrap.anyway)
                for project, wrap in zip(projects, wrappers, strict=True)
            ]
            floor, alone, small = medians([Process(projects[0], ["true"]), wrappers[0], calls[0]], bench.budget * 3)
            large_floor, *times = medians([Process(projects[0], ["true"]), *calls[1:]], bench.budget * 3)
            largest = max(processes, key=lambda it: it.peak_mebibytes() or 0, default=None)
            yield [
                name,
                str(len(processes)),
                milliseconds(floor),
                ratio(alone / floor) if wrappers[0].added else "",
                ratio(small / floor),
                *(ratio(seconds / large_floor) for seconds in times),
                memory(largest) if largest else "",
            ]


def slow(bench: Bench) -> Iterator[Row]:
    """With 1 ms added to each file-system call"""
    files = bench.workshop.large // 2
    yield [f"On {files // 10:,} folders", "With no index", "With the index"]
    project = set_up(bench.workshop.fresh(files), AGENTS[:1])
    root, calls = str(project.root), "%file,getdents64"
    delay = ["strace", "-o", "/dev/null", f"--trace={calls}", f"--inject={calls}:delay_exit=1000"]
    payloads: dict[str, tuple[Json, Check]] = {
        "Read a file": (claude_call(root, "Read", {"file_path": "src/app.js"}), passes),
        "Shell pipeline": (claude_call(root, "Bash", {"command": COMMAND}), passes),
        "Output with a secret": (claude_output(root, f"401 for {SECRET}"), masks),
    }
    for name in filter(bench.wanted, payloads):
        payload, check = payloads[name]
        hook = Process(project, [*delay, "readignore", "hook", "claude-code"], project.store(payload), check)
        first = replace(hook, variables={"XDG_CACHE_HOME": tempfile.mkdtemp(dir=project.home)})
        start = time.perf_counter()
        first.verify()
        without_index = time.perf_counter() - start
        project.prepare("readignore", "index")
        yield [name, milliseconds(without_index), milliseconds(medians([hook], bench.budget)[0])]


def scan(bench: Bench) -> Iterator[Row]:
    """Scanning transcripts"""
    megabytes = bench.workshop.large // 100
    yield ["Transcripts", "`cat \\| cat`", "`scan`", "Memory"]
    project = bench.workshop.fresh()
    # Source code is most of what an agent sees.
    sources = sorted((Path(__file__).resolve().parents[1] / "src").rglob("*.rs"))
    lines = (json.dumps({"cwd": str(project.root), "content": file.read_text()}) + "\n" for file in sources)
    text = "".join(lines).encode()
    folder = project.home / ".claude/projects/app"
    folder.mkdir(parents=True)
    for number in range(megabytes // 5):
        (folder / f"{number}.jsonl").write_bytes((text * (5_000_000 // len(text) + 1))[:5_000_000] + SECRET.encode())
    scanning = Process(project, ["readignore", "scan"], check=lambda status, said: status == 1 and "API_KEY" in said)
    floor = Process(project, ["sh", "-c", f"cat {folder}/* | cat > /dev/null"])
    yield [f"{megabytes:,} MB", *bench.ratios(floor, [scanning]), memory(scanning)]
