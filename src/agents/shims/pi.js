import { forward } from "./forward.js";

/** @typedef {{ cwd: string, hasUI?: boolean, ui: { notify(text: string, level: string): void } }} Context */
/** @typedef {{ role: string, command: string, output: string }} Message */
/** @typedef {{ toolCallId: string, input: object, content: object[], messages: Message[] }} Event */

/** @param {{ on(name: string, handler: (event: Event, context: Context) => unknown): void }} pi */
export default function (pi) {
  /** @type {Map<string, string>} What each narrowed call left out, until its result arrives. */
  const notes = new Map();

  pi.on("tool_call", async (event, { cwd }) => {
    const { refuse, input, note } = await forward({ event, cwd });
    if (refuse !== undefined) return { block: true, reason: refuse };
    // Only changes in place take effect.
    if (input) Object.assign(event.input, input);
    if (note) notes.set(event.toolCallId, note);
    return undefined;
  });

  // A throw in any handler below would let the text through.
  pi.on("tool_result", async (event, { cwd }) => {
    const { refuse, output } = await forward({ event, cwd });
    const note = notes.get(event.toolCallId);
    notes.delete(event.toolCallId);
    if (refuse !== undefined) {
      return { content: [{ type: "text", text: refuse }], structuredContent: refuse, details: {}, isError: true };
    }
    if (!output && !note) return undefined;
    const { content, details, structuredContent } = output ?? event;
    return {
      content: note ? [...content, { type: "text", text: note }] : content,
      details: details ?? undefined,
      structuredContent: structuredContent ?? undefined,
    };
  });

  pi.on("input", async (event, context) => {
    const { refuse } = await forward({ event, cwd: context.cwd });
    if (refuse === undefined) return undefined;
    if (context.hasUI) context.ui.notify(refuse, "error");
    else console.error(refuse);
    return { action: "handled" };
  });

  /** @type {Map<string, string>} The output of each `!command`, with what is sent in its place. */
  const checked = new Map();

  pi.on("context", async ({ messages }, { cwd }) => {
    const commands = messages.filter(({ role }) => role === "bashExecution");
    for (const message of commands) {
      const { command, output: text } = message;
      let shown = checked.get(text);
      if (shown === undefined) {
        const event = { type: "tool_result", toolName: "bash", input: { command }, content: [{ text }] };
        const { refuse, output } = await forward({ event, cwd });
        shown = String(refuse ?? output?.content[0].text ?? text);
        if (refuse === undefined) checked.set(text, shown);
      }
      message.output = shown;
    }
    return commands.length > 0 ? { messages } : undefined;
  });

  pi.on("user_bash", async (event, { cwd }) => {
    const { refuse } = await forward({ event, cwd });
    if (refuse === undefined) return undefined;
    return { result: { output: refuse, exitCode: 1, cancelled: false, truncated: false } };
  });
}
