// Jest's reporter: files that could not be run, the end of the run, and the tests that jest.cjs did not hear.
'use strict';
const regreen = require('./regreen.cjs');

module.exports = class {
  onTestResult(test, result) {
    if (result.testExecError) regreen.broken(test.path, result.failureMessage || result.testExecError);
    if (test.context.config.testRunner === require.resolve('./jest.cjs') || regreen.orders.trials) return;
    const name = regreen.namer(test.path);
    for (const { ancestorTitles, title, status, failureMessages, duration } of result.testResults) {
      const id = name([...ancestorTitles, title]);
      const outcome = status === 'passed' || status === 'failed' ? status : 'skipped';
      if (regreen.isWanted(id)) regreen.end(id, outcome, failureMessages, duration);
    }
  }

  onRunComplete(contexts, results) {
    if (!results.wasInterrupted) regreen.emit('finished');
  }
};
