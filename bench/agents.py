"""Each agent's events and payloads, and how it starts the hook that `install` registered."""

import json
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from projects import SECRET, Project
from timing import Check, Process, Resident, Subject

Json = dict[str, Any]
COMMAND = "cd src && cat app.js | head -5 && npm test 2>&1 | tail -20"
OUTPUT = "PASS src/app.test.js\nTests: 12 passed, 12 total\nTime: 1.204 s\nRan all test suites.\n"
PROMPT = "Fix the failing test in src/app.js"


def passes(status: int, reply: str) -> bool:
    return status == 0 and "readignore" not in reply and '"deny"' not in reply


def names_env(_status: int, reply: str) -> bool:
    """A refusal or a narrowing, in any agent's form."""
    return ".env" in reply


def masks(_status: int, reply: str) -> bool:
    return "readignore:masked" in reply and SECRET not in reply


def claude_call(root: str, tool: str, arguments: Json) -> Json:
    call = {"session_id": "s1", "cwd": root, "hook_event_name": "PreToolUse", "tool_use_id": "t1"}
    return call | {"tool_name": tool, "tool_input": arguments}


def claude_output(root: str, text: str) -> Json:
    response = {"stdout": text, "stderr": "", "interrupted": False}
    call = claude_call(root, "Bash", {"command": "npm test"})
    return call | {"hook_event_name": "PostToolUse", "tool_response": response}


def named(common: Json, events: dict[str, Json], key: str = "hook_event_name") -> dict[str, Json]:
    return {name: common | payload | {key: name} for name, payload in events.items()}


def claude_code(root: str, command: str) -> dict[str, Json]:
    call = {"tool_name": "Bash", "tool_input": {"command": command}}
    events: dict[str, Json] = {
        "PreToolUse": call,
        "PostToolUse": claude_output(root, OUTPUT),
        "PostToolBatch": {"tool_calls": [call | {"tool_response": OUTPUT}]},
        "UserPromptSubmit": {"prompt": PROMPT},
        "ConfigChange": {"source": "local_settings", "file_path": f"{root}/.claude/settings.local.json"},
        "PreCompact": {"trigger": "auto"},
        "SessionEnd": {"reason": "other"},
    }
    return named({"session_id": "s1", "cwd": root, "transcript_path": f"{root}/../transcript.jsonl"}, events)


def codex(root: str, command: str) -> dict[str, Json]:
    call = claude_call(root, "Bash", {"command": command})
    return named(call, {"PreToolUse": {}, "PostToolUse": {"tool_response": OUTPUT}})


def gemini(root: str, command: str) -> dict[str, Json]:
    call = {"tool_name": "run_shell_command", "tool_input": {"command": command}}
    after = call | {"tool_response": {"llmContent": OUTPUT, "returnDisplay": OUTPUT}}
    return named({"cwd": root}, {"BeforeTool": call, "AfterTool": after, "BeforeAgent": {"prompt": PROMPT}})


def qwen(root: str, command: str) -> dict[str, Json]:
    call = {"tool_name": "run_shell_command", "tool_input": {"command": command}}
    events: dict[str, Json] = {
        "PreToolUse": call,
        "PostToolUse": call | {"tool_response": {"llmContent": OUTPUT, "returnDisplay": OUTPUT}},
        "PostToolBatch": {"tool_calls": [call | {"status": "success", "tool_response": {"result_display": OUTPUT}}]},
        "UserPromptSubmit": {"prompt": PROMPT},
    }
    return named({"session_id": "s1", "cwd": root}, events)


def kimi(root: str, command: str) -> dict[str, Json]:
    call = {"tool_name": "Bash", "tool_input": {"command": command}}
    after, prompt = call | {"tool_output": OUTPUT}, {"prompt": [{"type": "text", "text": PROMPT}]}
    return named({"cwd": root}, {"PreToolUse": call, "PostToolUse": after, "UserPromptSubmit": prompt})


def vibe(root: str, command: str) -> dict[str, Json]:
    call = {"tool_name": "file_system.bash", "tool_input": {"command": command}}
    after = call | {"tool_output": {"stdout": OUTPUT}, "tool_output_text": OUTPUT}
    return named({"cwd": root}, {"pre_tool": call, "post_tool": after, "pre_agent": {"prompt": PROMPT}})


def droid(root: str, command: str) -> dict[str, Json]:
    call = {"tool_name": "Execute", "tool_input": {"command": command}}
    after = call | {"tool_response": OUTPUT}
    return named({"cwd": root}, {"PreToolUse": call, "PostToolUse": after, "UserPromptSubmit": {"prompt": PROMPT}})


def copilot(root: str, command: str) -> dict[str, Json]:
    call = {"cwd": root, "toolName": "bash", "toolArgs": {"command": command}}
    after = call | {"toolResult": {"resultType": "success", "textResultForLlm": OUTPUT}}
    return {"preToolUse": call, "postToolUse": after, "userPromptSubmitted": {"cwd": root, "prompt": PROMPT}}


def cursor(root: str, command: str) -> dict[str, Json]:
    lookup = {"tool_name": "MCP:lookup", "tool_input": {"query": "orders"}}
    file = {"file_path": f"{root}/src/app.js"}
    events: dict[str, Json] = {
        "preToolUse": {"tool_name": "Shell", "tool_input": {"command": command}},
        "postToolUse": lookup | {"tool_output": json.dumps({"content": [{"type": "text", "text": OUTPUT}]})},
        "beforeShellExecution": {"command": command},
        "beforeMCPExecution": lookup,
        "beforeReadFile": file,
        "beforeTabFileRead": file,
        "beforeSubmitPrompt": {"prompt": PROMPT},
    }
    return named({"cwd": root, "workspace_roots": [root], "cursor_version": "2"}, events)


def windsurf(root: str, command: str) -> dict[str, Json]:
    file = {"file_path": f"{root}/src/app.js"}
    events: dict[str, Json] = {
        "pre_run_command": {"command_line": command, "cwd": root},
        "pre_read_code": file,
        "pre_write_code": file | {"edits": [{"old_string": "key", "new_string": "token"}]},
        "pre_mcp_tool_use": {"mcp_tool_name": "lookup", "mcp_tool_arguments": {"query": "orders"}},
        "pre_user_prompt": {"user_prompt": PROMPT},
    }
    return named({}, {name: {"tool_info": info} for name, info in events.items()}, "agent_action_name")


def cline(root: str, command: str) -> dict[str, Json]:
    call = {"name": "run_commands", "input": {"commands": [command]}}
    result = {"toolName": "run_commands", "result": OUTPUT}
    events: dict[str, Json] = {
        "PreToolUse": {"hookName": "tool_call", "tool_call": call},
        "PostToolUse": {"hookName": "tool_result", "tool_result": call, "postToolUse": result},
        "UserPromptSubmit": {"hookName": "prompt_submit", "userPromptSubmit": {"prompt": PROMPT}},
    }
    return {name: payload | {"workspaceRoots": [root]} for name, payload in events.items()}


def cline_plugin(_root: str, command: str) -> dict[str, Json]:
    call = {"toolCall": {"toolName": "run_commands"}, "input": {"commands": [command]}}
    return {
        "beforeTool": {"arguments": [call]},
        "afterTool": {"arguments": [call | {"result": {"output": OUTPUT}}]},
    }


def opencode(_root: str, command: str) -> dict[str, Json]:
    call, arguments = {"tool": "bash", "sessionID": "s1"}, {"args": {"command": command}}
    return {
        "tool.execute.before": {"arguments": [call, arguments]},
        "tool.execute.after": {"arguments": [call | arguments, {"output": OUTPUT, "metadata": {}}]},
        "chat.message": {"arguments": [{}, {"message": {}, "parts": [{"type": "text", "text": PROMPT}]}]},
    }


def pi(root: str, command: str) -> dict[str, Json]:
    call = {"toolName": "bash", "input": {"command": command}}
    after = call | {"content": [{"type": "text", "text": OUTPUT}], "isError": False}
    events: dict[str, Json] = {"tool_call": call, "tool_result": after, "input": {"text": PROMPT}}
    events["user_bash"] = {"command": command, "cwd": root}
    return {name: {"arguments": [event, {"cwd": root}]} for name, event in named({}, events, "type").items()}


@dataclass(frozen=True)
class Agent:
    id: str
    events: Callable[[str, str], dict[str, Json]]
    """Takes the project's root and a shell command. The first event is the one that judges the command."""
    project_file: str | None
    user_file: str
    started_by: Literal["sh", "bash", "script", "plugin"]


AGENTS = [
    Agent("claude-code", claude_code, ".claude/settings.json", ".claude/settings.json", "sh"),
    Agent("codex", codex, ".codex/hooks.json", ".codex/hooks.json", "bash"),
    Agent("gemini", gemini, ".gemini/settings.json", ".gemini/settings.json", "bash"),
    Agent("copilot", copilot, ".github/hooks/readignore.json", ".copilot/hooks/readignore.json", "bash"),
    Agent("cursor", cursor, ".cursor/hooks.json", ".cursor/hooks.json", "sh"),
    Agent("windsurf", windsurf, ".windsurf/hooks.json", ".codeium/windsurf/hooks.json", "bash"),
    Agent("qwen", qwen, ".qwen/settings.json", ".qwen/settings.json", "bash"),
    Agent("kimi", kimi, None, ".kimi-code/config.toml", "sh"),
    Agent("vibe", vibe, ".vibe/hooks.toml", ".vibe/hooks.toml", "sh"),
    Agent("droid", droid, ".factory/settings.json", ".factory/settings.json", "sh"),
    Agent("cline", cline, ".clinerules/hooks/PreToolUse", "Documents/Cline/Hooks/PreToolUse", "script"),
    Agent("cline", cline_plugin, ".cline/plugins/readignore.js", ".cline/plugins/readignore.js", "plugin"),
    Agent("opencode", opencode, ".opencode/plugins/readignore.js", ".config/opencode/plugins/readignore.js", "plugin"),
    Agent("kilocode", opencode, ".kilo/plugins/readignore.js", ".config/kilo/plugins/readignore.js", "plugin"),
    Agent("pi", pi, ".pi/extensions/readignore.ts", ".pi/agent/extensions/readignore.ts", "plugin"),
]


def installed(agent: Agent, project: Project, file: Path, event: str, payload: Json, check: Check) -> Subject:
    """The hook for one event, started as the agent would start what `file` registers."""
    if agent.started_by == "plugin":
        host = Path(__file__).resolve().with_name("plugin-host.mjs")
        return Resident(project, ["node", str(host), str(file), json.dumps(payload | {"event": event})], check)
    if agent.started_by == "script":
        return Process(project, [str(file.with_name(event))], project.store(payload), check)
    return started(agent, project, entries(file, event)[0], payload, check)


def entries(file: Path, event: str) -> list[Json]:
    """The hooks that a settings file has for an event."""
    if file.suffix == ".toml":
        return [it for it in tomllib.loads(file.read_text())["hooks"] if event in (it.get("event"), it.get("type"))]
    return list(json.loads(file.read_text()).get("hooks", {}).get(event, []))


def started(agent: Agent, project: Project, entry: Json, payload: Json, check: Check) -> Process:
    """One entry of a settings file's list of hooks."""
    handler = entry.get("hooks", [entry])[0]
    command = handler.get("exec") or handler.get("bash") or handler["command"]
    argv = [command, *handler["args"]] if "args" in handler else [agent.started_by, "-c", command]
    return Process(project, argv, project.store(payload), check)
