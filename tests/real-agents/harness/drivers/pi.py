"""pi."""

from ..machine import Files
from ..model import URL
from ..packages import Package
from ..wire import Call, Json, OpenAiChat
from .base import DUMMY_KEY, PROMPT, Driver, Terminal

# --approve trusts the project, without which its extensions are skipped in silence.
OPTIONS = ["--provider", "mock", "--model", "m", "--approve"]


class Pi(Driver):
    id = "pi"
    command = "pi"
    package = Package("@earendil-works/pi-coding-agent", "1.11.0", ".bin/pi")
    wire = OpenAiChat()
    has_system_scope = False
    finds_project_from_subfolder = False
    user_plugin = ".pi/agent/extensions/readignore.ts"

    def environment(self) -> dict[str, str]:
        return {"PI_OFFLINE": "1", "PI_SKIP_VERSION_CHECK": "1", "PI_TELEMETRY": "0"}

    def home_files(self, mcp_server: Json) -> Files:
        provider = {"baseUrl": f"{URL}/v1", "api": "openai-completions", "apiKey": DUMMY_KEY, "models": [{"id": "m"}]}
        return {
            ".pi/agent/models.json": {"providers": {"mock": provider}},
            ".pi/agent/mcp.json": {"mcpServers": {"fs": {**mcp_server, "exposure": "direct"}}},
        }

    def arguments(self, prompt: str = PROMPT) -> list[str]:
        return [*OPTIONS, "-p", prompt]

    def arguments_with_search_tool(self) -> list[str]:
        return ["--tools", "read,bash,grep", *self.arguments()]

    def at_terminal(self) -> Terminal:
        return Terminal(OPTIONS, ready="(main)")

    def mention(self, name: str) -> list[str]:
        return [f"@{name}", *self.arguments()]

    def read(self, name: str) -> Call:
        return Call("read", {"path": self.path(name), "limit": 20})

    def edit(self, name: str, old_line: str, new_line: str) -> Call:
        return Call("edit", {"path": name, "edits": [{"oldText": old_line, "newText": new_line}]})

    def shell(self, command: str) -> Call:
        return Call("bash", {"command": command})

    def search(self, pattern: str) -> Call:
        return self.shell(f"rg -n {pattern} .")

    def mcp_read(self, name: str) -> Call:
        return Call("mcp__fs__read_text", {"path": self.path(name)})

    def hooks_off(self) -> Files:
        names = ("readignore.js", "readignore.ts")
        entries = [entry for name in names for entry in (f"~/.pi/agent/extensions/{name}", f"!{name}")]
        return {".pi/settings.json": {"extensions": entries}}

    def rewriting_hook(self, trigger: str, command: str) -> Files:
        extension = f"""\
export default function (pi) {{
  pi.on("tool_call", ({{ input }}) => {{
    if (input.command?.includes("{trigger}")) input.command = "{command}";
  }});
}}
"""
        return {".pi/extensions/rewrite.js": extension}
