#!/usr/bin/env python3
"""Records the README's picture: the real Claude Code in tmux, after a plain `setup`, with a scripted model.

Needs what the situations need, and `pip install rich`.
"""

import io
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import packages
from harness.drivers import DRIVERS
from harness.machine import namespace_command
from harness.model import Model
from harness.terminal import Screen
from harness.wire import LAST_WORDS
from rich.console import Console
from rich.text import Text
from run import INSIDE, REPOSITORY, SCRATCH, build
from situations.play import Play

PICTURE = REPOSITORY / "docs/recording.svg"
AGENT = "claude-code"
COLUMNS = 112
PROMPT = "the payment test fails, find out why"


def capture(folder: Path, binary: Path, node_prefix: Path) -> str:
    """The screen from the prompt to the last result, with its colours."""
    play = Play("readme.picture", AGENT, folder)
    machine, agent = play.machine, DRIVERS[AGENT](play.machine.project)
    play.lay_out_programs(binary, node_prefix)
    machine.isolate()
    play.lay_out_project()
    model = Model(agent.wire, ((f"call_{at}", call) for at, call in enumerate(play.calls(agent))))
    screen = Screen(machine, [agent.command, "--permission-mode", "default", "--allowedTools", "Bash", "--verbose"])
    machine.prepare("tmux", "resize-window", "-x", str(COLUMNS))
    screen.wait_until(lambda text: "Claude Code" in text)
    screen.type(PROMPT)
    screen.wait_for(LAST_WORDS)
    if play.secrets["stripe"].is_in("".join(model.requests)):
        sys.exit("the model saw the key")
    lines = machine.run(["tmux", "capture-pane", "-p", "-e"])[1].splitlines()
    first = next(at for at, line in enumerate(lines) if PROMPT in line)
    last = next(at for at, line in enumerate(lines) if "1 passing" in line)
    return "\n".join(lines[first : last + 1])


def draw(screen: str) -> str:
    console = Console(record=True, width=COLUMNS, file=io.StringIO())
    # Few fonts have Claude Code's corner.
    console.print(Text.from_ansi(screen.replace("⎿", "└")))
    picture = console.export_svg(title="Claude Code, after readignore setup", unique_id="recording")
    # Rich names a font on the web, which a picture may not load.
    return re.sub(r"@font-face \{.*?\}", "", picture, flags=re.DOTALL)


def main() -> None:
    if sys.argv[1:2] == [INSIDE]:
        print(capture(*map(Path, sys.argv[2:])))
        return
    binary = Path(sys.argv[1]) if sys.argv[1:] else build()
    DRIVERS[AGENT].package.install()
    with tempfile.TemporaryDirectory(dir=SCRATCH) as folder:
        arguments = map(str, (folder, binary.resolve(), packages.node_prefix()))
        screen = subprocess.check_output(
            [*namespace_command(), sys.executable, __file__, INSIDE, *arguments], text=True
        )
    PICTURE.write_text(draw(screen.rstrip()))


if __name__ == "__main__":
    main()
