import { forward } from "./forward.js";

/** @typedef {{ tool: string, callID: string, args?: object }} Call */
/** @typedef {{ output?: string, content?: object[] }} Result */
/** @typedef {{ message?: object, parts: { type: string, text?: string, synthetic?: boolean }[] }} Message */

/** @param {{ directory: string }} context */
export const Readignore = async ({ directory }) => {
  /** @type {Map<string, string>} What each narrowed call left out, until its result arrives. */
  const notes = new Map();

  /**
   * Throwing refuses a call, and replaces a result.
   * @param {object} input
   * @param {object} output
   */
  const ask = (input, output) => {
    const answer = forward({ input, output, directory });
    if (answer.refuse !== undefined) throw new Error(answer.refuse);
    return answer;
  };

  /**
   * A throw here would show as an unexplained server error, so a refused message goes on with the
   * reason in place of all that was inlined. A command template has no `message` yet.
   * @type {(input: object, output: Message) => Promise<void>}
   */
  const checkMessage = async (input, output) => {
    const { parts, message } = output;
    const { refuse, output: texts } = forward({ input, output, directory });
    parts.forEach((part, index) => {
      const replacement = refuse ?? texts?.[index];
      if (replacement && part.type === "text" && (part.synthetic || !message)) part.text = replacement;
    });
    if (refuse !== undefined) parts.splice(0, parts.length, ...parts.filter((part) => part.type !== "file"));
  };

  return {
    /** @type {(call: Call, output: { args: object }) => Promise<void>} */
    "tool.execute.before": async (call, output) => {
      const { input, note } = ask({ tool: call.tool }, output);
      // Only changes in place take effect.
      if (input) Object.assign(output.args, input);
      if (note) notes.set(call.callID, note);
    },
    /** @type {(call: Call, result: Result) => Promise<void>} */
    "tool.execute.after": async (call, result) => {
      const note = notes.get(call.callID);
      notes.delete(call.callID);
      const { output } = ask({ tool: call.tool, args: call.args ?? {} }, result ?? {});
      if (output) Object.assign(result, output);
      if (note && typeof result.output === "string") result.output += `\n\n${note}`;
    },
    "chat.message": checkMessage,
    "command.execute.before": checkMessage,
  };
};
