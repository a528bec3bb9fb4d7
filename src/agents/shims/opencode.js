import { forward } from "./forward.js";

/** @typedef {{ tool: string, callID: string, args?: object }} Call */
/** @typedef {{ output?: string, content?: object[] }} Result */
/** @typedef {{ parts: { text?: string }[] }} Message */

/** @param {{ directory: string }} context */
export const Readignore = async ({ directory }) => {
  /** @type {Map<string, string>} What each narrowed call left out, until its result arrives. */
  const notes = new Map();

  /**
   * Throwing refuses a call or a message, and replaces a result.
   * @param {object} input
   * @param {object} output
   */
  const ask = (input, output) => {
    const answer = forward({ input, output, directory });
    if (answer.refuse !== undefined) throw new Error(answer.refuse);
    return answer;
  };

  /** @type {(input: object, message: Message) => Promise<void>} */
  const checkMessage = async (input, message) => {
    /** @type {(string | null)[]} */
    const texts = ask(input, message).output ?? [];
    texts.forEach((text, index) => {
      if (text !== null) message.parts[index].text = text;
    });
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
