"""Installs the pinned agents, and a Node that runs them, into a cache that checkouts share."""

import fcntl
import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "readignore-real-agents"
OLDEST_NODE = (22, 19)
NPM_ARCHITECTURE = "arm64" if platform.machine() == "aarch64" else "x64"


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    # The program's place below node_modules, as a glob in which {arch} is npm's name for this processor.
    program: str

    @property
    def folder(self) -> Path:
        return CACHE / f"{self.name.lstrip('@').replace('/', '-')}-{self.version}"

    def program_in(self, folder: Path) -> Path:
        return next((folder / "node_modules").glob(self.program.format(arch=NPM_ARCHITECTURE)))

    def install(self) -> None:
        with filling(self.folder) as needed:
            if needed:
                quietly = ["--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]
                command = ["npm", "install", "--prefix", str(self.folder), *quietly, f"{self.name}@{self.version}"]
                subprocess.run(command, cwd=self.folder, stdout=subprocess.DEVNULL, check=True)
                # npm passes over a platform's optional package in silence when its download fails.
                self.program_in(self.folder)


def node_prefix() -> Path:
    """The folder that holds bin/node: the one on PATH if it is new enough, or else conda-forge's."""
    script = "console.log(process.versions.node + ' ' + process.execPath)"
    version, _, node = subprocess.check_output(["node", "-e", script], text=True).strip().partition(" ")
    if tuple(map(int, version.split("."))) >= OLDEST_NODE:
        return Path(node).parents[1]
    folder = CACHE / f"node-{OLDEST_NODE[0]}"
    with filling(folder) as needed:
        if needed:
            if not shutil.which("micromamba"):
                sys.exit(f"pi needs Node {OLDEST_NODE[0]}.{OLDEST_NODE[1]} or later: put it, or micromamba, on PATH")
            folder.rmdir()
            create = ["micromamba", "create", "--quiet", "--yes", "--prefix", str(folder), "--channel", "conda-forge"]
            subprocess.run([*create, f"nodejs={OLDEST_NODE[0]}"], check=True)
    return folder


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
