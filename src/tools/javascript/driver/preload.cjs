// Node.js loads this before each program that a step starts. If the program is a test framework, it opens
// a session and adds the framework's adapter to the arguments.
'use strict';
const fs = require('fs');
const path = require('path');

const PROGRAMS = {
  jest: /\/(jest|jest-cli)\/bin\/jest\.js$|\/(react-scripts|craco(\/dist)?)\/scripts\/test\.js$/,
  vitest: /\/vitest\/vitest\.mjs$/,
  mocha: /\/mocha\/(bin\/_?mocha(\.c?js)?|lib\/cli\/cli\.c?js)$/,
  ava: /\/ava\/(entrypoints\/)?cli\.m?js$/,
  tape: /\/tape\/bin\/tape$/,
};

const hooks = process.env.REGREEN_HOOKS;
if (hooks && require('worker_threads').isMainThread) listen();

function listen() {
  // Up to version 14, nyc puts a script of its own before the program, and loads that in the same process.
  const at = /\/\.node-spawn-wrap-[^/]+\/[^/]+$/.test(process.argv[1]) ? 2 : 1;
  const program = process.argv[at] && fs.existsSync(process.argv[at]) ? fs.realpathSync(process.argv[at]) : '';
  const framework = Object.keys(PROGRAMS).find((name) => PROGRAMS[name].test(program));
  const shims = path.join(hooks, 'bin');
  const others = (process.env.PATH ?? '').split(':').filter((folder) => folder !== shims);
  if (!framework) {
    // It may be a wrapper, such as npm, that goes on to start one.
    process.env.PATH = [shims, ...others].join(':');
    return;
  }
  process.env.PATH = others.join(':');
  process.env.NODE_OPTIONS = process.env.NODE_OPTIONS.replace(`--require "${__filename}"`, '').trim();
  if (!process.env.NODE_OPTIONS) delete process.env.NODE_OPTIONS;
  delete process.env.REGREEN_HOOKS;

  const session = path.join(hooks, 'sessions', String(process.pid));
  if (framework === 'tape') return copyOutput(`${session}.tap`);
  process.env.REGREEN_SESSION = `${session}.javascript`;
  require('./regreen.cjs').emit('launched', { framework });
  const args = require('./arguments.cjs')[framework](process.argv.slice(at + 1), program);
  process.argv.splice(at + 1, Infinity, ...args);
}

/**
 * Its output may be piped to a formatter, where regreen would not see it. The copy also has the probes that
 * instrumented code reached, each before the comment that names the next test.
 */
function copyOutput(file) {
  const session = fs.openSync(file, 'a');
  const { write } = process.stdout;
  const { writeSync } = fs;
  const reached = new Set();
  Object.defineProperty(globalThis, '__regreen', { value: { hit: (number) => void reached.add(number) } });
  process.stdout.write = function (chunk, ...rest) {
    if (reached.size > 0 && /^(# |\n?1\.\.)/.test(chunk)) {
      writeSync(session, `#probes ${[...reached].join(' ')}\n`);
      reached.clear();
    }
    writeSync(session, chunk);
    return write.call(this, chunk, ...rest);
  };
}
