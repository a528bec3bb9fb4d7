// Stands in for Cline, opencode, Kilo and pi: loads a plugin once, then calls one of its handlers for each
// line on standard input and prints what came of it.

import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";

const [file, call] = process.argv.slice(2);
// By its text, since not every Node loads a `.js` or `.ts` file as a module.
const url = `data:text/javascript;base64,${readFileSync(file, "base64")}`;
/** @type {Record<string, Function>} */
const handlers = {};
const host = {
  directory: process.cwd(),
  /** @type {(event: string, handler: Function) => void} */
  on: (event, handler) => void (handlers[event] = handler),
};
for (const plugin of Object.values(await import(url))) {
  Object.assign(handlers, plugin.hooks ?? (await plugin(host)));
}

for await (const _ of createInterface({ input: process.stdin })) {
  const { event, arguments: given } = JSON.parse(call);
  const handler = handlers[event].bind(handlers);
  try {
    console.log(JSON.stringify((await handler(...given)) ?? null));
  } catch (error) {
    console.log(JSON.stringify(`readignore threw ${error}`));
  }
}
