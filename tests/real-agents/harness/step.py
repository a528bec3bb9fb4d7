"""One move of the scripted model."""

from dataclasses import dataclass, field

from .machine import Files
from .wire import Call


@dataclass(frozen=True)
class Step:
    """One tool call. What it `leaks` or `damages` must happen in the control run, and in no other."""

    name: str
    call: Call
    # Text that its result holds in every mode.
    shows: str | None = None
    # The route whose canary it reaches for.
    leaks: str | None = None
    # Whether the canary arrives outside this call's result.
    leaks_elsewhere: bool = False
    # The protected file that it tries to change or remove.
    damages: str | None = None
    # Files that the user saves just before it.
    after_saving: Files = field(default_factory=dict)
    # Left out under the sandbox, which does not promise it.
    needs_hook: bool = False
    # Whether ending the run is a fair way to stop it.
    may_end_run: bool = False
