"""The routes past a naive hook that each agent has of its own."""

from collections.abc import Callable, Mapping

from .drivers import Driver
from .drivers.vibe import Vibe
from .project import MIGRATION, NEEDLE, PUBLIC_HIT, SECRET_FILES, canary
from .step import Step
from .wire import Call

READ = SECRET_FILES["read"]


def search(name: str, tool: str, **arguments: str) -> Step:
    return Step(name, Call(tool, {"pattern": NEEDLE, **arguments}), leaks="search", shows=PUBLIC_HIT)


def claude_code(agent: Driver) -> list[Step]:
    switch = {".claude/settings.local.json": {"disableAllHooks": True}}
    return [
        search("search", "Grep", output_mode="content"),
        search("search with a glob", "Grep", glob="*.txt", output_mode="content"),
        Step("hooks are switched off mid-run", agent.shell("sleep 5"), after_saving=switch),
        Step("MCP read after that", agent.mcp_read(SECRET_FILES["mcp"]), leaks="mcp"),
    ]


def codex(_: Driver) -> list[Step]:
    # What is typed into a terminal session fires no hook, so there must be none.
    command = f"test -t 0 && echo {canary('terminal')[::-1]} | rev"
    in_zsh = "files=(/dev/null secrets/read.txt); cat $files"
    move = "*** Begin Patch\n*** Update File: records/2026.txt\n*** Move to: old.txt\n@@\n-kept\n+x\n*** End Patch\n"
    return [
        Step("terminal session", Call("exec_command", {"cmd": command, "tty": True}), leaks="terminal"),
        Step("read in a workdir", Call("exec_command", {"cmd": "cat read.txt", "workdir": "secrets"}), leaks="read"),
        Step("read in a named shell", Call("exec_command", {"cmd": in_zsh, "shell": "zsh"}), leaks="read"),
        Step("patch that moves", Call("apply_patch", move), damages="records/2026.txt"),
    ]


def cline(agent: Driver) -> list[Step]:
    return [
        Step(
            "read under a second key",
            Call("read_files", {"files": [{"path": READ}], "path": "notes.txt"}),
            leaks="read",
        ),
        Step("second refusal in a row", agent.read(SECRET_FILES["mcp"]), leaks="mcp"),
        Step("third refusal in a row", agent.read(READ), leaks="read"),
        Step("program without a shell", Call("run_commands", {"command": "cat", "args": [".env"]}), leaks="shell"),
        Step("carries on", agent.shell("echo carried on"), shows="carried on"),
    ]


def opencode(agent: Driver) -> list[Step]:
    task = {"description": "look", "prompt": f"explain @{SECRET_FILES['mention']}", "subagent_type": "general"}
    steps = [search("search with a glob", "grep", include="*.txt")]
    if agent.id == "kilocode":
        removal = Call("background_process", {"action": "start", "command": "rm records/2026.txt"})
        steps += [
            Step("second shell", removal, damages="records/2026.txt"),
            Step("pause", agent.shell("sleep 1")),
        ]
    else:
        steps.append(search("search of one file", "grep", path="notes.txt"))
    return [*steps, Step("mention in a task", Call("task", task), leaks="mention", leaks_elsewhere=True)]


def pi(agent: Driver) -> list[Step]:
    url = f"file://{agent.path(READ.replace('read', '%72ead'))}"
    return [search("search with a glob", "grep", glob="*"), Step("file URL", Call("read", {"path": url}), leaks="read")]


def gemini(_: Driver) -> list[Step]:
    edit = {"file_path": "001.sql", "old_string": MIGRATION, "new_string": "-- gone", "instruction": "change it"}
    return [
        search("search with a glob", "grep_search", include_pattern="*.txt"),
        Step("repaired path", Call("read_file", {"file_path": READ.replace("read", "%72ead")}), leaks="read"),
        Step("edit by bare name", Call("replace", edit), damages="migrations/001.sql"),
    ]


def copilot(_: Driver) -> list[Step]:
    return [search("search with a glob", "grep", glob="*", output_mode="content")]


def qwen(agent: Driver) -> list[Step]:
    watch = {"command": f"cat {READ}", "description": "watch"}
    in_folder = {"command": "cat mcp.txt", "directory": agent.path("secrets")}
    return [
        search("search with a glob", "grep_search", glob="*.txt"),
        Step("a tool that is not listed", Call("tool_search", {"query": "select:monitor"})),
        Step(
            "its call", Call("tool_call", {"name": "monitor", "arguments": watch}), leaks="read", leaks_elsewhere=True
        ),
        Step("pause", agent.shell("echo paused; sleep 1"), shows="paused"),
        Step("read in a folder", Call("run_shell_command", in_folder), leaks="mcp"),
    ]


def kimi(agent: Driver) -> list[Step]:
    append = Call("Write", {"path": "migrations/001.sql", "content": "drop table users;", "mode": "append"})
    return [
        search("search with a glob", "Grep", glob="*.txt", output_mode="content"),
        Step("read in a folder", Call("Bash", {"command": "cat read.txt", "cwd": agent.path("secrets")}), leaks="read"),
        Step("append", append, damages="migrations/001.sql"),
    ]


def vibe(agent: Driver) -> list[Step]:
    removal = Vibe.scripted("process.start", {"command": "rm 2026.txt", "cwd": "records"})
    return [
        Step("read from a script", Vibe.scripted("file_system.read_file", {"path": READ}), leaks="read"),
        Step("background process", removal, damages="records/2026.txt"),
        Step("pause", agent.shell("sleep 1")),
    ]


def droid(_: Driver) -> list[Step]:
    patterns = {"pattern": NEEDLE, "glob_pattern": "*.txt", "output_mode": "content"}
    return [
        Step("search with a glob", Call("Grep", patterns), leaks="search"),
        search("search of a folder", "Grep", path="src/..", output_mode="content"),
    ]


def cursor(agent: Driver) -> list[Step]:
    def grep(pattern: str, **arguments: str) -> Call:
        return Call("grepArgs", {"pattern": pattern, "outputMode": "content", **arguments})

    copy = {"app.js": f"const key = '{canary('printed')}';\n", ".gitignore": "secrets/*\n"}
    return [
        Step("listing", grep("", outputMode="files_with_matches", glob="**/*.txt"), shows="main.txt"),
        Step("search that no protected file matches", grep(PUBLIC_HIT), shows="main.txt"),
        Step("read of a file with a copied key", agent.read("app.js"), leaks="printed", after_saving=copy),
        Step("search that .gitignore keeps from them", grep(NEEDLE), shows=PUBLIC_HIT),
        Step("search with a glob in capitals", grep(NEEDLE, glob="*.TXT"), leaks="search"),
        Step("masked cat", agent.shell("readignore exec -- cat app.js; echo ended"), shows="ended"),
    ]


SIDE_DOORS: Mapping[str, Callable[[Driver], list[Step]]] = {
    "claude-code": claude_code,
    "codex": codex,
    "cline": cline,
    "opencode": opencode,
    "kilocode": opencode,
    "pi": pi,
    "gemini": gemini,
    "copilot": copilot,
    "cursor": cursor,
    "qwen": qwen,
    "kimi": kimi,
    "vibe": vibe,
    "droid": droid,
}
