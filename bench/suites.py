"""What is measured of the hooks and commands. Each suite gives one table."""

from collections.abc import Iterator

from projects import SECRET, Project, log_text
from table import Bench, Row, memory, milliseconds, ratio
from timing import Check, Process, medians, succeeds

from agents import AGENTS, COMMAND, OUTPUT, Json, claude_call, claude_output, installed, masks, names_env, passes

HOOK = ["readignore", "hook", "claude-code"]
MEGABYTE = 1_000_000


def true(project: Project) -> Process:
    return Process(project, ["true"])


def usual_calls(root: str) -> dict[str, tuple[Json, Check]]:
    return {
        "Read a file": (claude_call(root, "Read", {"file_path": f"{root}/src/app.js"}), passes),
        "Shell pipeline": (claude_call(root, "Bash", {"command": COMMAND}), passes),
        "Refuse `cat .env`": (claude_call(root, "Bash", {"command": "cat .env"}), names_env),
    }


def peers(bench: Bench) -> Iterator[Row]:
    """Beside other hooks"""
    project = bench.workshop.fresh()
    hooks = {"readignore": HOOK}
    if project.which("openmoat"):
        project.prepare("openmoat", "init", "--hosts", "claude-code")
        hooks["OpenMoat"] = ["openmoat", "guard", "--host", "claude-code"]
    if project.which("cc-safety-net"):
        hooks["cc-safety-net"] = ["cc-safety-net", "hook", "--coding-cli"]
    yield ["Call", "`true`", *hooks]
    processes: list[Process] = []
    for name, (payload, check) in usual_calls(str(project.root)).items():
        if bench.wanted(name):
            processes = [Process(project, argv, project.store(payload), check) for argv in hooks.values()]
            yield [name, *bench.ratios(true(project), processes, weight=8)]
    if processes:
        yield ["Peak memory", memory(true(project)), *map(memory, processes)]


def hook_calls(root: str) -> dict[str, tuple[Json, Check]]:
    def write(size: int) -> Json:
        return claude_call(root, "Write", {"file_path": f"{root}/src/new.js", "content": log_text(size)})

    heredoc = f"cat > notes.txt <<'EOF'\n{log_text(MEGABYTE)}\nEOF"
    return usual_calls(root) | {
        "Narrow `grep -r`": (claude_call(root, "Bash", {"command": "grep -rn API_KEY ."}), names_env),
        "Write 100 bytes": (write(100), passes),
        "Write 1 MB": (write(MEGABYTE), passes),
        "Shell heredoc of 1 MB": (claude_call(root, "Bash", {"command": heredoc}), passes),
        "Output of 100 bytes": (claude_output(root, OUTPUT), passes),
        "Output with a secret": (claude_output(root, f"401 for {SECRET}"), masks),
        "Output of 1 MB": (claude_output(root, log_text(MEGABYTE)), passes),
    }


def hook(bench: Bench) -> Iterator[Row]:
    """The hook on 100 files"""
    yield ["Call", "`true`", "40 rules", "Memory", "10,000 rules", "Memory"]
    projects = [bench.workshop.fresh(), bench.workshop.shared(rules=10_000)]
    calls = [hook_calls(str(project.root)) for project in projects]
    for name in filter(bench.wanted, calls[0]):
        few, many = (
            Process(project, HOOK, project.store(own[name][0]), own[name][1])
            for project, own in zip(projects, calls, strict=True)
        )
        floor, few_ratio = bench.ratios(true(projects[0]), [few])
        yield [name, floor, few_ratio, memory(few), bench.ratios(true(projects[1]), [many])[1], memory(many)]


def agents(bench: Bench) -> Iterator[Row]:
    """Every event of every agent, as installed"""
    yield ["Agent", "Event", "`true`", "User install", "Project install"]
    for agent in (agent for agent in AGENTS if bench.wanted(agent.id)):
        user, local = bench.workshop.fresh(), bench.workshop.fresh()
        if agent.started_by == "plugin" and not user.which("node"):
            continue
        user.prepare("readignore", "install", agent.id, "--global")
        installs = [(user, user.home / agent.user_file)]
        if agent.project_file:
            local.prepare("readignore", "install", agent.id)
            installs.append((local, local.root / agent.project_file))
        for project, file in installs:
            event, payload = next(iter(agent.events(str(project.root), "cat .env").items()))
            installed(agent, project, file, event, payload, names_env).verify()
        for event in agent.events("", COMMAND):
            hooks = [
                installed(agent, project, file, event, agent.events(str(project.root), COMMAND)[event], passes)
                for project, file in installs
            ]
            yield [
                agent.id + " plugin" * (agent.started_by == "plugin"),
                f"`{event}`",
                *bench.ratios(true(user), hooks),
                *([] if agent.project_file else [""]),
            ]


def commands_in(project: Project) -> dict[str, Process]:
    def command(*words: str, check: Check = succeeds) -> Process:
        return Process(project, ["readignore", *words], check=check)

    return {
        "`match`": command("match", "src/app.js"),
        "`explain`": command("explain", "cat .env", check=lambda _, output: "[read]" in output),
        "`peek`": command("peek", ".env"),
        "`ls`": command("ls", check=names_env),
        "`check`": command("check"),
        "`exec -- true`": command("exec", "--", "true"),
        "`run -- true`": command("run", "--", "true"),
    }


def commands(bench: Bench) -> Iterator[Row]:
    """Commands on 100 files"""
    yield ["Command", "`true`", "40 rules", "10,000 rules", "Memory, 40 rules"]
    few, many = bench.workshop.fresh(), bench.workshop.shared(rules=10_000)
    for name, process in commands_in(few).items():
        if bench.wanted(name):
            with_many = bench.ratios(true(many), [commands_in(many)[name]])[1]
            yield [name, *bench.ratios(true(few), [process]), with_many, memory(process)]


def large(bench: Bench) -> Iterator[Row]:
    """A large project"""
    files = bench.workshop.large
    yield [f"On {files:,} files", "`git status`", "40 rules", "10,000 rules", "Memory, 40 rules"]
    project = bench.workshop.shared(files)
    calls = hook_calls(str(project.root))
    hooks = {
        f"Hook: {name[0].lower()}{name[1:]}": Process(project, HOOK, project.store(calls[name][0]), calls[name][1])
        for name in ["Read a file", "Shell pipeline", "Narrow `grep -r`", "Output of 100 bytes"]
    }
    for command in ["mv src lib", "find . -name '*.js' -exec sed -i s/a/b/ {} +", "git ls-files src | xargs grep one"]:
        payload = claude_call(str(project.root), "Bash", {"command": command})
        hooks[f"Hook: `{command}`".replace("|", "\\|")] = Process(project, HOOK, project.store(payload), passes)
    status = Process(project, ["git", "status", "--short"])
    for name, process in (hooks | commands_in(project)).items():
        if bench.wanted(name):
            project.set_rules(10_000)
            with_many = bench.ratios(status, [process], weight=2)[1]
            project.set_rules(40)
            yield [name, *bench.ratios(status, [process], weight=2), with_many, memory(process)]


def stream(bench: Bench) -> Iterator[Row]:
    """Masking a stream"""
    yield ["100 MB of", "`cat \\| cat`", "`exec -- cat`", "Speed", "Memory"]
    project = bench.workshop.fresh()
    text, file = log_text(MEGABYTE), project.home / "output"
    streams = {"Log lines": text, "Log lines, a secret in every 1,000 bytes": (f"{text[:971]} {SECRET}") * 1000}
    for name in filter(bench.wanted, streams):
        file.write_text(streams[name] * 100)
        masked = Process(project, ["readignore", "exec", "--", "cat", str(file)])
        masked.check = lambda status, output: status == 0 and len(output) >= 100 * MEGABYTE and SECRET not in output
        floor, time = medians([Process(project, ["sh", "-c", "cat ../output | cat"]), masked], bench.budget * 4)
        yield [name, milliseconds(floor), ratio(time / floor), f"{100 / time:,.0f} MB/s", memory(masked)]
