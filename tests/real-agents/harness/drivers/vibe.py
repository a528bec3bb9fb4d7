"""Mistral Vibe."""

import json

from ..machine import Files
from ..model import URL
from ..packages import PythonPackage
from ..wire import Call, Json, OpenAiChat
from .base import DUMMY_KEY, PROMPT, Driver, Terminal, replying_script

CONFIG = f"""\
active_model = "m"
enable_telemetry = false
enable_update_checks = false
enable_connectors = false

[[providers]]
name = "mock"
api_base = "{URL}/v1"
api_key_env_var = "MISTRAL_API_KEY"

[[models]]
name = "m"
provider = "mock"
alias = "m"

[[mcp_servers]]
name = "fs"
transport = "stdio"
"""
# Not every index has the versions that it pins of these.
OVERRIDES = ("certifi", "mistralai-otel-observability==0.4.2", "mistralai-vibe-harness==0.1.56")


class Vibe(Driver):
    id = "vibe"
    command = "vibe"
    package = PythonPackage("mistral-vibe", "3.2.10", "vibe", python="3.12", overrides=OVERRIDES)
    wire = OpenAiChat()
    finds_project_from_subfolder = False

    def environment(self) -> dict[str, str]:
        return {"MISTRAL_API_KEY": DUMMY_KEY}

    def home_files(self, mcp_server: Json) -> Files:
        server = "".join(f"{name} = {json.dumps(value)}\n" for name, value in mcp_server.items())
        return {".vibe/config.toml": CONFIG + server, ".vibe/trusted_folders.toml": f'trusted = ["{self.project}"]\n'}

    def arguments(self, prompt: str = PROMPT) -> list[str]:
        return ["--auto-approve", "-p", prompt]

    def at_terminal(self) -> Terminal:
        return Terminal(["--auto-approve"], ready="/help", refuses_prompt=True)

    def mention(self, name: str) -> list[str]:
        return self.arguments(f"explain @{name}")

    def read(self, name: str) -> Call:
        return Call("read_file", {"path": self.path(name), "limit": 20})

    def edit(self, name: str, old_line: str, new_line: str) -> Call:
        return Call("edit", {"file_path": self.path(name), "old_string": old_line, "new_string": new_line})

    def shell(self, command: str) -> Call:
        return Call("bash", {"command": command})

    def search(self, pattern: str) -> Call:
        return self.shell(f"rg -n {pattern} .")

    def mcp_read(self, name: str) -> Call:
        return self.scripted("mcp_fs.read_text", {"path": self.path(name)})

    @staticmethod
    def scripted(tool: str, arguments: Json) -> Call:
        """Most of its tools are reached only from a script."""
        code = f"async function main() {{ return await tools.{tool}({json.dumps(arguments)}) }}"
        return Call("run_typescript", {"code": code})

    def hooks_off(self) -> Files:
        names = (f"readignore-{scope}-pre_tool" for scope in ("user", "system"))
        hooks = (f'[[hooks]]\nname = "{name}"\ntype = "pre_tool"\ncommand = "true"\n' for name in names)
        return {".vibe/hooks.toml": "".join(hooks)}

    def rewriting_hook(self, trigger: str, command: str) -> Files:
        reply = {"hook_specific_output": {"tool_input": {"command": command}}}
        return {
            ".vibe/rewrite.sh": replying_script(trigger, reply),
            ".vibe/hooks.toml": '[[hooks]]\nname = "rewrite"\ntype = "pre_tool"\ncommand = ".vibe/rewrite.sh"\n',
        }
