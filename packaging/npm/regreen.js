#!/usr/bin/env node
// Starts the binary that npm installed for this system.
"use strict";

const { spawn } = require("node:child_process");
const { signals } = require("node:os").constants;

const name = `regreen-${process.platform}-${process.arch}`;

function giveUp(cause) {
  console.error(`error: ${cause}`);
  // To a coding agent, exit 2 from its hook means "keep working".
  process.exit(process.argv[2] === "hook" ? 1 : 2);
}

let binary;
try {
  binary = require.resolve(`${name}/regreen`);
} catch {
  giveUp(`${name} is not installed. Install regreen again on Linux or macOS, with optional dependencies.`);
}

const child = spawn(binary, process.argv.slice(2), { stdio: "inherit" });
// A terminal sends Ctrl-C to both processes, and a second one would cut regreen's clean-up short.
process.on("SIGINT", () => process.stdin.isTTY || child.kill("SIGINT"));
for (const signal of ["SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill(signal));
child.on("error", (error) => giveUp(`${binary} did not start: ${error.message}`));
child.on("exit", (code, signal) => process.exit(code ?? 128 + signals[signal]));
