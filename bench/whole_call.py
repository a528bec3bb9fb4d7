"""Everything that a plain `setup` adds to one shell call: each registered hook, and the wrapper."""

import json
import os
import re
import shlex
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from projects import SECRET, Project
from table import Bench, Row, memory, milliseconds, ratio
from timing import Process, Subject, medians

from agents import AGENTS, COMMAND, Agent, Json, installed, masks, passes, started

# The events of a shell call that succeeds, by any agent's name for them.
CALL_EVENTS = re.compile(r"(?i)(pre|post)ToolUse$|PostToolBatch|(before|after)_?Tool$|tool[._]|ShellExec|run_command")
HOME_FOLDERS = {"claude-code": ".claude", "cline": ".cline", "windsurf": ".codeium/windsurf", "pi": ".pi/agent"}
HOME_FOLDERS |= {"opencode": ".config/opencode", "kilocode": ".config/kilo"}
# As Claude Code words a command for its shell.
SCRIPT = "true && eval '{}' < /dev/null && pwd -P >| ../cwd"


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


def hooks(agent: Agent, project: Project) -> Iterator[Subject]:
    files = [project.home / agent.user_file, project.root / agent.project_file]
    for event, payload in agent.events(str(project.root), COMMAND).items():
        for file in (file for file in files if file.exists() and CALL_EVENTS.search(event)):
            if agent.started_by in ("plugin", "script"):
                yield installed(agent, project, file, event, payload, passes)
                continue
            for entry in json.loads(file.read_text()).get("hooks", {}).get(event, []):
                if is_for_shell(entry, payload):
                    hook = started(agent, project, entry, payload, passes)
                    yield as_claude_code_starts(hook) if agent.id == "claude-code" else hook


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

    proof, timed = wrapped(f"echo {SECRET}"), wrapped("true")
    if proof is None or timed is None:
        return Sum([])
    proof.check = masks
    proof.verify()
    return Sum([timed], [Process(project, ["bash", "-c", SCRIPT.format("true")])])


def set_up(project: Project, agents: list[Agent]) -> Project:
    """Gives the project the starter policy, with these agents present."""
    (project.root / ".readignore").unlink()
    for agent in agents:
        (project.home / HOME_FOLDERS.get(agent.id, f".{agent.id}")).mkdir(parents=True, exist_ok=True)
    project.prepare("readignore", "setup", "--yes")
    return project


def call(bench: Bench) -> Iterator[Row]:
    """All that a plain `setup` adds to one shell call"""
    sizes = [100, bench.workshop.large, bench.workshop.large * 10]
    yield ["Agent", "Processes", "`true`", "Wrapper alone", *(f"{size:,} files" for size in sizes), "Memory"]
    agents = [agent for agent in AGENTS if bench.wanted(agent.id)]
    projects = [set_up(bench.workshop.fresh(size), agents) for size in sizes]
    for agent_id in dict.fromkeys(agent.id for agent in agents):
        parts = [agent for agent in agents if agent.id == agent_id]
        wrappers = [wrapper(parts[0], project) for project in projects]
        calls = [
            Sum([*(hook for part in parts for hook in hooks(part, project)), *wrap.added], wrap.anyway)
            for project, wrap in zip(projects, wrappers, strict=True)
        ]
        floor, alone, *times = medians([Process(projects[0], ["true"]), wrappers[0], *calls], bench.budget * 5)
        if os.environ.get("PARTS"):
            for part in calls[0].added + calls[0].anyway:
                print(getattr(part, "argv", [""])[-1][:40], bench.ratios(Process(projects[0], ["true"]), [part]))
        processes = [it for it in calls[-1].added if isinstance(it, Process)]
        largest = max(processes, key=lambda it: it.peak_mebibytes() or 0, default=None)
        yield [
            agent_id,
            str(len(processes)),
            milliseconds(floor),
            ratio(alone / floor) if wrappers[0].added else "",
            *(ratio(time / floor) for time in times),
            memory(largest) if largest else "",
        ]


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
