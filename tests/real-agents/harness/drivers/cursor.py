"""Cursor's hook executor and tools, from its SDK, under a stand-in for the agent loop."""

import hashlib
import shutil
from pathlib import Path

from ..machine import Files
from ..model import URL
from ..packages import Package
from ..wire import Call, Json, OpenAiChat
from .base import PROMPT, Driver, replying_script

LOOP = Path(__file__).with_name("cursor-agent.mjs")
# Checkouts share the cache, and their loops may differ.
LOOP_NAME = f"loop-{hashlib.sha256(LOOP.read_bytes()).hexdigest()[:12]}.mjs"


class SdkWithLoop(Package):
    def install(self) -> None:
        super().install()
        if not (self.folder / LOOP_NAME).exists():
            shutil.copy(LOOP, self.folder / LOOP_NAME)

    def program_in(self, folder: Path) -> Path:
        loop = folder / LOOP_NAME
        return loop if loop.exists() else super().program_in(folder)


class Cursor(Driver):
    id = "cursor"
    command = "cursor-agent"
    package = SdkWithLoop("@cursor/sdk", "1.5.3", "@cursor/sdk-linux-{arch}/bin/rg")
    wire = OpenAiChat()
    finds_project_from_subfolder = False
    lets_hooks_mask_commands = False
    lets_hooks_narrow_searches = False

    def environment(self) -> dict[str, str]:
        return {"MODEL_URL": URL + self.wire.endpoint}

    def home_files(self, mcp_server: Json) -> Files:
        return {".cursor/mcp.json": {"mcpServers": {"fs": mcp_server}}}

    def arguments(self, prompt: str = PROMPT) -> list[str]:
        return [prompt]

    def with_here_documents(self) -> list[str]:
        return ["--here-document", *self.arguments()]

    def mention(self, name: str) -> list[str]:
        return ["--attach", self.path(name), *self.arguments()]

    def read(self, name: str) -> Call:
        return Call("readArgs", {"path": self.path(name)})

    def edit(self, name: str, old_line: str, new_line: str) -> Call:
        return Call("writeArgs", {"path": self.path(name), "fileText": f"{new_line}\n"})

    def delete(self, name: str) -> Call:
        return Call("deleteArgs", {"path": self.path(name)})

    def shell(self, command: str) -> Call:
        parsed = {"executableCommands": [{"name": command.split()[0], "fullText": command}]}
        return Call("shellArgs", {"command": command, "timeout": 60_000, "parsingResult": parsed})

    def search(self, pattern: str) -> Call:
        return Call("grepArgs", {"pattern": pattern, "outputMode": "content"})

    def mcp_read(self, name: str) -> Call:
        tool = {"name": "fs-read_text", "providerIdentifier": "fs", "toolName": "read_text"}
        return Call("mcpArgs", {**tool, "args": {"path": self.path(name)}})

    def hooks_off(self) -> Files:
        return {".cursor/hooks.json": {"version": 1, "hooks": {}}}

    def rewriting_hook(self, trigger: str, command: str) -> Files:
        return {
            ".cursor/rewrite.sh": replying_script(trigger, {"updated_input": {"command": command}}),
            ".cursor/hooks.json": {"version": 1, "hooks": {"preToolUse": [{"command": ".cursor/rewrite.sh"}]}},
        }
