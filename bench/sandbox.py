"""What is measured of the sandbox. Each suite gives one table."""

import json
import statistics
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from projects import SECRET, Project
from table import Bench, Row, milliseconds
from timing import Process, Resident

RUN = ["readignore", "run", "--"]
READER = """
import json, os, time
last_reads = {}
print(flush=True)
while not os.path.exists("stop"):
    try:
        file = os.open(".env", os.O_RDONLY)
    except OSError:
        continue
    last_reads[os.read(file, 99).decode()] = time.monotonic()
    os.close(file)
print(json.dumps(last_reads))
"""


def sandboxes(project: Project) -> dict[str, list[str]]:
    """Each sandbox that is present, once it has shown that it hides `.env`."""
    found = {"`readignore run`": RUN}
    if project.which("srt"):
        names = [".env", ".env.*", "*.pem", "*.key", "id_rsa", "secrets", "credentials.json"]
        denied = [*(f"**/{name}" for name in names), "config/prod.yml"]
        files = {"denyRead": denied, "allowWrite": ["."], "denyWrite": ["package-lock.json", "migrations"]}
        settings = {"network": {"allowedDomains": [], "deniedDomains": []}, "filesystem": files}
        found["sandbox-runtime"] = ["srt", "--settings", str(project.store(settings)), "--"]
    for sandbox in found.values():
        Process(project, [*sandbox, "cat", ".env"], check=lambda _, output: SECRET not in output).verify()
    return found


def start(bench: Bench) -> Iterator[Row]:
    """Starting the sandbox"""
    large = bench.workshop.large
    small = bench.workshop.fresh()
    yield ["Files", "`true`", *sandboxes(small)]
    for files in (100, large):
        if bench.wanted(f"{files:,}"):
            project = bench.workshop.shared(files)
            starts = [Process(project, [*sandbox, "true"]) for sandbox in sandboxes(project).values()]
            yield [f"{files:,}", *bench.ratios(Process(project, ["true"]), starts, weight=6)]
    if bench.wanted(name := f"{large:,}, and {large // 20:,} protected among them"):
        project = bench.workshop.shared(large)
        keys = [file.with_suffix(".pem") for file in sorted(project.root.glob("src/**/module*.js"))[::20]]
        for key in keys:
            key.write_text(SECRET)
        cells = bench.ratios(Process(project, ["true"]), [Process(project, [*RUN, "true"])], weight=2)
        for key in keys:
            key.unlink()
        yield [name, *cells, *["not run"] * (len(sandboxes(small)) - 1)]


def inside(bench: Bench) -> Iterator[Row]:
    """Work inside a running sandbox"""
    files = bench.workshop.large // 50
    project = bench.workshop.fresh(files)
    # With a twin, `connect` and `rename` go by the watcher, as they do after a plain `setup`.
    rules = (project.root / ".readignore").read_text().removeprefix(".env\n")
    project.write(".readignore", f"{rules}[use]\n.env\n")
    project.commit()
    yield [f"On {files:,} files", "Outside", "Inside"]
    copy = "mkdir out && cp -R src out && rm -r out"
    project.write("main.c", '#include <stdio.h>\n#include <stdlib.h>\nint main(void) { return puts("") < 0; }\n')
    jobs = {"`grep -r`": "grep -rc export src", "`git status`": "git status", "A C build": "cc -O2 -o main main.c"}
    jobs["`git commit`"] = "echo >> src/app.js && git -c user.name=dev -c user.email=dev@example.com commit -qam more"
    jobs["Copy and remove the tree"] = copy
    jobs["The same, beside a `package.json` with no `node_modules`"] = copy
    for name in filter(bench.wanted, jobs):
        if "package.json" in name:
            project.write("package.json", "{}")
        loop = ["sh", "-c", f"while read -r _; do ({jobs[name]}) >/dev/null; echo $?; done"]
        free, held = (Resident(project, argv, lambda _, status: status == "0\n") for argv in (loop, RUN + loop))
        yield [name, *bench.ratios(free, [held], weight=5)]


def window(bench: Bench) -> Iterator[Row]:
    """How long a file that is saved from outside stays readable"""
    yield ["Saves by rename", "Read at all", "Median", "99th percentile"]
    project = bench.workshop.fresh()
    with project.start([*RUN, str(Path(sys.executable).resolve()), "-c", READER]) as reader:
        assert reader.stdout
        reader.stdout.readline()
        saves = []
        for number in range(200):
            draft = project.write("draft", str(number))
            saves.append(time.monotonic())
            draft.rename(project.root / ".env")
            time.sleep(0.02)
        project.write("stop", "")
        last_reads = json.load(reader.stdout)
    windows = [last_reads.get(str(number), saved) - saved for number, saved in enumerate(saves)]
    percentiles = statistics.quantiles(windows, n=100, method="inclusive")
    yield [str(len(saves)), str(len(last_reads)), milliseconds(percentiles[49]), milliseconds(percentiles[98])]
