// Calls an installed plugin as opencode does, for `doctor`.
import { readFileSync } from "node:fs";

const { input, output, directory } = JSON.parse(readFileSync(0, "utf8"));
// By its file name alone, Node might not take it for a module.
const source = readFileSync(new URL(process.argv[1]), "base64");
const { Readignore } = await import(`data:text/javascript;base64,${source}`);
const hooks = await Readignore({ directory });
try {
  await hooks[input.args ? "tool.execute.after" : "tool.execute.before"](input, output);
  console.log(JSON.stringify({ output }));
} catch (error) {
  console.log(JSON.stringify({ refuse: String(error) }));
}
