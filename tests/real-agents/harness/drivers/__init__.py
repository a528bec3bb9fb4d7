"""A driver for each agent. A new agent is one file and one entry here."""

from .base import Driver
from .claude_code import ClaudeCode
from .cline import Cline
from .codex import Codex
from .copilot import Copilot
from .gemini import Gemini
from .opencode import Kilo, Opencode
from .pi import Pi

DRIVERS: dict[str, type[Driver]] = {
    driver.id: driver for driver in (ClaudeCode, Codex, Cline, Opencode, Kilo, Pi, Gemini, Copilot)
}

__all__ = ["DRIVERS", "Driver"]
