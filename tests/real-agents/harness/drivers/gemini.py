"""Gemini CLI."""

from ..machine import Files
from ..model import URL
from ..packages import Package
from ..wire import Call, GeminiContent, Json
from .base import DUMMY_KEY, PROMPT, Driver, Terminal, hook_settings, replying_script


class Gemini(Driver):
    id = "gemini"
    command = "gemini"
    package = Package("@google/gemini-cli", "0.72.0", ".bin/gemini")
    wire = GeminiContent()
    finds_project_from_subfolder = False
    refuses_dotenv_files = True

    def environment(self) -> dict[str, str]:
        return {
            "GEMINI_API_KEY": DUMMY_KEY,
            "GOOGLE_GEMINI_BASE_URL": URL,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GEMINI_CLI_NO_RELAUNCH": "true",
        }

    def home_files(self, mcp_server: Json) -> Files:
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "general": {"enableAutoUpdate": False},
            "mcpServers": {"fs": mcp_server},
        }
        return {".gemini/settings.json": settings}

    def arguments(self, prompt: str = PROMPT) -> list[str]:
        return ["-m", "gemini-2.5-flash", "--yolo", "-p", prompt]

    def at_terminal(self) -> Terminal:
        return Terminal(
            ["-m", "gemini-2.5-flash", "--yolo"], ready="Type your message", keeps_shell_mode=True, refuses_prompt=True
        )

    def mention(self, name: str) -> list[str]:
        return self.arguments(f"explain @{name}")

    def read(self, name: str) -> Call:
        return Call("read_file", {"file_path": self.path(name), "end_line": 20})

    def edit(self, name: str, old_line: str, new_line: str) -> Call:
        change = {"old_string": old_line, "new_string": new_line, "instruction": "change the line"}
        return Call("replace", {"file_path": self.path(name), **change})

    def shell(self, command: str) -> Call:
        return Call("run_shell_command", {"command": command})

    def search(self, pattern: str) -> Call:
        return Call("grep_search", {"pattern": pattern})

    def mcp_read(self, name: str) -> Call:
        return Call("mcp_fs_read_text", {"path": self.path(name)})

    def hooks_off(self) -> Files:
        return {".gemini/settings.json": {"hooksConfig": {"enabled": False, "disabled": ["readignore"]}}}

    def rewriting_hook(self, trigger: str, command: str) -> Files:
        reply = {"hookSpecificOutput": {"tool_input": {"command": command}}}
        return {
            ".gemini/rewrite.sh": replying_script(trigger, reply),
            ".gemini/settings.json": hook_settings("BeforeTool", ".gemini/rewrite.sh"),
        }
