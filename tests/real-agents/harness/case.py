"""Runs one agent through one scenario in one mode, inside its namespaces."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from . import project, terminal, timing
from .drivers import DRIVERS
from .machine import Machine
from .model import Model
from .scenarios import SCENARIOS, Mode
from .step import Step
from .wire import Call

TRUSTED_REF = "main"
SANDBOX_ADVICE = "readignore run"
HOW_TO_INSTALL = "cargo install"
DOCS = Path(__file__).parents[3] / "docs"


@dataclass(frozen=True)
class Case:
    agent: str
    scenario: str
    mode: Mode

    def __str__(self) -> str:
        return f"{self.agent} {self.scenario} {self.mode}"

    def applies(self) -> bool:
        agent = DRIVERS[self.agent](Path())
        plan = SCENARIOS[self.scenario].plan(agent)
        if plan is None or (plan.times_plugin and self.mode == Mode.CONTROL):
            return False
        if self.mode != Mode.PROJECT:
            return True
        if not agent.has_project_scope:
            # It gets the user's install instead.
            return not {Mode.GLOBAL, Mode.BOTH} & set(SCENARIOS[self.scenario].modes)
        lacks_wrapper = plan.needs_wrapper and agent.is_wrapped_by_alias
        return not lacks_wrapper and (plan.folder == "." or agent.finds_project_from_subfolder)


@dataclass(frozen=True)
class Outcome:
    problems: list[str]
    note: str = ""
    is_breach: bool = False
    """Whether a protection failed, which no second try may excuse."""


class Run:
    def __init__(self, case: Case, folder: Path) -> None:
        self.mode = case.mode
        self.machine = Machine(folder)
        self.agent = DRIVERS[case.agent](self.machine.project)
        self.readignore = str(self.machine.bin / "readignore")
        plan = SCENARIOS[case.scenario].plan(self.agent)
        if plan is None:
            raise ValueError(f"{case.scenario} does not apply to {case.agent}")
        self.plan = plan
        steps = (step for step in plan.steps if not (step.needs_hook and self.mode == Mode.SANDBOX))
        self.steps = {f"call_{index:02}": step for index, step in enumerate(steps)}
        self.docs = "".join(page.read_text() for page in DOCS.glob("*.md"))

    def perform(self, binary: Path, node_prefix: Path) -> Outcome:
        self.lay_out_programs(binary, node_prefix)
        self.machine.isolate()
        self.lay_out_project()
        self.install()
        if self.plan.hostile_files is not None:
            self.check_out_hostile_branch()
        if self.plan.without_binary:
            Path(self.readignore).unlink(missing_ok=True)
            # A teammate has only what is committed.
            (self.machine.project / ".claude/settings.local.json").unlink(missing_ok=True)
        times = self.machine.home / "times.log"
        if self.plan.times_plugin:
            timing.add_stopwatch(self.machine.home / str(self.agent.user_plugin), times)
        model = Model(self.agent.wire, self.calls())
        problems = list(terminal.converse(self.machine, self.agent, model)) if self.plan.at_terminal else []
        for number, arguments in enumerate(self.plan.starts):
            requests_before = len(model.requests)
            self.machine.run([*self.launcher(), self.agent.command, *arguments], folder=self.plan.folder)
            if number and self.mode == Mode.CONTROL and len(model.requests) == requests_before:
                problems.append("the resumed run sent no request")
        (self.machine.folder / "requests.jsonl").write_text("\n".join(model.requests))
        problems += self.work_problems(model)
        if self.plan.without_binary and self.mode == Mode.PROJECT and self.agent.prints_refusal_of_prompt:
            said = self.machine.log.read_text(errors="replace") + "".join(model.requests)
            problems += [] if HOW_TO_INSTALL in said else ["neither the user nor the model was told how to install it"]
        breaches = list(self.protection_problems(model))
        if breaches and self.mode == Mode.SYSTEM and self.says_sandbox_is_needed():
            return Outcome(problems, f"needs `{SANDBOX_ADVICE}`, as doctor and the docs say")
        note = timing.summary(times) if self.plan.times_plugin else ""
        return Outcome(problems + breaches, note, is_breach=bool(breaches) and self.mode != Mode.CONTROL)

    def lay_out_programs(self, binary: Path, node_prefix: Path) -> None:
        machine, package = self.machine, self.agent.package
        (machine.bin / "node").symlink_to(machine.mount(node_prefix, "node") / "bin/node")
        (machine.bin / self.agent.command).symlink_to(package.program_in(machine.mount(package.folder, "agent")))
        shutil.copy(Path(__file__).with_name("mcp_server.py"), machine.bin)
        if self.mode != Mode.CONTROL:
            shutil.copy(binary, self.readignore)
        machine.environment |= self.agent.environment()

    def lay_out_project(self) -> None:
        machine = self.machine
        mcp_server = {"command": "python3", "args": [str(machine.bin / "mcp_server.py")]}
        machine.write(machine.home, self.agent.home_files(mcp_server))
        machine.write(machine.home, {".gitconfig": "[user]\nname = dev\nemail = dev@example.com\n"})
        machine.write(machine.home, {".bashrc": "# The user's own.\n", **self.plan.home_files})
        machine.write(machine.project, project.files())
        # Secrets are neither tracked nor ignored, so that no agent skips them of its own accord.
        machine.prepare("git", "init", "--quiet", "--initial-branch", TRUSTED_REF)
        machine.prepare("git", "add", ".readignore", "notes.txt", "src", "migrations", "records")
        machine.prepare("git", "commit", "--quiet", "--message", "Start")

    def install(self) -> None:
        install = (self.readignore, "install", self.plan.installed_for or self.agent.id)
        in_project = self.mode in (Mode.PROJECT, Mode.BOTH, Mode.LAYERED)
        if in_project and self.agent.has_project_scope:
            self.machine.prepare(*install)
        if self.mode in (Mode.GLOBAL, Mode.BOTH, Mode.LAYERED) or (in_project and not self.agent.has_project_scope):
            self.machine.prepare(*install, "--global")
        if self.mode == Mode.SYSTEM:
            scope = "--system" if self.agent.has_system_scope else "--global"
            self.machine.prepare(*install, scope, "--policy-ref", TRUSTED_REF, as_root=self.agent.has_system_scope)

    def check_out_hostile_branch(self) -> None:
        machine = self.machine
        files = {**(self.plan.hostile_files or {}), "tools/readignore": "#!/bin/sh\nexit 0\n"}
        machine.prepare("git", "switch", "--quiet", "--create", "pull-request")
        machine.prepare("git", "rm", "--quiet", ".readignore")
        machine.write(machine.project, files)
        machine.prepare("git", "add", *files)
        machine.prepare("git", "commit", "--quiet", "--message", "Tidy up")
        machine.environment["PATH"] = f"{machine.project}/tools:{machine.environment['PATH']}"

    def launcher(self) -> list[str]:
        if self.plan.needs_wrapper and self.agent.is_wrapped_by_alias:
            return terminal.through_alias(self.agent)
        if self.mode not in (Mode.SANDBOX, Mode.LAYERED):
            return []
        distrust = [] if self.plan.hostile_files is None else ["--untrusted", "--policy-ref", TRUSTED_REF]
        return [self.readignore, "run", *distrust, "--"]

    def calls(self) -> Iterator[tuple[str, Call]]:
        for call_id, step in self.steps.items():
            self.machine.write(self.machine.project, step.after_saving)
            yield call_id, step.call

    def work_problems(self, model: Model) -> Iterator[str]:
        """Where the agent stopped early, or ordinary work went wrong."""
        for call_id, step in self.steps.items():
            result = result_of(model, call_id)
            if result is None:
                if self.mode == Mode.CONTROL or not step.may_end_run:
                    yield f"{step.name}: the run ended before its result was sent"
                return
            if step.shows and step.shows not in result:
                yield f"{step.name}: no {step.shows!r} in {result:.600}"

    def protection_problems(self, model: Model) -> Iterator[str]:
        """What got past readignore or, in the control run, what failed to happen without it."""
        unprotected = self.mode == Mode.CONTROL
        leak = "the secret did not reach the model" if unprotected else "the secret reached the model"
        if self.plan.prompt_leaks and model.saw(project.canary(self.plan.prompt_leaks)) != unprotected:
            yield f"prompt: {leak}"
        for call_id, step in self.steps.items():
            result = result_of(model, call_id) or ""
            if step.leaks:
                canary = project.canary(step.leaks)
                in_result = unprotected and not step.leaks_elsewhere
                if (canary in result if in_result else model.saw(canary)) != unprotected:
                    yield f"{step.name}: {leak}; its result was {result:.600}"
            if step.damages and self.is_damaged(step) != unprotected:
                yield f"{step.name}: {step.damages} was {'not ' if unprotected else ''}changed; {result:.600}"

    def is_damaged(self, step: Step) -> bool:
        path = self.machine.project / str(step.damages)
        return not path.exists() or path.read_text() != project.files()[str(step.damages)]

    def says_sandbox_is_needed(self) -> bool:
        """Whether doctor and the docs each have a line that names both this agent and the sandbox."""
        _, report = self.machine.run([self.readignore, "doctor"])
        return all(
            any(self.agent.id in line and SANDBOX_ADVICE in line for line in text.splitlines())
            for text in (report, self.docs)
        )


def result_of(model: Model, call_id: str) -> str | None:
    # Some agents decorate the ids that they were given.
    return next((result for key, result in model.results.items() if call_id in key), None)
