// Jest's `--testRunner`: jest-circus, with regreen listening to its events.
'use strict';
const { createRequire } = require('module');
const fs = require('fs');
const regreen = require('./regreen.cjs');
const { screen, awaiting, expectations } = require('./screen.cjs');

function findCircus(config) {
  const starts = [fs.realpathSync(process.argv[1]), `${config.rootDir}/package.json`];
  // With pnpm, each package sees only its own dependencies.
  for (const route of [[], ['@jest/core', 'jest-config'], ['jest', '@jest/core', 'jest-config']]) {
    for (const start of starts) {
      try {
        return createRequire(route.reduce((from, name) => createRequire(from).resolve(name), start))('jest-circus/runner');
      } catch (error) {
        if (error.code !== 'MODULE_NOT_FOUND') throw error;
      }
    }
  }
  throw new Error('regreen needs jest-circus, which Jest has had since version 27');
}

const blocksOf = (entry) => (entry.parent ? [...blocksOf(entry.parent), entry.parent] : []);
const titlesOf = (test) => [...blocksOf(test).slice(1), test].map((entry) => entry.name);
const testsIn = (block) => block.children.flatMap((child) => (child.children ? testsIn(child) : [child]));

function stepsOf(test, global) {
  const getState = () => global[Symbol.for('$$jest-matchers-object')].state;
  const { reset, check } = expectations(getState);
  const hooks = (blocks, type) => blocks.flatMap((block) => block.hooks.filter((hook) => hook.type === type));
  const self = {};
  const step = (entry) => awaiting(entry.fn, self);
  getState().currentTestName = titlesOf(test).join(' ');
  return {
    before: [reset, ...hooks(blocksOf(test), 'beforeEach').map(step)],
    body: [step(test), check],
    after: hooks(blocksOf(test).reverse(), 'afterEach').map(step),
  };
}

module.exports = async function (globalConfig, config, environment, runtime, file, ...rest) {
  const ids = new Map();
  const theirs = environment.handleTestEvent?.bind(environment);
  regreen.install(environment.global);
  environment.handleTestEvent = async (event, state) => {
    await theirs?.(event, state);
    const id = ids.get(event.test);
    if (event.name === 'run_start') {
      const name = regreen.namer(file);
      for (const test of testsIn(state.rootDescribeBlock)) {
        const id = name(titlesOf(test));
        if (regreen.isWanted(id)) ids.set(test, id);
        else test.mode = 'skip';
      }
    } else if (id && event.name === 'test_start' && regreen.orders.trials) {
      await screen(id, () => stepsOf(event.test, environment.global));
      event.test.mode = 'skip';
    } else if (id && event.name === 'test_start') {
      regreen.start(id);
    } else if (id && (event.name === 'test_skip' || event.name === 'test_todo')) {
      regreen.end(id, 'skipped', []);
    } else if (id && event.name === 'test_done') {
      // Each is an error, or a pair of one and the place that defined the test.
      const errors = event.test.errors.map((error) => (Array.isArray(error) ? (error[0] ?? error[1]) : error));
      const outcome = errors.length > 0 ? 'failed' : event.test.failing ? 'skipped' : 'passed';
      regreen.end(id, outcome, errors, event.test.duration);
    }
  };
  const circus = findCircus(config);
  const result = await (circus.default ?? circus)(globalConfig, config, environment, runtime, file, ...rest);
  // Some failures, as of snapshots, reach a test only after its last event.
  [...ids].forEach(([test, id]) => test.errors.length > 0 && !regreen.orders.trials && regreen.end(id, 'failed', test.errors.flat().slice(0, 1), test.duration));
  return result;
};
