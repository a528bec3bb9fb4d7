// Calls an installed extension as pi does, for `doctor`.
import { readFileSync } from "node:fs";

const { event, cwd } = JSON.parse(readFileSync(0, "utf8"));
// By its file name alone, Node might not take it for a module.
const source = readFileSync(new URL(process.argv[1]), "base64");
const extension = await import(`data:text/javascript;base64,${source}`);
/** @type {Map<string, Function>} */
const handlers = new Map();
extension.default({ on: handlers.set.bind(handlers) });
const result = await handlers.get(event.type)?.(event, { cwd });
console.log(JSON.stringify(result?.block ? { refuse: result.reason } : { output: result }));
