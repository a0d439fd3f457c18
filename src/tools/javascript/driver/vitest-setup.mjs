// Runs in Vitest's workers before each test file.
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import * as vitest from 'vitest';

// Past Vite, which would give this file copies of its own.
const load = createRequire(`${dirname(dirname(process.env.REGREEN_SESSION))}/javascript/`);
const regreen = load('./regreen.cjs');
const { screen, expectations } = load('./screen.cjs');
const { nameTests, report } = load('./vitest-tasks.cjs');

regreen.install(globalThis);

const suitesOf = (task) => (task.suite ? [...suitesOf(task.suite), task.suite] : [task.file]);

async function stepsFor(test) {
  const older = 'vitest/suite';
  const { getTestFn, getSuiteHooks } = vitest.TestRunner ?? {};
  const { getFn, getHooks } = getTestFn ? { getFn: getTestFn, getHooks: getSuiteHooks } : await import(older);
  const { reset, check } = expectations(() => vitest.expect.getState());
  const suites = [...new Set(suitesOf(test))];
  return () => {
    const cleanups = [];
    const hooks = (kind) => suites.flatMap((suite) => getHooks(suite)[kind].map((hook) => () => hook(test.context, suite)));
    const keepCleanup = (hook) => async () => cleanups.push(await hook());
    const cleanUp = () => Promise.all(cleanups.filter((value) => typeof value === 'function').map((cleanup) => cleanup()));
    const checkSoft = () => {
      const soft = test.result.errors?.splice(0) ?? [];
      if (soft.length > 0) throw soft[0];
    };
    return {
      before: [reset, ...hooks('beforeEach').map(keepCleanup)],
      body: [getFn(test), check],
      after: [...hooks('afterEach').reverse(), cleanUp, checkSoft],
    };
  };
}

let ids;
let screening = false;

vitest.beforeEach(async ({ task, skip, onTestFinished }) => {
  if (screening) return;
  if (!ids?.has(task)) {
    ids = nameTests(task.file);
    for (const [test, id] of ids) if (test !== task && !regreen.isWanted(id)) test.mode = 'skip';
  }
  const id = ids.get(task);
  if (!regreen.isWanted(id)) return skip();
  if (regreen.orders.trials) {
    screening = true;
    await screen(id, await stepsFor(task));
    screening = false;
    return skip();
  }
  // Before Vitest 1.3, the reporter alone hears of a test.
  if (!onTestFinished) return;
  regreen.start(id);
  onTestFinished(() => void report(task, id));
}, regreen.orders.trials ? 0 : undefined);
