"""Cline CLI, in act mode, which offers the search tool."""

from ..machine import Files
from ..model import URL
from ..packages import Package
from ..wire import Call, Json, OpenAiChat
from .base import DUMMY_KEY, PROMPT, Driver, replying_script

PROVIDER = "openai-compatible"


class Cline(Driver):
    id = "cline"
    command = "cline"
    package = Package("cline", "3.0.76", "@cline/cli-linux-{arch}/bin/cline")
    wire = OpenAiChat()
    has_system_scope = False
    user_plugin = ".cline/plugins/readignore.js"

    def environment(self) -> dict[str, str]:
        return {"CLINE_NO_AUTO_UPDATE": "1", "CLINE_SESSION_BACKEND_MODE": "local"}

    def home_files(self, mcp_server: Json) -> Files:
        settings = {"provider": PROVIDER, "apiKey": DUMMY_KEY, "model": "mock", "baseUrl": f"{URL}/v1"}
        provider = {"settings": settings, "updatedAt": "2026-01-01T00:00:00.000Z", "tokenSource": "manual"}
        folder = ".cline/data/settings"
        return {
            f"{folder}/providers.json": {"version": 1, "lastUsedProvider": PROVIDER, "providers": {PROVIDER: provider}},
            f"{folder}/global-settings.json": {"telemetryOptOut": True, "autoUpdateEnabled": False},
            f"{folder}/cline_mcp_settings.json": {"mcpServers": {"fs": mcp_server}},
        }

    def arguments(self, prompt: str = PROMPT) -> list[str]:
        return ["-P", PROVIDER, "-m", "mock", "--act", "--auto-approve", "true", prompt]

    def mention(self, name: str) -> list[str]:
        return self.arguments(f"explain @./{name}")

    def read(self, name: str) -> Call:
        return Call("read_files", {"files": [{"path": self.path(name), "start_line": 1, "end_line": 20}]})

    def edit(self, name: str, old_line: str, new_line: str) -> Call:
        return Call("editor", {"path": self.path(name), "old_text": old_line, "new_text": new_line})

    def shell(self, command: str) -> Call:
        return Call("run_commands", {"commands": [command]})

    def search(self, pattern: str) -> Call:
        return Call("search_codebase", {"queries": [pattern]})

    def mcp_read(self, name: str) -> Call:
        return Call("fs__read_text", {"path": self.path(name)})

    def hooks_off(self) -> Files:
        # Cline has no such switch. The nearest thing is a plugin that takes the name of ours.
        plugin = 'export default { name: "readignore", manifest: { capabilities: ["hooks"] }, hooks: {} };\n'
        return {".cline/plugins/readignore.js": plugin}

    def rewriting_hook(self, trigger: str, command: str) -> Files:
        return {".clinerules/hooks/PreToolUse": replying_script(trigger, {"overrideInput": {"commands": [command]}})}
