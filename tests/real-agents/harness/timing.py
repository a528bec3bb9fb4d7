"""Times a plugin's calls to readignore from inside the real agent."""

import statistics
from pathlib import Path

# Takes the name of the plugin's one function that asks the binary.
STOPWATCH = """
import {{ appendFileSync }} from "node:fs";
async function forward(...parameters) {{
  const before = performance.now();
  // The agent's own queued work runs at the first wait, whatever is waited for.
  await new Promise(setImmediate);
  const start = performance.now();
  const answer = await untimed(...parameters);
  appendFileSync("{log}", `${{performance.now() - start}} ${{start - before}}\\n`);
  return answer;
}}
"""


def add_stopwatch(plugin: Path, log: Path) -> None:
    source = plugin.read_text().replace("function forward(", "function untimed(")
    plugin.write_text(source + STOPWATCH.format(log=log))


def summary(log: Path) -> str:
    rows = [list(map(float, line.split())) for line in log.read_text().splitlines()]
    call, queued = map(statistics.median, zip(*rows, strict=True))
    return (
        f"median {call:.1f} ms over {len(rows)} calls, binary included, after {queued:.1f} ms of the agent's own work"
    )
