"""Kimi Code."""

from ..machine import Files
from ..model import URL
from ..packages import Package
from ..wire import Call, Json, OpenAiChat
from .base import DUMMY_KEY, PROMPT, Driver, Terminal

CONFIG = f"""\
default_model = "m"

[providers.mock]
type = "openai"
base_url = "{URL}/v1"
api_key = "{DUMMY_KEY}"

[models.m]
provider = "mock"
model = "m"
max_context_size = 900000
"""


class Kimi(Driver):
    id = "kimi"
    command = "kimi"
    package = Package("@moonshot-ai/kimi-code", "2.11.1", ".bin/kimi")
    wire = OpenAiChat()
    has_project_scope = False
    refuses_dotenv_files = True
    lets_hooks_mask_mcp_errors = False
    is_wrapped_by_alias = True

    def environment(self) -> dict[str, str]:
        return {"KIMI_CODE_NO_AUTO_UPDATE": "1", "KIMI_DISABLE_TELEMETRY": "1"}

    def home_files(self, mcp_server: Json) -> Files:
        return {".kimi-code/config.toml": CONFIG, ".kimi-code/mcp.json": {"mcpServers": {"fs": mcp_server}}}

    def arguments(self, prompt: str = PROMPT) -> list[str]:
        return ["-p", prompt]

    def at_terminal(self) -> Terminal:
        return Terminal(["--yolo"], ready="context", greeting=("Trust this project", ""), needs_alias=True)

    def read(self, name: str) -> Call:
        return Call("Read", {"path": self.path(name), "n_lines": 20})

    def edit(self, name: str, old_line: str, new_line: str) -> Call:
        return Call("Edit", {"path": self.path(name), "old_string": old_line, "new_string": new_line})

    def shell(self, command: str) -> Call:
        return Call("Bash", {"command": command})

    def search(self, pattern: str) -> Call:
        return Call("Grep", {"pattern": pattern, "output_mode": "content"})

    def mcp_read(self, name: str) -> Call:
        return Call("mcp__fs__read_text", {"path": self.path(name)})

    def hooks_off(self) -> Files:
        return {".kimi-code/config.toml": "hooks = []\n"}
