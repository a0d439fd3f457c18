// The reporter of `node --test`. It has the last word on each test; node.cjs speaks from inside the processes.
'use strict';
const path = require('path');
const regreen = require('./regreen.cjs');

module.exports = async function* (events) {
  regreen.emit('launched', { framework: 'node' });
  // A test's `file` is where it was defined, which may be a helper. Files report one after another.
  const [titles, printed, queue] = [[], new Map(), new Set()];
  let [file, name] = [];
  for await (const { type, data } of events) {
    const isFile = data.nesting === 0 && data.file && path.resolve(data.name ?? '') === data.file;
    if (type === 'test:enqueue' && isFile) queue.add(data.file);
    if (type === 'test:stderr') printed.set(data.file, ((printed.get(data.file) ?? '') + data.message).slice(-16000));
    if (type === 'test:start') titles.splice(data.nesting, Infinity, data.name);
    if (type !== 'test:pass' && type !== 'test:fail') continue;

    const error = data.details.error?.cause ?? data.details.error;
    if (isFile) {
      if (type === 'test:fail') regreen.broken(data.file, printed.get(data.file) ?? error);
      continue;
    }
    if (data.file !== file && queue.has(data.file)) [file, name] = [data.file, regreen.namer(data.file)];
    if (data.details.type === 'suite') {
      if (type === 'test:fail' && data.details.error?.failureType !== 'subtestsFailed') regreen.broken(file, error);
      continue;
    }
    // Those that were defined elsewhere are left to node.cjs, which knows its own file.
    const id = data.file === file && name(titles.slice(0, data.nesting + 1));
    const outcome = data.skip || data.todo ? 'skipped' : type === 'test:pass' ? 'passed' : 'failed';
    if (id && regreen.isWanted(id) && !regreen.orders.trials) {
      regreen.end(id, outcome, outcome === 'failed' ? [error] : [], data.details.duration_ms, data.line);
    }
  }
  regreen.emit('finished');
};
