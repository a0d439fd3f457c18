// What the adapters for all frameworks share: regreen's orders, the session, and the object
// that instrumented code calls. The session is JSON Lines, written at once so that a crash loses nothing.
'use strict';
const fs = require('fs');
const path = require('path');
const detailsOf = require('./details.cjs');

const orders = JSON.parse(fs.readFileSync(path.join(__dirname, '../orders.json'), 'utf8'));
const session = fs.openSync(process.env.REGREEN_SESSION, 'a');
// Tests replace these with fakes.
const { readFileSync, writeSync } = fs;
const { stringify } = JSON;
const clock = process.hrtime.bigint;
const now = () => Number(clock()) / 1e6;

function emit(event, fields) {
  // A name cut in the middle of a surrogate pair would not be valid UTF-8.
  const line = stringify({ event, ...fields }).replace(/\\(?:\\|(ud[89a-f]..))/g, (all, half) => (half ? '\\ufffd' : all));
  writeSync(session, line + '\n');
}

const fileOf = (file) => path.relative(orders.root, file);
const manifest = path.resolve('package.json');
const volatile = new RegExp(orders.volatile, 'g');

function sourceOf(file) {
  try {
    return readFileSync(file, 'utf8');
  } catch {
    return '';
  }
}

/** Returns a function that names one file's tests, in the order they are defined. */
function namer(file) {
  const taken = new Set();
  let source;
  const masked = (part) => ((source ??= sourceOf(file)).includes(part) ? part : '*');
  return (titles) => {
    const base = Buffer.from(`${fileOf(file)}::${titles.join(' > ').replace(volatile, masked)}`).toString();
    let id = base;
    for (let number = 2; taken.has(id); number++) id = `${base}#${number}`;
    taken.add(id);
    return id;
  };
}

// A failure that belongs to no file needs all tests to show.
const chosen = orders.tests && !orders.tests.includes(fileOf(manifest)) && new Set(orders.tests);
const done = new Set(orders.done);

function isWanted(id) {
  if (done.has(id)) return false;
  if (chosen) return chosen.has(id) || chosen.has(id.slice(0, id.indexOf('::')));
  return orders.select.length === 0 || orders.select.some((part) => id.includes(part.replace(/^\.\//, '')));
}

function explain(error) {
  if (error === null || typeof error !== 'object') return String(error);
  const [message, stack] = [String(error.message ?? ''), String(error.stack ?? '')];
  return (stack.includes(message) ? stack : `${message}\n${stack}`) || require('util').inspect(error);
}

let current = null;
let seen = new Set();
let unsent = [];
let calls = 0;

function sendProbes() {
  if (unsent.length > 0) emit('probes', { id: current, numbers: unsent });
  unsent = [];
}

function turnTo(id) {
  sendProbes();
  [current, seen] = [id, new Set()];
}

const runtime = {
  arm: 0,
  reached: new Set(),
  deadline: Infinity,
  hit(number) {
    if (!seen.has(number)) unsent.push(number), seen.add(number);
    // A test that hangs never gets to send its own.
    if (++calls % 100000 === 0) sendProbes();
  },
  within(first, last) {
    if (this.arm === 0) this.reached.add(first);
    if (++calls % 1000 === 0 && now() > this.deadline) throw new Error('out of time');
    return this.arm >= first && this.arm <= last;
  },
};

module.exports = {
  orders, emit, now, fileOf, namer, isWanted, explain, runtime,
  /** Not enumerable, so that checks for leaked globals pass. */
  install: (global) => Object.defineProperty(global, '__regreen', { value: runtime, configurable: true }),
  start(id) {
    turnTo(id);
    emit('start', { id });
  },
  /** A later result for the same test replaces this one. */
  end(id, outcome, errors, milliseconds, line) {
    if (id === current) turnTo(null);
    const message = errors.map(explain).join('\n').slice(0, 64000);
    const details = errors.length > 0 ? detailsOf(errors[0]) : '';
    emit('end', { id, outcome, message, details, seconds: (milliseconds || 0) / 1000, line });
  },
  /** A failure that belongs to a file and to none of its tests. */
  broken: (file, error) => emit('broken', { id: fileOf(file || manifest), message: explain(error).slice(0, 64000) }),
};
