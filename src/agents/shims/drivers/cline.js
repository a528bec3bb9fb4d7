// Calls an installed plugin as Cline does, for `doctor`.
import { readFileSync } from "node:fs";

const { hookName, cwd, tool, input, output } = JSON.parse(readFileSync(0, "utf8"));
// By its file name alone, Node might not take it for a module.
const source = readFileSync(new URL(process.argv[1]), "base64");
const { default: plugin } = await import(`data:text/javascript;base64,${source}`);
plugin.setup({}, { cwd });
const answer = await plugin.hooks[hookName]({ toolCall: { toolName: tool }, input, result: { output } });
console.log(JSON.stringify(answer?.skip ? { refuse: answer.reason } : { output: answer?.result }));
