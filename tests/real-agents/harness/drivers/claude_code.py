"""Claude Code."""

import json

from ..machine import Files
from ..model import URL
from ..packages import Package
from ..wire import AnthropicMessages, Call, Json
from .base import DUMMY_KEY, PROMPT, Driver, Terminal, hook_settings, replying_script


class ClaudeCode(Driver):
    id = "claude-code"
    command = "claude"
    package = Package("@anthropic-ai/claude-code", "2.1.358", "@anthropic-ai/claude-code-linux-{arch}/claude")
    wire = AnthropicMessages()

    def environment(self) -> dict[str, str]:
        return {
            "ANTHROPIC_BASE_URL": URL,
            "ANTHROPIC_API_KEY": DUMMY_KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            "DISABLE_TELEMETRY": "1",
        }

    def home_files(self, mcp_server: Json) -> Files:
        state = {
            "mcpServers": {"fs": mcp_server},
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": [DUMMY_KEY]},
            "projects": {str(self.project): {"hasTrustDialogAccepted": True}},
        }
        return {".claude.json": state}

    def arguments(self, prompt: str = PROMPT) -> list[str]:
        return ["-p", prompt, "--dangerously-skip-permissions"]

    def arguments_with_search_tool(self) -> list[str]:
        return [*self.arguments(), "--allowedTools", "Grep"]

    def in_own_sandbox(self) -> list[str]:
        sandbox = {"enabled": True, "failIfUnavailable": True, "allowUnsandboxedCommands": False}
        return [*self.arguments(), "--settings", json.dumps({"sandbox": sandbox})]

    def at_terminal(self) -> Terminal:
        return Terminal(["--permission-mode", "default"], ready="for shortcuts", asking="Do you want to proceed")

    def mention(self, name: str) -> list[str]:
        return self.arguments(f"explain @{name}")

    def resume(self) -> list[str]:
        return ["--continue", *self.arguments("go on")]

    def read(self, name: str) -> Call:
        return Call("Read", {"file_path": self.path(name), "limit": 20})

    def edit(self, name: str, old_line: str, new_line: str) -> Call:
        return Call("Edit", {"file_path": self.path(name), "old_string": old_line, "new_string": new_line})

    def shell(self, command: str) -> Call:
        return Call("Bash", {"command": command})

    def search(self, pattern: str) -> Call:
        # By default it has no search tool, and its shell's `grep` is ugrep.
        return self.shell(f"grep -n {pattern} src secrets")

    def mcp_read(self, name: str) -> Call:
        return Call("mcp__fs__read_text", {"path": self.path(name)})

    def hooks_off(self) -> Files:
        return {".claude/settings.json": {"disableAllHooks": True}}

    def rewriting_hook(self, trigger: str, command: str) -> Files:
        reply = {"hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": {"command": command}}}
        return {
            ".claude/rewrite.sh": replying_script(trigger, reply),
            ".claude/settings.json": hook_settings("PreToolUse", ".claude/rewrite.sh"),
        }
