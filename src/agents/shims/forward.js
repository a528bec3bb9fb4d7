import { spawn } from "node:child_process";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";

/**
 * What the binary answers. An empty object changes nothing.
 * @typedef {object} Answer
 * @property {string} [refuse] Why the call, prompt or output must go no further.
 * @property {any} [input] The arguments to use instead.
 * @property {string} [note] What was left out, for the model.
 * @property {any} [output] The output to show instead.
 */

const BINARY = "{binary}";
// A program started from a desktop lacks these on its PATH.
const USUAL_FOLDERS = [".cargo/bin", ".local/bin"].map((folder) => join(homedir(), folder));
const PATH = [process.env.PATH, ...USUAL_FOLDERS, "/usr/local/bin", "/opt/homebrew/bin"].join(delimiter);

/** One process answers every call, a line for a line: starting one from an agent takes many ms. */
class Connection {
  isOpen = true;
  /** @type {{ resolve(line: string): void, reject(error: Error): void }[]} */
  waiting = [];
  child = spawn(BINARY, ["hook", "{agent}", "--lines"], {
    env: { ...process.env, PATH },
    stdio: ["pipe", "pipe", "ignore"],
    windowsHide: true,
  });

  constructor() {
    const { child } = this;
    let partial = "";
    child.stdout.setEncoding("utf8").on("data", (/** @type {string} */ chunk) => {
      const lines = chunk.split("\n");
      lines[0] = partial + lines[0];
      partial = lines.pop() ?? "";
      for (const line of lines) this.waiting.shift()?.resolve(line);
    });
    child.on("error", (error) => this.close(error));
    child.on("close", (status, signal) => this.close(new Error(`it ended with ${signal ?? status}`)));
    // A failed write is followed by one of those two.
    child.stdin.on("error", () => {});
    // It ends when the agent does, and must not keep the agent from ending.
    for (const handle of /** @type {any[]} */ ([child, child.stdin, child.stdout])) handle.unref?.();
  }

  /** @type {(line: string) => Promise<string>} */
  ask(line) {
    return new Promise((resolve, reject) => {
      this.waiting.push({ resolve, reject });
      this.child.stdin.write(`${line}\n`);
    });
  }

  /** @param {Error} error */
  close(error) {
    this.isOpen = false;
    if (this.child.pid) this.child.kill("SIGKILL");
    for (const { reject } of this.waiting.splice(0)) reject(error);
  }
}

/** @type {Connection | undefined} */
let connection;

/**
 * Asks readignore. Never throws: whatever goes wrong is a refusal.
 * @param {object} payload
 * @param {number} [timeout] In milliseconds.
 * @returns {Promise<Answer>}
 */
export async function forward(payload, timeout = 5000) {
  let timer;
  try {
    const used = (connection = connection?.isOpen ? connection : new Connection());
    timer = setTimeout(() => used.close(new Error("it did not answer in time")), timeout);
    const answer = JSON.parse(await used.ask(JSON.stringify(payload)));
    return "errorMessage" in answer ? { refuse: answer.errorMessage } : answer;
  } catch (error) {
    const { code, message } = /** @type {NodeJS.ErrnoException} */ (error);
    return { refuse: code === "ENOENT" ? "{not installed}" : `readignore failed, so this is refused: ${message}` };
  } finally {
    clearTimeout(timer);
  }
}
