"""Factory Droid, which needs no account with a model of one's own."""

from ..machine import Files
from ..model import URL
from ..packages import NPM_ARCHITECTURE, Package
from ..wire import Call, Json, OpenAiChat
from .base import DUMMY_KEY, PROMPT, Driver, hook_settings, replying_script

MODEL_ID = "custom:m-0"


class Droid(Driver):
    id = "droid"
    command = "droid"
    package = Package(f"@factory/cli-linux-{NPM_ARCHITECTURE}", "0.225.2", "@factory/cli-linux-{arch}/bin/droid")
    wire = OpenAiChat()
    stops_at_secrets = True
    lets_hooks_mask_mcp_errors = False
    is_wrapped_by_alias = True

    def environment(self) -> dict[str, str]:
        return {"FACTORY_DROID_AUTO_UPDATE_ENABLED": "false"}

    def home_files(self, mcp_server: Json) -> Files:
        provider = {"provider": "generic-chat-completion-api", "baseUrl": f"{URL}/v1", "apiKey": DUMMY_KEY}
        return {
            ".factory/settings.json": {"customModels": [{"id": MODEL_ID, "model": "m", **provider}]},
            ".factory/mcp.json": {"mcpServers": {"fs": {"type": "stdio", **mcp_server}}},
        }

    def arguments(self, prompt: str = PROMPT) -> list[str]:
        return ["exec", "--model", MODEL_ID, "--skip-permissions-unsafe", prompt]

    def read(self, name: str) -> Call:
        return Call("Read", {"file_path": self.path(name), "limit": 20})

    def edit(self, name: str, old_line: str, new_line: str) -> Call:
        return Call("Edit", {"file_path": self.path(name), "old_str": old_line, "new_str": new_line})

    def shell(self, command: str) -> Call:
        return Call("Execute", {"command": command, "summary": "a step", "riskLevel": "low", "riskLevelReason": "none"})

    def search(self, pattern: str) -> Call:
        return Call("Grep", {"pattern": pattern, "output_mode": "content"})

    def mcp_read(self, name: str) -> Call:
        return Call("fs___read_text", {"path": self.path(name)})

    def hooks_off(self) -> Files:
        return {".factory/settings.json": {"hooks": {"hooksDisabled": True}}}

    def rewriting_hook(self, trigger: str, command: str) -> Files:
        reply = {"hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": {"command": command}}}
        return {
            ".factory/rewrite.sh": replying_script(trigger, reply),
            ".factory/settings.json": hook_settings("PreToolUse", ".factory/rewrite.sh"),
        }
