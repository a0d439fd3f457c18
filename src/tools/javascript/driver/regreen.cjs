// What the adapters for all four frameworks share: regreen's orders, the report, and the object
// that instrumented code calls. The report is JSON Lines, written at once so that a crash loses nothing.
'use strict';
const fs = require('fs');
const path = require('path');

const orders = JSON.parse(fs.readFileSync(process.env.REGREEN_ORDERS, 'utf8'));
const report = fs.openSync(orders.report, 'a');
// Tests replace these with fakes.
const { writeSync } = fs;
const { stringify } = JSON;
const clock = process.hrtime.bigint;
const now = () => Number(clock()) / 1e6;

function emit(event, fields) {
  // A name cut in the middle of a surrogate pair would not be valid UTF-8.
  const line = stringify({ event, ...fields }).replace(/\\(?:\\|(ud[89a-f]..))/g, (all, half) => (half ? '\\ufffd' : all));
  writeSync(report, line + '\n');
}

const fileOf = (file) => path.relative(orders.root, file);

/** Returns a function that names one file's tests, in the order they are defined. */
function namer(file) {
  const taken = new Set();
  return (titles) => {
    const base = Buffer.from(`${fileOf(file)}::${titles.join(' > ')}`).toString();
    let id = base;
    for (let number = 2; taken.has(id); number++) id = `${base}#${number}`;
    taken.add(id);
    return id;
  };
}

const chosen = orders.tests && new Set(orders.tests);
const done = new Set(orders.done);

function isWanted(id) {
  if (done.has(id)) return false;
  if (chosen) return chosen.has(id) || chosen.has(id.slice(0, id.indexOf('::')));
  return orders.select.length === 0 || orders.select.some((part) => id.includes(part));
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
    emit('end', { id, outcome, message, seconds: (milliseconds || 0) / 1000, line });
  },
  /** A failure that belongs to a file and to none of its tests. */
  broken: (file, error) => emit('broken', { id: file && fileOf(file), message: explain(error).slice(0, 64000) }),
};
