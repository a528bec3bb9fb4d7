#!/usr/bin/env node
// Cursor's agent loop runs on its servers. This stands in for that loop alone: it asks the scripted
// model, and hands each call to the hook executor and the tools of Cursor's SDK.

import { readFileSync } from "node:fs";
import { registerHooks } from "node:module";
import { arch, cwd, env, exit } from "node:process";
import { parseArgs } from "node:util";

// The bundle exports none of these. Their short names hold for the pinned version.
const INSIDE = `{
  createWorkspace: jG, setRipgrep: rs.J, newContext: b.q6, messages: h,
  executors: {
    readArgs: AM, writeArgs: yM, deleteArgs: bM, grepArgs: kM, shellArgs: mM, mcpArgs: _o, executeHookArgs: nW,
  },
}`;
const PATCHES = [
  ["/esm/index.js", (source) => `${source}\nexport const bundle = X;`],
  ["/esm/931.js", (source) => source.replace("createLocalExecutor:()=>KV", `$&,inside:()=>(${INSIDE})`)],
];

async function openSdk() {
  registerHooks({
    load(url, context, next) {
      const patch = PATCHES.find(([ending]) => url.includes("/@cursor/sdk/") && url.endsWith(ending))?.[1];
      if (!patch) return next(url, context);
      return { format: "module", shortCircuit: true, source: patch(readFileSync(new URL(url), "utf8")) };
    },
  });
  const { bundle } = await import("./node_modules/@cursor/sdk/dist/esm/index.js");
  await Promise.all([bundle.e(596), bundle.e(931)]);
  return bundle("./src/agent/local-executor.ts").inside;
}

/** @returns {Promise<(tool: string, input: object) => Promise<object>>} */
async function startSession(/** @type {boolean} */ byHereDocument) {
  const { createWorkspace, setRipgrep, newContext, messages, executors } = await openSdk();
  setRipgrep(`${import.meta.dirname}/node_modules/@cursor/sdk-linux-${arch}/bin/rg`);
  const workspace = await createWorkspace({
    workingDirectory: cwd(),
    projectDir: `${env.HOME}/.cursor/projects/app`,
    initializationCtx: newContext(),
    settingSources: ["project", "user", "mdm"],
    useCommandHookStdinTransport: !byHereDocument,
  });
  const session = await workspace.createSessionRuntime({ sessionId: "session" });
  const Request = Object.values(messages).find((type) => type.typeName === "agent.v1.ExecServerMessage");
  return async (tool, input) => {
    const request = Request.fromJson({ [tool]: input }).message.value;
    const result = await session.resources.wrapped.get(executors[tool]).execute(newContext(), request);
    return result.toJson();
  };
}

/** The model's next call, if it makes one. */
async function ask(/** @type {object[]} */ messages) {
  const response = await fetch(env.MODEL_URL, { method: "POST", body: JSON.stringify({ messages, tools: ["all"] }) });
  const event = (await response.text()).match(/^data: (.*)$/m)[1];
  return JSON.parse(event).choices[0].delta.tool_calls?.[0];
}

const { values: options, positionals } = parseArgs({
  options: { "here-document": { type: "boolean" }, attach: { type: "string", multiple: true, default: [] } },
  allowPositionals: true,
});
const run = await startSession(options["here-document"]);
const attachments = options.attach.map((filePath) => ({ type: "file", filePath }));
const prompt = positionals.join(" ");
const { response } = await run("executeHookArgs", { request: { beforeSubmitPrompt: { prompt, attachments } } });
if (response.beforeSubmitPrompt.continue === false) {
  console.log(response.beforeSubmitPrompt.userMessage);
  exit(1);
}
const texts = [prompt, ...options.attach.map((file) => readFileSync(file, "utf8"))];
const messages = texts.map((content) => ({ role: "user", content }));
for (let call; (call = await ask(messages)); ) {
  const result = await run(call.function.name, JSON.parse(call.function.arguments));
  messages.push({ role: "tool", tool_call_id: call.id, content: result });
}
exit(0);
