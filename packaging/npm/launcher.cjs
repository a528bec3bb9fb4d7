#!/usr/bin/env node
// Starts the native binary, and points npm's `readignore` link straight at it, so that hooks and
// later commands never wait for Node.
"use strict";

const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");

// The status on which agents refuse a tool call, should this be running as a hook.
const CANNOT_START = 2;

const platform = `${process.platform}-${process.arch}`;
const binary = path.join(__dirname, "native", platform, process.platform === "win32" ? "readignore.exe" : "readignore");
const [, startedAs, ...args] = process.argv;

/**
 * Replaces a link in one step, as hooks may be starting it meanwhile.
 * @param {string} link
 */
function pointAtBinary(link) {
  const replacement = `${link}.${process.pid}`;
  fs.symlinkSync(path.relative(fs.realpathSync(path.dirname(link)), binary), replacement);
  fs.renameSync(replacement, link);
}

if (!fs.existsSync(binary)) {
  console.error(`readignore: this package has no binary for ${platform}; build one with cargo`);
  process.exit(CANNOT_START);
}

// pnpm and Windows start this file through a script of their own, which has to stay.
if (fs.lstatSync(startedAs).isSymbolicLink()) {
  try {
    pointAtBinary(startedAs);
  } catch {
    if (process.stderr.isTTY) {
      console.error("readignore: started through Node, which slows hooks; run `sudo readignore --version` once");
    }
  }
}

// Ctrl-C reaches the binary too, which decides what it means.
const ignore = () => {};
process.on("SIGINT", ignore);
const { error, signal, status } = spawnSync(binary, args, { stdio: "inherit" });
process.off("SIGINT", ignore);
if (error) console.error(`readignore: cannot start ${binary}: ${error.message}`);
if (signal) process.kill(process.pid, signal);
process.exit(status ?? CANNOT_START);
