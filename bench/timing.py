"""Times commands side by side, as whole processes."""

import os
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from projects import Project

Check = Callable[[int, str], bool]
"""Whether an exit status and output show that a command did its job."""

LEAST_ROUNDS = 5


def succeeds(status: int, _output: str) -> bool:
    return status == 0


class WrongResultError(Exception):
    """A command failed its check, so its time would mean nothing."""


class Subject(Protocol):
    def verify(self) -> None: ...

    def seconds(self) -> float: ...


@dataclass
class Process:
    """A command, started with no shell unless it names one."""

    project: Project
    argv: list[str]
    stdin: Path = Path(os.devnull)
    check: Check = succeeds
    variables: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.argv = [self.project.which(self.argv[0]) or self.argv[0], *self.argv[1:]]

    def verify(self) -> None:
        ran = self._run([])
        output = (ran.stdout + ran.stderr).decode(errors="replace")
        if not self.check(ran.returncode, output):
            raise WrongResultError(f"{' '.join(self.argv)} gave status {ran.returncode}: {output[:400]}")

    def seconds(self) -> float:
        return Together([self]).seconds()

    def peak_mebibytes(self) -> float | None:
        """By GNU time: a process that we start ourselves would be charged this interpreter's peak."""
        timer = shutil.which("gtime") or shutil.which("time")
        last_word = self._run([timer, "-f", "\n%M"]).stderr.split()[-1] if timer else b""
        return int(last_word) / 1024 if last_word.isdigit() else None

    def _run(self, prefix: list[str]) -> subprocess.CompletedProcess[bytes]:
        with self.stdin.open("rb") as stdin:
            return self.project.run([*prefix, *self.argv], stdin, self.variables)


@dataclass
class Together:
    """Commands of one project that are started at once, timed until the last has ended."""

    processes: list[Process]

    def verify(self) -> None:
        for process in self.processes:
            process.verify()

    def seconds(self) -> float:
        os.chdir(self.processes[0].project.root)
        outputs = [(os.POSIX_SPAWN_OPEN, number, os.devnull, os.O_WRONLY, 0) for number in (1, 2)]
        starts = [
            (
                it.argv,
                it.project.env | it.variables,
                [(os.POSIX_SPAWN_OPEN, 0, str(it.stdin), os.O_RDONLY, 0), *outputs],
            )
            for it in self.processes
        ]
        start = time.perf_counter()
        for pid in [os.posix_spawn(argv[0], argv, env, file_actions=streams) for argv, env, streams in starts]:
            os.waitpid(pid, 0)
        return time.perf_counter() - start


class Resident:
    """A process that stays up, and answers each line of input with a line once its work is done."""

    def __init__(self, project: Project, argv: list[str], check: Check) -> None:
        self.argv, self.check, self.process = argv, check, project.start(argv)

    def __del__(self) -> None:
        self.process.communicate()

    def verify(self) -> None:
        reply = self._ask()
        if not reply or not self.check(0, reply):
            raise WrongResultError(f"{' '.join(self.argv)} answered {reply[:400]!r}")

    def seconds(self) -> float:
        start = time.perf_counter()
        self._ask()
        return time.perf_counter() - start

    def _ask(self) -> str:
        assert self.process.stdin and self.process.stdout
        print(file=self.process.stdin, flush=True)
        return str(self.process.stdout.readline())


def medians(subjects: Sequence[Subject], budget: float) -> list[float]:
    """Runs the subjects in turn, round after round, so that the machine's moods hit all alike."""
    for subject in subjects:
        subject.verify()

    def rounds() -> Iterator[list[float]]:
        end, count = time.perf_counter() + budget, 0
        while count < LEAST_ROUNDS or time.perf_counter() < end:
            # Each round starts one further on: whoever follows a large process meets cold caches.
            order = [(count + step) % len(subjects) for step in range(len(subjects))]
            times = {index: subjects[index].seconds() for index in order}
            yield [times[index] for index in range(len(subjects))]
            count += 1

    return [statistics.median(times) for times in zip(*rounds(), strict=True)]
