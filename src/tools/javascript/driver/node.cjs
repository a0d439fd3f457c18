// Loaded into each process of `node --test`. A reporter hears of a test only when the event loop turns,
// which a hang or an exit prevents, so this listens to the test objects themselves. They are async resources.
'use strict';
const { createHook } = require('async_hooks');

// Processes that the tests fork inherit this file, and must not report.
if (process.env.NODE_TEST_CONTEXT && !process.env.REGREEN_LISTENING) {
  process.env.REGREEN_LISTENING = '1';
  listen(require('./regreen.cjs'), require('./screen.cjs'));
}

function listen(regreen, { screen, awaiting }) {
  const { isWanted, orders } = regreen;
  const [ids, unnamed, name] = [new Map(), [], regreen.namer(process.argv[1])];
  const lineOf = (test) => (test.parent ? [...lineOf(test.parent), test] : []);
  const isSuite = (test) => test.reportedType === 'suite' || test.constructor.name === 'Suite';
  // Subtests exist only once their parent runs.
  const leadsToWanted = (id) => orders.tests?.some((other) => other.startsWith(`${id} > `) && isWanted(other));
  const runsWhole = (test) => !isSuite(test) && isWanted(ids.get(test));
  regreen.install(globalThis);

  function stepsOf(test) {
    const cleanups = [];
    const context = (title) => ({
      name: title, diagnostic() {}, plan() {}, assert: require('assert'), mock: require('node:test').mock,
      after: (fn) => cleanups.push(fn),
      test: (inner, ...rest) => pending[pending.push((async () => awaiting(rest.at(-1), undefined, context(inner))())()) - 1],
    });
    const [pending, own] = [[], context(test.name)];
    const step = (runnable) => awaiting(runnable.fn, own, own);
    return {
      before: test.parent.hooks.beforeEach.map(step),
      body: [step(test), () => Promise.all(pending)],
      after: [...test.parent.hooks.afterEach.map(step), () => Promise.all(cleanups.map((fn) => fn(own))), () => own.mock.reset()],
    };
  }

  // Node counts a test as running only inside `run`, so siblings would get here together and share the switch.
  let turn = Promise.resolve();

  function watch(prototype) {
    const { run } = prototype;
    prototype.run = async function (...args) {
      for (const test of unnamed.splice(0)) {
        if (test.parent && test.constructor.name !== 'TestHook' && !isSuite(test)) ids.set(test, name(lineOf(test).map((outer) => outer.name)));
      }
      const id = ids.get(this);
      if (!id) return run.apply(this, args);
      const wanted = isWanted(id);
      if (wanted && orders.trials) await (turn = turn.then(() => screen(id, () => stepsOf(this))));
      const needed = leadsToWanted(id) || !orders.trials && lineOf(this).some(runsWhole) && !orders.done.includes(id);
      if (!needed) Object.assign(this, { fn() {}, skipped: true });
      if (!wanted || orders.trials) return run.apply(this, args);

      const began = regreen.now();
      regreen.start(id);
      await run.apply(this, args);
      const outcome = this.skipped || this.isTodo ? 'skipped' : this.passed ? 'passed' : 'failed';
      regreen.end(id, outcome, outcome === 'failed' ? [this.error?.cause ?? this.error] : [], regreen.now() - began);
    };
  }

  createHook({
    init(_id, type, _trigger, resource) {
      if (type !== 'Test') return;
      // The first is the root of all tests.
      if (!watch.done) watch(Object.getPrototypeOf(resource));
      watch.done = true;
      unnamed.push(resource);
    },
  }).enable();
}
