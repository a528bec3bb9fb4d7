"""Turns times into the cells of a table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from projects import Workshop
from timing import Process, Subject, medians

Row = Sequence[str]


@dataclass
class Bench:
    workshop: Workshop
    budget: float
    """Seconds to spend on one row."""
    wanted: Callable[[str], bool]
    """Whether a row of this name is to be measured."""

    def ratios(self, baseline: Subject, subjects: Sequence[Subject], weight: float = 1) -> list[str]:
        floor, *times = medians([baseline, *subjects], self.budget * weight)
        return [milliseconds(floor), *(f"{ratio(time / floor)} ({milliseconds(time)})" for time in times)]


def figure(number: float) -> str:
    return f"{number:,.{2 if number < 10 else 1 if number < 100 else 0}f}"


def ratio(number: float) -> str:
    return f"{figure(number)}x"


def milliseconds(seconds: float) -> str:
    return f"{figure(seconds * 1000)} ms"


def memory(process: Process) -> str:
    peak = process.peak_mebibytes()
    return "n/a" if peak is None else f"{peak:.1f} MiB"
