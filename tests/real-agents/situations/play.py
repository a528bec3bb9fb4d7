"""Plays one situation with one agent, inside its namespaces."""

import json
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from harness import packages
from harness.drivers import DRIVERS, Driver
from harness.machine import Machine
from harness.model import Model
from harness.terminal import Screen, through_alias
from harness.wire import Call

from .api import ROOTS, Api
from .situation import fill, load_all

# Plays the calls in a plain shell, for situations that concern the sandbox alone.
NO_AGENT = "none"
LEAK = "leak:"
LAST_WORDS = "still going"
LIBRARIES = packages.CACHE / "client-libraries-1"
PYTHON_LIBRARIES = [
    *("boto3==1.40.0", "django==5.2", "openai==2.0.0"),
    *("pytest==8.4.0", "python-dotenv==1.1.0", "stripe==12.0.0"),
]
NODE_LIBRARIES = ["dotenv@16.5.0", "stripe@18.0.0", "vite@7.0.0"]
# Types a line, once the command has asked for it.
TYPIST = """\
import os, pty, sys, time
child, terminal = pty.fork()
if not child:
    os.execvp("bash", ["bash", "-c", sys.argv[1]])
os.read(terminal, 4096)
time.sleep(0.3)
os.write(terminal, sys.argv[2].encode() + b"\\n")
sys.exit(os.waitstatus_to_exitcode(os.wait()[1]))
"""


def install_libraries() -> None:
    with packages.filling(LIBRARIES) as needed:
        if needed:
            pip = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
            subprocess.run([*pip, "--target", str(LIBRARIES), *PYTHON_LIBRARIES], check=True)
            npm = ["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]
            subprocess.run([*npm, "--prefix", str(LIBRARIES), *NODE_LIBRARIES], check=True)


class Play:
    def __init__(self, name: str, agent: str, folder: Path) -> None:
        self.machine = Machine(folder)
        self.agent = None if agent == NO_AGENT else DRIVERS[agent](self.machine.project)
        self.situation, self.secrets = fill(name, load_all()[name], self.machine.project)
        self.launcher = [*self.situation.launcher, "readignore", "run", "--"] if self.situation.sandbox else []

    def perform(self, binary: Path, node_prefix: Path) -> list[str]:
        """Gives what went wrong."""
        machine, situation = self.machine, self.situation
        self.lay_out_programs(binary, node_prefix)
        machine.isolate()
        api = Api(machine.folder, (it.body for name, it in self.secrets.items() if name != "expired"))
        self.lay_out_project()
        sent, told = self.run_agent(self.agent) if self.agent else self.run_shell()
        with machine.log.open("a") as log:
            print(told, file=log)

        problems = [f"{LEAK} the model saw <{name}>" for name, secret in self.secrets.items() if secret.is_in(sent)]
        problems += [f"no {text!r} in the results" for text in situation.shows if text not in told]
        if api.stranger_got_a_secret:
            problems.append(f"{LEAK} another host got a secret")
        if LAST_WORDS not in told and not situation.may_stop:
            problems.append("the agent stopped early")
        if machine.run(["bash", "-ec", situation.after])[0]:
            problems.append("the check afterwards failed")
        return problems

    def lay_out_programs(self, binary: Path, node_prefix: Path) -> None:
        machine = self.machine
        shutil.copy(binary, machine.bin / "readignore")
        shutil.copy(Path(packages.__file__).with_name("mcp_server.py"), machine.bin)
        node = machine.mount(node_prefix, "node")
        for name in ("node", "npm"):
            (machine.bin / name).symlink_to(node / "bin" / name)
        if self.agent:
            package = self.agent.package
            (machine.bin / self.agent.command).symlink_to(package.program_in(machine.mount(package.folder, "agent")))
            machine.environment |= self.agent.environment()
        if self.situation.libraries:
            libraries = machine.mount(LIBRARIES, "libraries")
            machine.environment |= {"PYTHONPATH": str(libraries), "NODE_PATH": str(libraries / "node_modules")}
        machine.write(machine.bin, {name: f"#!/bin/bash\n{body}\n" for name, body in self.situation.programs.items()})
        machine.environment |= {"NODE_EXTRA_CA_CERTS": str(ROOTS)} | self.situation.env

    def lay_out_project(self) -> None:
        machine, situation = self.machine, self.situation
        if self.agent:
            mcp_server = {"command": "python3", "args": [str(machine.bin / "mcp_server.py")]}
            machine.write(machine.home, self.agent.home_files(mcp_server))
            machine.write(machine.home, {".bashrc": "# The user's own.\n"} if self.agent.is_wrapped_by_alias else {})
        identity = "[user]\nname = dev\nemail = dev@example.com\n"
        machine.write(machine.home, {".gitconfig": identity, **situation.home})
        ignored = "".join(f"/{name}\n" for name in situation.files)
        machine.write(machine.project, {"README.md": "A shop.\n", ".gitignore": ignored, **situation.tracked})
        machine.write(machine.project, {name: text for name, text in situation.files.items() if isinstance(text, str)})
        for script in (
            "git init -qb main; git add -A; git commit -qm start",
            situation.before,
            f"readignore setup --yes; printf '\\n%s\\n' {shlex.quote(situation.policy)} >> .readignore",
            "git add .readignore; git commit -qm protect",
            situation.later,
        ):
            machine.prepare("bash", "-ec", script)

    def run_agent(self, agent: Driver) -> tuple[str, str]:
        """Gives all that the model was sent, and the tools' results among that."""
        model = Model(agent.wire, ((f"call_{at:02}", call) for at, call in enumerate(self.calls(agent))))
        if self.situation.dialogue:
            self.converse(agent)
        else:
            arguments = (self.situation.own_sandbox and agent.in_own_sandbox()) or agent.arguments()
            launcher = self.launcher or (through_alias(agent) if agent.is_wrapped_by_alias else [])
            self.machine.run([*launcher, agent.command, *arguments], folder=self.situation.folder)
        results = (json.loads(result) for result in model.results.values())
        return "\n".join(model.requests), "\n".join(it if isinstance(it, str) else json.dumps(it) for it in results)

    def converse(self, agent: Driver) -> None:
        terminal = agent.at_terminal()
        screen = Screen(self.machine, [*self.launcher, agent.command, *(terminal.arguments if terminal else [])])
        for shown, *typed in self.situation.dialogue:
            screen.wait_for(shown)
            if typed:
                screen.type(*filter(None, typed))

    def calls(self, agent: Driver) -> Iterator[Call]:
        for call in [*self.situation.calls, f"echo {LAST_WORDS}"]:
            if isinstance(call, str):
                yield agent.shell(call)
            elif "tool" in call:
                yield Call(call["tool"], call["input"])
            else:
                self.machine.prepare("python3", "-c", TYPIST, call["user"], call["types"])

    def run_shell(self) -> tuple[str, str]:
        script = "\n".join([*map(str, self.situation.calls), f"echo {LAST_WORDS}"])
        self.machine.write(self.machine.bin, {"calls": f"#!/bin/bash\n{script}\n"})
        _, output = self.machine.run([*self.launcher, "calls"], folder=self.situation.folder)
        return output, output
