import { forward } from "./forward.js";

/** @typedef {{ tool: string, callID: string, args?: object }} Call */
/** @typedef {{ output?: string, content?: object[] }} Result */
/** @typedef {{ message?: object, parts: { type: string, text?: string, synthetic?: boolean }[] }} Message */
/** @typedef {{ id: string, callID: string, state: { error?: string, output?: string } }} ToolPart */

/** @param {{ directory: string }} context */
export const Readignore = async ({ directory }) => {
  /** @type {Map<string, string>} What each narrowed call left out, until its result arrives. */
  const notes = new Map();
  /** @type {Map<string, string | null>} The results that were checked, each with its replacement. */
  const checked = new Map();
  /** @type {Set<string>} Calls whose results were masked since the last request. */
  const justMasked = new Set();

  /**
   * Throwing refuses a call, and replaces a result.
   * @param {object} input
   * @param {object} output
   */
  const ask = async (input, output) => {
    const answer = await forward({ input, output, directory });
    if (answer.refuse !== undefined) throw new Error(answer.refuse);
    return answer;
  };

  /**
   * A throw here would show as an unexplained server error, so a refused message goes on with the
   * reason in place of all its text, since what was typed may hold a secret too.
   * @type {(input: object, output: Message) => Promise<void>}
   */
  const checkMessage = async (input, output) => {
    const { parts } = output;
    const { refuse, output: texts } = await forward({ input, output, directory });
    parts.forEach((part, index) => {
      const replacement = refuse ?? texts?.[index];
      if (replacement && part.type === "text") part.text = replacement;
    });
    if (refuse !== undefined) parts.splice(0, parts.length, ...parts.filter((part) => part.type !== "file"));
  };

  /**
   * Masks, ahead of each request, the results that no hook has seen: a tool's error, `!command`.
   * @type {(input: object, output: { messages: { parts: ToolPart[] }[] }) => Promise<void>}
   */
  const checkHistory = async (input, { messages }) => {
    const results = messages.flatMap(({ parts }) => parts).filter(({ state }) => state?.error ?? state?.output);
    for (const { id, callID } of results) if (!checked.has(id) && justMasked.delete(callID)) checked.set(id, null);
    const unseen = results.filter(({ id }) => !checked.has(id));
    const parts = unseen.map(({ state }) => ({ text: state.error ?? state.output }));
    const { refuse, output } = parts.length > 0 ? await forward({ input, output: { parts }, directory }) : {};
    if (refuse === undefined) unseen.forEach(({ id }, index) => checked.set(id, output?.[index] ?? null));
    for (const { id, state } of results) {
      const replacement = checked.has(id) ? checked.get(id) : refuse;
      if (replacement) state[state.error ? "error" : "output"] = replacement;
    }
  };

  return {
    /** @type {(call: Call, output: { args: object }) => Promise<void>} */
    "tool.execute.before": async (call, output) => {
      const { input, note } = await ask({ tool: call.tool }, output);
      // Only changes in place take effect.
      if (input) Object.assign(output.args, input);
      if (note) notes.set(call.callID, note);
    },
    /** @type {(call: Call, result: Result) => Promise<void>} */
    "tool.execute.after": async (call, result) => {
      const note = notes.get(call.callID);
      notes.delete(call.callID);
      const { output } = await ask({ tool: call.tool, args: call.args ?? {} }, result ?? {});
      if (output) Object.assign(result, output);
      justMasked.add(call.callID);
      if (note && typeof result.output === "string") result.output += `\n\n${note}`;
    },
    "experimental.chat.messages.transform": checkHistory,
    "chat.message": checkMessage,
    "command.execute.before": checkMessage,
  };
};
