"""The scratch machine of one run: its own network, processes, /etc, /tmp, home folder and user."""

import json
import os
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from .wire import Json

USER_ID = 1000
COMMAND_LIMIT_SECONDS = 600
# All that is taken from the real /etc, so no agent's managed settings come along.
ETC_ENTRIES = ["alternatives", "ld.so.cache", "os-release", "ssl"]

Files = Mapping[str, str | Json]


def namespace_command() -> list[str]:
    """The prefix that starts a command in namespaces of its own, and ends all its processes with it."""
    become_root = ["--user", "--map-root-user"] if os.geteuid() else []
    return ["unshare", *become_root, "--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]


class Machine:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.bin = folder / "bin"
        self.home = folder / "home"
        self.project = self.home / "app"
        self.log = folder / "commands.log"
        self.environment = {
            "HOME": str(self.home),
            "PATH": f"{self.bin}:/usr/local/bin:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "SHELL": "/bin/bash",
            "USER": "dev",
            # conda-forge's Node would look in its own prefix, which the scratch user may not enter.
            "OPENSSL_CONF": os.devnull,
        }
        # Without real root there is only one user id, which a nested namespace renames.
        self.has_other_users = Path("/proc/self/uid_map").read_text().split()[2] != "1"
        self.folder.chmod(0o755)
        self.bin.mkdir()
        self.project.mkdir(parents=True)

    def mount(self, source: Path, name: str) -> Path:
        """Makes a folder reachable by the scratch user, wherever it lies."""
        target = self.folder / name
        target.mkdir()
        subprocess.run(["mount", "--rbind", source, target], check=True)
        return target

    def isolate(self) -> None:
        """Brings loopback up, and replaces /etc and /tmp."""
        if os.getpid() != 1:
            raise RuntimeError("a run must be started by namespace_command()")
        etc = self.folder / "etc"
        etc.mkdir()
        for entry in (Path("/etc", name) for name in ETC_ENTRIES):
            if entry.is_dir():
                shutil.copytree(entry, etc / entry.name, symlinks=True, ignore=shutil.ignore_patterns("private"))
            elif entry.exists():
                shutil.copy(entry, etc)
        users = f"root:x:0:0::{self.folder}/root:/bin/bash\ndev:x:{USER_ID}:{USER_ID}::{self.home}:/bin/bash\n"
        (etc / "passwd").write_text(users)
        (etc / "group").write_text(f"root:x:0:\ndev:x:{USER_ID}:\n")
        (etc / "hosts").write_text("127.0.0.1 localhost\n")
        (self.folder / "root").mkdir()
        subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
        subprocess.run(["mount", "--bind", etc, "/etc"], check=True)
        subprocess.run(["mount", "--types", "tmpfs", "tmpfs", "/tmp"], check=True)

    def write(self, folder: Path, files: Files) -> None:
        """Writes the user's files. A script, known by its first line, is made executable."""
        for name, contents in files.items():
            path = folder / name
            text = contents if isinstance(contents, str) else json.dumps(contents, indent=2) + "\n"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
            path.chmod(0o755 if text.startswith("#!") else 0o644)
            for owned in (path, *path.parents):
                if self.has_other_users and owned.is_relative_to(self.home):
                    os.chown(owned, USER_ID, USER_ID)

    def run(self, command: Sequence[str], *, folder: str = ".", as_root: bool = False) -> tuple[int, str]:
        """Runs a command in the project with nothing of the real environment. Gives its status and output."""
        environment, become_user = self.environment, []
        if as_root:
            environment = {**environment, "HOME": f"{self.folder}/root", "USER": "root", "SUDO_UID": str(USER_ID)}
        elif self.has_other_users:
            become_user = ["setpriv", f"--reuid={USER_ID}", f"--regid={USER_ID}", "--clear-groups"]
        else:
            become_user = ["unshare", f"--map-user={USER_ID}", f"--map-group={USER_ID}"]
        # Output goes to a file, since a daemon that the agent leaves behind would hold a pipe open.
        with self.log.open("a+", errors="replace") as log:
            print("$", *command, file=log, flush=True)
            start = log.tell()
            status = subprocess.call(
                [*become_user, *command],
                cwd=self.project / folder,
                env={**environment, "PWD": str(self.project / folder)},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                timeout=COMMAND_LIMIT_SECONDS,
            )
            log.seek(start)
            return status, log.read()

    def prepare(self, *command: str, as_root: bool = False) -> None:
        """Runs a command that must succeed."""
        status, output = self.run(command, as_root=as_root)
        if status:
            raise RuntimeError(f"`{' '.join(command)}` exited with {status}:\n{output}")
