// Runs one test over and over inside its framework's process, once for each arm of the switch.
'use strict';
const vm = require('vm');
const { orders, emit, now, explain, runtime } = require('./regreen.cjs');

const { setTimeout, clearTimeout } = require('timers');
const ESCAPES = ['uncaughtException', 'unhandledRejection'];
const caller = new vm.Script('call()');
const context = vm.createContext({});
const broken = new Set();
const reachedOutsideTests = runtime.reached;
const startedAt = require('perf_hooks').performance.timeOrigin + process.uptime() * 1000 - now();
let abandon = () => {};

/** Only a script's time limit can interrupt an endless loop. */
function callInTime(step) {
  const left = Math.max(1, Math.ceil(runtime.deadline - now()));
  let timer;
  return new Promise((resolve, reject) => {
    abandon = reject;
    timer = setTimeout(() => reject(new Error('out of time')), left);
    context.call = step;
    Promise.resolve(caller.runInContext(context, { timeout: left })).then(resolve, reject);
  }).finally(() => clearTimeout(timer));
}

/** Resolves to the errors. As in the frameworks, clean-up runs after a failure too. */
async function attempt(arm, limit, { before, body, after }) {
  const errors = [];
  Object.assign(runtime, { arm, deadline: now() + limit });
  try {
    for (const step of [...before, ...body]) await callInTime(step);
  } catch (error) {
    errors.push(error);
  }
  runtime.deadline = now() + limit;
  for (const step of after) await callInTime(step).catch((error) => errors.push(error));
  Object.assign(runtime, { arm: 0, deadline: Infinity });
  return errors;
}

/** Runs the test on the unedited code, and resolves to whether it passes. */
async function control(id, trial, steps) {
  emit('trying', { id, arm: 0, limit: trial.patience });
  const errors = await attempt(0, trial.patience, steps());
  emit('control', { id, passed: errors.length === 0, message: errors.map(explain).join('\n').slice(0, 2000) });
  return errors.length === 0;
}

/** `steps()` gives the hooks before a test, its body and the hooks after it, as lists of functions. */
exports.screen = async function (id, steps) {
  const trial = orders.trials[id];
  if (!trial) return;
  const theirs = ESCAPES.map((name) => process.listeners(name));
  ESCAPES.forEach((name) => process.removeAllListeners(name).on(name, (error) => abandon(error)));

  runtime.reached = new Set();
  const began = now();
  let passesUnedited = await control(id, trial, steps);
  const limit = 100 + (trial.hangs ? 0 : 5 * (now() - began));

  for (const [arm, unit] of trial.arms) {
    if (startedAt + now() > orders.deadline) break;
    if (!runtime.reached.has(unit) || (trial.guards && (!passesUnedited || broken.has(arm)))) {
      emit('tried', { id, arm, passed: null });
      continue;
    }
    emit('trying', { id, arm, limit });
    const passed = (await attempt(arm, limit, steps())).length === 0;
    // What the test compares with may have been worked out as its file loaded, by the unedited code.
    const doubtful = trial.guards && !passed && reachedOutsideTests.has(unit);
    emit('tried', { id, arm, passed, doubtful });
    if (trial.guards && !passed) {
      // A test that uses up shared state fails its second run, whatever the code is.
      passesUnedited = await control(id, trial, steps);
      if (passesUnedited && !doubtful) broken.add(arm);
    }
  }
  runtime.reached = reachedOutsideTests;
  ESCAPES.forEach((name, index) => {
    process.removeAllListeners(name);
    theirs[index].forEach((listener) => process.on(name, listener));
  });
};

/** For a function that may take a callback after its first `own` arguments. */
exports.awaiting = (fn, self, ...own) => () =>
  fn.length > own.length
    ? new Promise((resolve, reject) => fn.call(self, ...own, (error) => (error ? reject(error) : resolve())))
    : fn.call(self, ...own);

/** Steps that give a test's `expect` a clean slate, and that throw what it noted without throwing. */
exports.expectations = (getState) => ({
  reset() {
    const state = getState();
    state.snapshotState?._counters?.clear();
    Object.assign(state, { suppressedErrors: [], assertionCalls: 0, expectedAssertionsNumber: null, isExpectingAssertions: false });
  },
  check() {
    const { suppressedErrors, assertionCalls, expectedAssertionsNumber, isExpectingAssertions } = getState();
    if (suppressedErrors?.length > 0) throw suppressedErrors[0];
    if ((expectedAssertionsNumber ?? assertionCalls) !== assertionCalls || (isExpectingAssertions && !assertionCalls)) {
      throw new Error('not the expected number of assertions');
    }
  },
});
