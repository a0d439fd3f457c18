// Names and reports Vitest's tasks, the same in its reporter and in its workers.
'use strict';
const regreen = require('./regreen.cjs');

/** A map from each test of a file to its id. */
exports.nameTests = function (file) {
  const name = regreen.namer(file.filepath);
  const walk = (suite, titles) =>
    suite.tasks.flatMap((task) => (task.tasks ? walk(task, [...titles, task.name]) : [[task, name([...titles, task.name])]]));
  return new Map(walk(file, file.projectName ? [`[${file.projectName}]`] : []));
};

/** Returns whether the test has ended. */
exports.report = function (test, id) {
  const state = test.mode === 'skip' || test.mode === 'todo' ? 'skip' : test.result?.state;
  const outcome = { pass: test.fails ? 'skipped' : 'passed', fail: 'failed', skip: 'skipped', todo: 'skipped' }[state];
  const errors = outcome === 'failed' ? (test.result.errors ?? []) : [];
  const trace = (error) => error.stacks?.map((frame) => `    at ${frame.file}:${frame.line}`).join('\n') || error.stack;
  const described = errors.map((error) => ({ message: [error.message, error.diff].filter(Boolean).join('\n'), stack: trace(error) }));
  if (outcome) regreen.end(id, outcome, described, test.result?.duration);
  return Boolean(outcome);
};
