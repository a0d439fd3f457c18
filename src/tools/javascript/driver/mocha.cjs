// Mocha's reporter, which also chooses the tests. It is loaded before them, with `--require`.
'use strict';
const regreen = require('./regreen.cjs');
const { screen, awaiting } = require('./screen.cjs');

regreen.install(globalThis);

const suitesOf = (test) => (test.parent ? [...suitesOf(test.parent), test.parent] : []);
const titlesOf = (test) => [...suitesOf(test).slice(1), test].map((entry) => entry.title);
const suitesIn = (suite) => [suite, ...suite.suites.flatMap(suitesIn)];
const testsIn = (suite) => suitesIn(suite).flatMap((inner) => inner.tests);

function stepsOf(test, own) {
  const step = (runnable) => () => {
    runnable.ctx.currentTest = test;
    runnable.ctx.runnable(runnable);
    return awaiting(runnable.fn, runnable.ctx)();
  };
  return {
    before: suitesOf(test).flatMap((suite) => suite._beforeEach.filter((hook) => hook !== own).map(step)),
    body: [step(test)],
    after: suitesOf(test).reverse().flatMap((suite) => suite._afterEach.map(step)),
  };
}

function screenBeforeEach(root, idOf) {
  root.beforeEach(async function () {
    const test = this.currentTest;
    await screen(idOf(test), () => stepsOf(test, own));
    Object.assign(test, { fn() {}, async: 0, sync: true });
  });
  const own = root._beforeEach.pop().timeout(0);
  root._beforeEach.unshift(own);
}

module.exports = function (runner) {
  // `.only` has not been applied yet, so the tests that it hides are known too.
  const [ids, namers, open] = [new Map(), new Map(), new Set()];
  for (const test of testsIn(runner.suite)) {
    const file = test.file ?? test.parent.file ?? 'package.json';
    if (!namers.has(file)) namers.set(file, regreen.namer(file));
    ids.set(test, namers.get(file)(titlesOf(test)));
  }
  const idOf = (test) => ids.get(test.retriedTest?.() ?? test);
  for (const suite of suitesIn(runner.suite)) suite.tests = suite.tests.filter((test) => regreen.isWanted(idOf(test)));
  testsIn(runner.suite).forEach((test) => open.add(idOf(test)));
  for (const suite of suitesIn(runner.suite)) suite.bail(false);
  if (regreen.orders.trials) return screenBeforeEach(runner.suite, idOf);

  const failed = new Set();
  function end(test, outcome, ...errors) {
    const id = idOf(test);
    if (outcome === 'failed') failed.add(id);
    if (id && (outcome === 'failed' || !failed.has(id))) regreen.end(id, outcome, errors, test.duration);
    open.delete(id);
  }
  runner.on('test', (test) => idOf(test) && regreen.start(idOf(test)));
  runner.on('pass', (test) => end(test, 'passed'));
  runner.on('pending', (test) => end(test, 'skipped'));
  runner.on('fail', (runnable, error) => {
    if (idOf(runnable)) return end(runnable, 'failed', error);
    // After a hook fails, mocha drops the rest of its suite without a word.
    const dropped = runnable.parent ? testsIn(runnable.parent).filter((test) => open.has(idOf(test))) : [];
    dropped.forEach((test) => end(test, 'failed', error));
    if (dropped.length === 0) regreen.broken(runnable.file ?? runnable.parent?.file, error);
  });
  runner.on('end', () => {
    open.forEach((id) => regreen.end(id, 'skipped', []));
    regreen.emit('finished');
  });
};
