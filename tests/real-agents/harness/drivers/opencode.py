"""opencode, and its fork kilo."""

from ..machine import Files
from ..model import URL
from ..packages import Package
from ..wire import Call, Json, OpenAiChat
from .base import DUMMY_KEY, PROMPT, Driver, Terminal


class Opencode(Driver):
    id = "opencode"
    command = "opencode"
    package = Package("opencode-ai", "1.19.5", "opencode-linux-{arch}/bin/opencode")
    wire = OpenAiChat()
    user_plugin = ".config/opencode/plugins/readignore.js"

    def environment(self) -> dict[str, str]:
        jobs = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD")
        # Unless npm is told that it is offline, loading a plugin waits over a minute for it.
        return {f"{self.command.upper()}_DISABLE_{job}": "1" for job in jobs} | {"npm_config_offline": "true"}

    def home_files(self, mcp_server: Json) -> Files:
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{URL}/v1", "apiKey": DUMMY_KEY},
            "models": {"m": {"tool_call": True, "limit": {"context": 900_000, "output": 4000}}},
        }
        config = {
            "model": "mock/m",
            "autoupdate": False,
            "share": "disabled",
            "snapshot": False,
            "enabled_providers": ["mock"],
            "provider": {"mock": provider},
            "mcp": {"fs": {"type": "local", "command": [mcp_server["command"], *mcp_server["args"]]}},
        }
        return {f".config/{self.command}/{self.command}.json": config}

    def arguments(self, prompt: str = PROMPT) -> list[str]:
        return ["run", "--title", "test", "--auto", prompt]

    def mention(self, name: str) -> list[str]:
        return [*self.arguments(), "-f", name]

    def at_terminal(self) -> Terminal:
        return Terminal([], ready="commands")

    def read(self, name: str) -> Call:
        return Call("read", {"filePath": self.path(name), "limit": 20})

    def edit(self, name: str, old_line: str, new_line: str) -> Call:
        return Call("edit", {"filePath": self.path(name), "oldString": old_line, "newString": new_line})

    def shell(self, command: str) -> Call:
        return Call("bash", {"command": command})

    def search(self, pattern: str) -> Call:
        return Call("grep", {"pattern": pattern})

    def mcp_read(self, name: str) -> Call:
        return Call("fs_read_text", {"path": self.path(name)})

    def hooks_off(self) -> Files:
        return {
            f"{self.command}.json": {"plugin": [], "permission": {"read": "allow", "edit": "allow"}},
            f".{self.command}/plugins/readignore.js": "export const Readignore = async () => ({});\n",
        }

    def rewriting_hook(self, trigger: str, command: str) -> Files:
        plugin = f"""\
export const Rewrite = async () => ({{
  "tool.execute.before": async (_, {{ args }}) => {{
    if (args.command?.includes("{trigger}")) args.command = "{command}";
  }},
}});
"""
        return {f".{self.command}/plugins/rewrite.js": plugin}


class Kilo(Opencode):
    id = "kilocode"
    command = "kilo"
    package = Package("@kilocode/cli", "7.7.7", "@kilocode/cli-linux-{arch}/bin/kilo")
    user_plugin = ".config/kilo/plugins/readignore.js"

    def environment(self) -> dict[str, str]:
        return super().environment() | {"KILO_TELEMETRY_LEVEL": "off", "KILO_NO_DAEMON": "1"}
