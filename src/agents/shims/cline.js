import { forward } from "./forward.js";

/** @typedef {{ toolName: string }} ToolCall */
/** @typedef {{ type: string, text?: string, path?: string }} Part */
/** @typedef {{ role: string, content: Part[] }} Message */

// After 3 s Cline stops waiting and runs the tool.
const TIMEOUT = 2500;
const workspace = { cwd: process.cwd(), workspaceRoots: [process.cwd()] };
let hasStarted = false;

/** @param {object} payload */
const ask = (payload) => forward({ ...workspace, ...payload }, TIMEOUT);

/** @param {Part} part */
const holdsFile = (part) => part.type === "file" || part.text?.includes("<file_content path=");

export default {
  name: "readignore",
  manifest: { capabilities: ["hooks"] },

  /** @type {(api: unknown, context: { cwd?: string, workspaceInfo?: { rootPath: string } }) => void} */
  setup(_api, { cwd, workspaceInfo }) {
    workspace.cwd = cwd ?? workspace.cwd;
    // With `--cwd`, relative reads still start from the folder that Cline was launched in.
    workspace.workspaceRoots.push(process.env.PWD ?? workspace.cwd, workspaceInfo?.rootPath ?? workspace.cwd);
  },

  hooks: {
    // Cline hides why a hook file cancelled, but shows what a plugin throws; if that happens
    // often, it drops the plugin.
    async beforeRun() {
      if (hasStarted) return;
      hasStarted = true;
      const { refuse } = await ask({ hookName: "beforeModel", parts: [] });
      if (refuse !== undefined) throw new Error(refuse);
    },

    /** @param {{ toolCall: ToolCall, input: unknown }} call */
    async beforeTool({ toolCall, input }) {
      const answer = await ask({ hookName: "beforeTool", tool: toolCall.toolName, input });
      if (answer.refuse !== undefined) return { skip: true, reason: answer.refuse };
      if (answer.input) return { input: answer.input, appendContext: answer.note };
      return answer.note ? { appendContext: answer.note } : undefined;
    },

    /** @param {{ toolCall: ToolCall, input: unknown, result: { output: unknown } }} call */
    async afterTool({ toolCall: { toolName: tool }, input, result }) {
      const { refuse, output } = await ask({ hookName: "afterTool", tool, input, output: result.output });
      if (refuse !== undefined) return { result: { output: { error: refuse }, isError: true } };
      return output === undefined ? undefined : { result: { ...result, output } };
    },

    /** @param {{ request: { messages: Message[] } }} call */
    async beforeModel({ request: { messages } }) {
      const parts = messages.flatMap(({ role, content }) => (role === "user" ? content.filter(holdsFile) : []));
      if (parts.length === 0) return undefined;
      const { refuse, output } = await ask({ hookName: "beforeModel", parts });
      if (refuse !== undefined) return { stop: true, reason: refuse };
      const checked = (/** @type {Part} */ part) => output[parts.indexOf(part)] ?? part;
      return { messages: messages.map((message) => ({ ...message, content: message.content.map(checked) })) };
    },
  },
};
