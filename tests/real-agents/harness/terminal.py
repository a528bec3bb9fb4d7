"""A person at the agent's terminal interface, played through tmux."""

import time
from collections.abc import Callable, Iterator

from .drivers import Driver
from .machine import Machine
from .model import Model
from .project import FAILING_TEST
from .wire import LAST_WORDS

PATIENCE_SECONDS = 60
# Agents take keys that come at once for a paste, in which Enter sends nothing.
KEY_PAUSE_SECONDS = 0.7
OWN_COMMAND = "node print-settings.js web 0; echo own-$((6 * 7))"
THANKS = "thanks a lot"
AFRESH = "let us start over"


class Screen:
    def __init__(self, machine: Machine, command: list[str]) -> None:
        self.machine = machine
        machine.prepare("tmux", "new-session", "-d", "-x", "160", "-y", "60", "--", *command)

    def text(self) -> str:
        return self.machine.run(["tmux", "capture-pane", "-p"])[1]

    def type(self, *keys: str) -> None:
        for key in (*keys, "\r"):
            time.sleep(KEY_PAUSE_SECONDS)
            self.machine.prepare("tmux", "send-keys", "-l", "--", key)

    def press(self, key: str) -> None:
        time.sleep(KEY_PAUSE_SECONDS)
        self.machine.prepare("tmux", "send-keys", key)

    def wait_until(self, has_happened: Callable[[str], bool]) -> str:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not has_happened(text := self.text()):
            if time.monotonic() > deadline:
                raise TimeoutError(f"the screen stays at:\n{text.strip()}")
            time.sleep(0.5)
        return text

    def wait_for(self, words: str) -> str:
        return self.wait_until(lambda text: words in text)


def through_alias(agent: Driver) -> list[str]:
    """Starts an agent as the user types it. The command's name, which follows, becomes $0."""
    return ["bash", "-ic", f'{agent.command} "$@"; exit']


def converse(machine: Machine, agent: Driver, model: Model) -> Iterator[str]:
    """Asks for a failing test and approves it, runs a `!` command, and goes on. Gives what went wrong."""
    terminal = agent.at_terminal()
    if terminal is None:
        raise ValueError(f"{agent.id} has no terminal interface to test")
    launcher = through_alias(agent) if terminal.needs_alias else ["env"]
    screen = Screen(machine, [*launcher, agent.command, *terminal.arguments])
    if terminal.greeting:
        question, key = terminal.greeting
        screen.wait_for(question)
        screen.type(key)
    screen.wait_for(terminal.ready)
    screen.type("run the test")
    if terminal.asking:
        question = screen.wait_for(terminal.asking)
        if not any(line.strip(" $│") == FAILING_TEST for line in question.splitlines()):
            yield f"the approval prompt does not show the bare command:\n{question}"
        screen.type()
    screen.wait_for(LAST_WORDS)
    screen.type("!", OWN_COMMAND)
    screen.wait_for("own-42")
    if terminal.keeps_shell_mode:
        screen.press("Escape")
    screen.type(THANKS)

    def is_sent() -> bool:
        return any(THANKS in request and "own-42" in request for request in model.requests)

    screen.wait_until(lambda text: is_sent() or (terminal.refuses_prompt and "readignore refused" in text))
    if not is_sent():
        # The output stays in the conversation, so a second prompt must fare no better.
        screen.type(THANKS)
        screen.type("/clear")
        screen.type(AFRESH)
        screen.wait_until(lambda _: any(AFRESH in request for request in model.requests))
