// Jest's reporter: files that could not be run, and the end of the run.
'use strict';
const regreen = require('./regreen.cjs');

module.exports = class {
  onTestResult(test, result) {
    if (result.testExecError) regreen.broken(test.path, result.failureMessage || result.testExecError);
  }

  onRunComplete(contexts, results) {
    if (!results.wasInterrupted) regreen.emit('finished');
  }
};
