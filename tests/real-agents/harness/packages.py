"""Installs the pinned agents, and the Node and Python that run them, into a cache that checkouts share."""

import fcntl
import os
import platform
import shutil
import subprocess
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import distributions
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "readignore-real-agents"
# Kimi Code needs the newest.
OLDEST_NODE = (24, 15)
NPM_ARCHITECTURE = "arm64" if platform.machine() == "aarch64" else "x64"
# pip's own scripts name their Python by a path that a run cannot reach.
MOVABLE_SCRIPT = """\
#!/bin/sh
script=$(readlink -f "$0")
exec "${{script%/*}}/python" -Pc 'import sys, {module}; del sys.argv[0]; {module}.{function}()' "$script" "$@"
"""


@dataclass(frozen=True)
class Installable(ABC):
    name: str
    version: str
    program: str

    @property
    def folder(self) -> Path:
        return CACHE / f"{self.name.lstrip('@').replace('/', '-')}-{self.version}"

    def install(self) -> None:
        with filling(self.folder) as needed:
            if needed:
                self.fill()

    @abstractmethod
    def fill(self) -> None: ...

    @abstractmethod
    def program_in(self, folder: Path) -> Path:
        """The program, wherever the package's folder is mounted."""


@dataclass(frozen=True)
class Package(Installable):
    """From npm. `program` is a glob below node_modules, in which {arch} is npm's name for this processor."""

    def fill(self) -> None:
        quietly = ["--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]
        command = ["npm", "install", "--prefix", str(self.folder), *quietly, f"{self.name}@{self.version}"]
        subprocess.run(command, cwd=self.folder, stdout=subprocess.DEVNULL, check=True)
        # npm passes over a platform's optional package in silence when its download fails.
        self.program_in(self.folder).chmod(0o755)

    def program_in(self, folder: Path) -> Path:
        return next((folder / "node_modules").glob(self.program.format(arch=NPM_ARCHITECTURE)))


@dataclass(frozen=True)
class PythonPackage(Installable):
    """Gets a Python of its own. It must pin all that it needs, directly or not."""

    python: str
    # Requirements that take the place of its own pins.
    overrides: tuple[str, ...] = ()

    def fill(self) -> None:
        create_environment(self.folder, f"python={self.python}", "pip")
        quietly = ["--quiet", "--disable-pip-version-check", "--root-user-action=ignore"]
        pip = [str(self.folder / "bin/python"), "-m", "pip", "install", "--no-deps", *quietly]
        subprocess.run([*pip, f"{self.name}=={self.version}"], check=True)
        libraries = self.folder / f"lib/python{self.python}/site-packages"
        [distribution] = distributions(name=self.name, path=[str(libraries)])
        pins = [pin for pin in distribution.requires or [] if "extra ==" not in pin]
        by_name = {pin.partition("==")[0]: pin for pin in (*pins, *self.overrides)}
        subprocess.run([*pip, *by_name.values()], stdout=subprocess.DEVNULL, check=True)
        for entry in distribution.entry_points.select(group="console_scripts"):
            script = MOVABLE_SCRIPT.format(module=entry.module, function=entry.attr)
            (self.folder / "bin" / entry.name).write_text(script)

    def program_in(self, folder: Path) -> Path:
        return folder / "bin" / self.program


def node_prefix() -> Path:
    """The folder that holds bin/node: the one on PATH if it is new enough, or else conda-forge's."""
    script = "console.log(process.versions.node + ' ' + process.execPath)"
    version, _, node = subprocess.check_output(["node", "-e", script], text=True).strip().partition(" ")
    if tuple(map(int, version.split("."))) >= OLDEST_NODE:
        return Path(node).parents[1]
    folder = CACHE / f"node-{OLDEST_NODE[0]}"
    with filling(folder) as needed:
        if needed:
            create_environment(folder, f"nodejs={OLDEST_NODE[0]}")
    return folder


def create_environment(empty_folder: Path, *packages: str) -> None:
    if not shutil.which("micromamba"):
        sys.exit(f"micromamba is needed on PATH, to fetch {packages[0]}")
    empty_folder.rmdir()
    create = ["micromamba", "create", "--quiet", "--yes", "--prefix", str(empty_folder), "--channel", "conda-forge"]
    subprocess.run([*create, *packages], check=True)


@contextmanager
def filling(folder: Path) -> Iterator[bool]:
    """Yields whether a cache folder is still to be filled, and is then empty. One run fills it at a time."""
    CACHE.mkdir(parents=True, exist_ok=True)
    finished = folder / ".finished"
    with (CACHE / f"{folder.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not finished.exists():
            print(f"installing {folder.name}", flush=True)
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
        yield not finished.exists()
        finished.touch()
