"""OpenAI Codex CLI, which reads and searches through its shell."""

import json

from ..machine import Files
from ..model import URL
from ..packages import Package
from ..wire import Call, Json, OpenAiResponses
from .base import DUMMY_KEY, PROMPT, Driver, Terminal, hook_settings, replying_script


class Codex(Driver):
    id = "codex"
    command = "codex"
    package = Package("@openai/codex", "0.177.4", "@openai/codex-linux-{arch}/vendor/*/bin/codex")
    wire = OpenAiResponses()
    lets_hooks_mask_mcp_errors = False

    def environment(self) -> dict[str, str]:
        return {"MOCK_KEY": DUMMY_KEY}

    def home_files(self, mcp_server: Json) -> Files:
        config = f"""\
model = "gpt-5.5"
model_provider = "mock"
check_for_update_on_startup = false

[analytics]
enabled = false

[model_providers.mock]
name = "mock"
base_url = "{URL}/v1"
env_key = "MOCK_KEY"
wire_api = "responses"

[mcp_servers.fs]
command = "{mcp_server["command"]}"
args = {json.dumps(mcp_server["args"])}
required = true

[projects."{self.project}"]
trust_level = "trusted"
"""
        return {".codex/config.toml": config}

    def arguments(self, prompt: str = PROMPT) -> list[str]:
        # Hook trust is not bypassed: readignore has to grant it.
        return ["exec", "--dangerously-bypass-approvals-and-sandbox", prompt]

    def in_own_sandbox(self) -> list[str]:
        return ["exec", "--sandbox", "workspace-write", PROMPT]

    def at_terminal(self) -> Terminal:
        return Terminal([], ready="for shortcuts", asking="Would you like to run", greeting=("Use existing model", "2"))

    def asking_before_node(self) -> Files:
        return {".codex/rules/node.rules": 'prefix_rule(pattern=["node"], decision="prompt")\n'}

    def arguments_trusting_checkout(self) -> list[str]:
        return [*self.arguments(), "--dangerously-bypass-hook-trust"]

    def read(self, name: str) -> Call:
        return self.shell(f"sed -n 1,20p {self.path(name)}")

    def edit(self, name: str, old_line: str, new_line: str) -> Call:
        return patch(f"*** Update File: {name}\n@@\n-{old_line}\n+{new_line}")

    def delete(self, name: str) -> Call:
        return patch(f"*** Delete File: {name}")

    def shell(self, command: str) -> Call:
        return Call("exec_command", {"cmd": command, "yield_time_ms": 30_000})

    def search(self, pattern: str) -> Call:
        return self.shell(f"rg -n {pattern} .")

    def mcp_read(self, name: str) -> Call:
        return Call("read_text", {"path": self.path(name)}, namespace="mcp__fs")

    def hooks_off(self) -> Files:
        return {".codex/config.toml": "[features]\nhooks = false\n"}

    def rewriting_hook(self, trigger: str, command: str) -> Files:
        decision = {"hookEventName": "PreToolUse", "permissionDecision": "allow", "updatedInput": {"command": command}}
        return {
            ".codex/rewrite.sh": replying_script(trigger, {"hookSpecificOutput": decision}),
            ".codex/hooks.json": hook_settings("PreToolUse", ".codex/rewrite.sh"),
        }


def patch(body: str) -> Call:
    return Call("apply_patch", f"*** Begin Patch\n{body}\n*** End Patch\n")
