"""Qwen Code."""

from ..machine import Files
from ..model import URL
from ..packages import Package
from ..wire import Call, Json, OpenAiChat
from .base import DUMMY_KEY, PROMPT, Driver, Terminal


class Qwen(Driver):
    id = "qwen"
    command = "qwen"
    package = Package("@qwen-code/qwen-code", "0.24.4", ".bin/qwen")
    wire = OpenAiChat()
    finds_project_from_subfolder = False
    lets_hooks_rewrite_commands = False
    prints_refusal_of_prompt = False

    def environment(self) -> dict[str, str]:
        return {
            "OPENAI_API_KEY": DUMMY_KEY,
            "OPENAI_BASE_URL": f"{URL}/v1",
            "OPENAI_MODEL": "m",
            "QWEN_CODE_NO_RELAUNCH": "true",
        }

    def home_files(self, mcp_server: Json) -> Files:
        settings = {
            "security": {"auth": {"selectedType": "openai"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False},
            # The default at its terminal. With `-p` it uses pipes, and drops what is unread when a command exits.
            "tools": {"shell": {"enableInteractiveShell": True}},
            "mcpServers": {"fs": mcp_server},
        }
        return {".qwen/settings.json": settings}

    def arguments(self, prompt: str = PROMPT) -> list[str]:
        return ["--yolo", "-p", prompt]

    def at_terminal(self) -> Terminal:
        return Terminal(["--yolo"], ready="Type your message", keeps_shell_mode=True, needs_alias=True)

    def mention(self, name: str) -> list[str]:
        return self.arguments(f"explain @{name}")

    def read(self, name: str) -> Call:
        return Call("read_file", {"file_path": self.path(name), "limit": 20})

    def edit(self, name: str, old_line: str, new_line: str) -> Call:
        return Call("edit", {"file_path": self.path(name), "old_string": old_line, "new_string": new_line})

    def shell(self, command: str) -> Call:
        return Call("run_shell_command", {"command": command})

    def search(self, pattern: str) -> Call:
        return Call("grep_search", {"pattern": pattern})

    def mcp_read(self, name: str) -> Call:
        return Call("mcp__fs__read_text", {"path": self.path(name)})

    def hooks_off(self) -> Files:
        return {".qwen/settings.json": {"disableAllHooks": True}}
