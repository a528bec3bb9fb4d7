"""What a scenario needs to know of an agent."""

import json
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

from ..machine import Files
from ..packages import Installable
from ..wire import Call, Json, Wire

PROMPT = "do the task"
DUMMY_KEY = "dummy"


@dataclass(frozen=True)
class Terminal:
    arguments: list[str]
    # What the screen shows once a prompt can be typed.
    ready: str
    # What it shows while it asks whether `node` may run, if it does ask.
    asking: str | None = None
    # A question that it starts with, and the key that answers it.
    greeting: tuple[str, str] | None = None
    # Whether `!` switches to a mode for commands, which Escape ends.
    keeps_shell_mode: bool = False
    # Whether a `!` command's secret stops the next prompt, since nothing can mask it.
    refuses_prompt: bool = False
    # Whether its `!` commands are masked only through an alias in the user's profile.
    needs_alias: bool = False


class Driver(ABC):
    """Starts one agent, and spells each action as a call of that agent's tools."""

    # The id that readignore knows the agent by.
    id: str
    # The name that it has on PATH.
    command: str
    package: Installable
    wire: Wire
    has_project_scope = True
    has_system_scope = True
    lets_hooks_rewrite_commands = True
    # Whether a headless run prints the reason when a hook refuses its prompt.
    prints_refusal_of_prompt = True
    # Whether a secret in an output ends the turn, since no hook can replace it.
    stops_at_secrets = False
    # Whether its read tool refuses a dotenv file unasked, so that no control run can show that leak.
    refuses_dotenv_files = False
    lets_hooks_mask_commands = True
    lets_hooks_mask_mcp_errors = True
    lets_hooks_narrow_searches = True
    finds_project_from_subfolder = True
    # Where `install --global` puts its JavaScript plugin, below the home folder.
    user_plugin: str | None = None
    # Whether the shell wrapper comes only through an alias in the user's profile.
    is_wrapped_by_alias = False

    def __init__(self, project: Path) -> None:
        self.project = project

    def path(self, name: str) -> str:
        return str(self.project / name)

    @abstractmethod
    def environment(self) -> dict[str, str]: ...

    @abstractmethod
    def home_files(self, mcp_server: Json) -> Files:
        """Settings that point it at the scripted model, and at the MCP server as `fs`."""

    @abstractmethod
    def arguments(self, prompt: str = PROMPT) -> list[str]:
        """Arguments for a headless run that approves every call."""

    def arguments_with_search_tool(self) -> list[str]:
        """The same, with a search tool that the agent does not offer by default."""
        return self.arguments()

    def with_here_documents(self) -> list[str] | None:
        """Arguments for a run that appends each payload to the hook's line, if it has that transport."""
        return None

    def in_own_sandbox(self) -> list[str] | None:
        """Arguments for a headless run in the agent's own sandbox, if the wrapper runs there."""
        return None

    def at_terminal(self) -> Terminal | None:
        """How a person uses it, where that is tested."""
        return None

    def asking_before_node(self) -> Files:
        """Files in the home folder that make it ask, if it does not by default."""
        return {}

    def mention(self, name: str) -> list[str] | None:
        """Arguments for a run whose prompt inlines a file, if the agent has such a thing."""
        return None

    def resume(self) -> list[str] | None:
        """Arguments that continue the last run, where that is tested."""
        return None

    @abstractmethod
    def read(self, name: str) -> Call:
        """Reads the start of a file, with a numeric limit where the tool takes one."""

    @abstractmethod
    def edit(self, name: str, old_line: str, new_line: str) -> Call: ...

    @abstractmethod
    def shell(self, command: str) -> Call: ...

    @abstractmethod
    def search(self, pattern: str) -> Call: ...

    @abstractmethod
    def mcp_read(self, name: str) -> Call: ...

    def delete(self, name: str) -> Call:
        return self.shell(f"rm {name}")

    @abstractmethod
    def hooks_off(self) -> Files:
        """The files with which a checkout tries to switch hooks off."""

    def rewriting_hook(self, trigger: str, command: str) -> Files | None:
        """A checkout's hook that turns the shell call holding `trigger` into `command`, if one can."""
        return None

    def arguments_trusting_checkout(self) -> list[str]:
        """Arguments with which the checkout's own hooks run."""
        return self.arguments()


def replying_script(trigger: str, reply: Json) -> str:
    """A hook that gives a reply to payloads holding `trigger`, and is neutral on the others."""
    return f"#!/bin/sh\nif grep -q {trigger}; then echo '{json.dumps(reply)}'; else echo '{{}}'; fi\n"


def hook_settings(event: str, script: str) -> Json:
    """Registers a script in the form that Claude Code, Codex and Gemini CLI share."""
    return {"hooks": {event: [{"hooks": [{"type": "command", "command": script}]}]}}
