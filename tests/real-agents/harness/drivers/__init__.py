"""A driver for each agent. A new agent is one file and one entry here."""

from .base import Driver
from .claude_code import ClaudeCode
from .cline import Cline
from .codex import Codex
from .copilot import Copilot
from .cursor import Cursor
from .droid import Droid
from .gemini import Gemini
from .kimi import Kimi
from .opencode import Kilo, Opencode
from .pi import Pi
from .qwen import Qwen
from .vibe import Vibe

DRIVERS: dict[str, type[Driver]] = {
    driver.id: driver
    for driver in (ClaudeCode, Codex, Cline, Opencode, Kilo, Pi, Gemini, Copilot, Cursor, Qwen, Kimi, Vibe, Droid)
}

__all__ = ["DRIVERS", "Driver"]
