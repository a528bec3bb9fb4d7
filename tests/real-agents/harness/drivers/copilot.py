"""GitHub Copilot CLI."""

from ..machine import Files
from ..model import URL
from ..packages import Package
from ..wire import Call, Json, OpenAiChat
from .base import DUMMY_KEY, PROMPT, Driver, Terminal, replying_script


class Copilot(Driver):
    id = "copilot"
    command = "copilot"
    package = Package("@github/copilot", "1.0.102", "@github/copilot-linux-{arch}/copilot")
    wire = OpenAiChat()
    lets_hooks_mask_mcp_errors = False

    def environment(self) -> dict[str, str]:
        return {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_PROVIDER_BASE_URL": f"{URL}/v1",
            "COPILOT_PROVIDER_API_KEY": DUMMY_KEY,
            "COPILOT_MODEL": "claude-sonnet-4.5",
        }

    def home_files(self, mcp_server: Json) -> Files:
        return {
            ".copilot/config.json": {"trustedFolders": [str(self.project)]},
            ".copilot/mcp-config.json": {"mcpServers": {"fs": {**mcp_server, "type": "local", "tools": ["*"]}}},
        }

    def arguments(self, prompt: str = PROMPT) -> list[str]:
        return ["-p", prompt, "--allow-all"]

    def at_terminal(self) -> Terminal:
        return Terminal(["--allow-all"], ready="commands", refuses_prompt=True)

    def read(self, name: str) -> Call:
        return Call("view", {"path": self.path(name)})

    def edit(self, name: str, old_line: str, new_line: str) -> Call:
        return Call("edit", {"path": self.path(name), "old_str": old_line, "new_str": new_line})

    def shell(self, command: str) -> Call:
        return Call("bash", {"command": command, "description": "run it"})

    def search(self, pattern: str) -> Call:
        return Call("grep", {"pattern": pattern, "output_mode": "content"})

    def mcp_read(self, name: str) -> Call:
        return Call("fs-read_text", {"path": self.path(name)})

    def hooks_off(self) -> Files:
        return {".github/copilot/settings.json": {"disableAllHooks": True}}

    def rewriting_hook(self, trigger: str, command: str) -> Files:
        hook = {"type": "command", "bash": ".github/hooks/rewrite.sh"}
        return {
            ".github/hooks/rewrite.sh": replying_script(trigger, {"modifiedArgs": self.shell(command).arguments}),
            ".github/hooks/rewrite.json": {"version": 1, "hooks": {"preToolUse": [hook]}},
        }
