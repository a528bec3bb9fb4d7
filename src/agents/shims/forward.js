import { spawnSync } from "node:child_process";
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
const USUAL_FOLDERS = [join(homedir(), ".cargo/bin"), join(homedir(), ".local/bin"), "/usr/local/bin", "/opt/homebrew/bin"];

/**
 * Asks readignore. Never throws: whatever goes wrong is a refusal.
 * @param {object} payload
 * @param {number} [timeout] In milliseconds.
 * @returns {Answer}
 */
export function forward(payload, timeout = 30_000) {
  try {
    const { status, stdout, error } = spawnSync(BINARY, ["hook", "{agent}"], {
      input: JSON.stringify(payload),
      env: { ...process.env, PATH: [process.env.PATH, ...USUAL_FOLDERS].join(delimiter) },
      stdio: ["pipe", "pipe", "ignore"],
      encoding: "utf8",
      maxBuffer: 1 << 30,
      timeout,
      windowsHide: true,
    });
    if (status !== 0) throw error ?? new Error(`exit status ${status}`);
    const answer = JSON.parse(stdout);
    return "errorMessage" in answer ? { refuse: answer.errorMessage } : answer;
  } catch (error) {
    const { code, message } = /** @type {NodeJS.ErrnoException} */ (error);
    return { refuse: code === "ENOENT" ? "{not installed}" : `readignore failed, so this is refused: ${message}` };
  }
}
