"""Times a plugin's calls to readignore from inside the real agent."""

import statistics
from pathlib import Path

# Takes the name of the plugin's one function that asks the binary.
STOPWATCH = """
import {{ appendFileSync }} from "node:fs";
async function forward(...parameters) {{
  const start = performance.now();
  const answer = await untimed(...parameters);
  appendFileSync("{log}", `${{performance.now() - start}}\\n`);
  return answer;
}}
"""


def add_stopwatch(plugin: Path, log: Path) -> None:
    source = plugin.read_text().replace("function forward(", "function untimed(")
    plugin.write_text(source + STOPWATCH.format(log=log))


def summary(log: Path) -> str:
    times = list(map(float, log.read_text().split()))
    return f"median {statistics.median(times):.1f} ms over {len(times)} calls, the binary's own time included"
