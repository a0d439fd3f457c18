// Listens to what ava's workers tell its main process. Unlike its TAP output, that names each test's file.
'use strict';
const children = require('child_process');
const threads = require('worker_threads');
const regreen = require('./regreen.cjs');

/** The tests that have no result yet, by id, each with whether it was chosen to run. */
const open = new Map();

function explain(error = {}) {
  const details = (error.formattedDetails ?? error.values ?? []).map((detail) => `${detail.label}\n${detail.formatted}`);
  const message = [error.message ?? error.summary ?? error.formattedError, ...details].filter(Boolean).join('\n');
  return { message, stack: error.stack ?? error.originalError?.stack };
}

function follow(worker, file) {
  const [name, ids] = [regreen.namer(file), new Map()];
  const end = (event, outcome, ...errors) => {
    const id = ids.get(event.title);
    if (open.delete(id)) regreen.end(id, outcome, errors, event.duration);
  };
  worker.on('message', (message) => {
    const event = message?.ava ?? {};
    if (event.type === 'declared-test') {
      ids.set(event.title, name([event.title]));
      if (regreen.isWanted(ids.get(event.title))) open.set(ids.get(event.title), false);
    } else if (event.type === 'selected-test') {
      if (event.skip || event.todo) end(event, 'skipped');
      else if (open.has(ids.get(event.title))) open.set(ids.get(event.title), true);
    } else if (event.type === 'test-passed') {
      end(event, event.knownFailing ? 'skipped' : 'passed');
    } else if (event.type === 'test-failed') {
      end(event, 'failed', explain(event.err));
    } else if (['hook-failed', 'uncaught-exception', 'unhandled-rejection', 'internal-error'].includes(event.type)) {
      regreen.broken(file, explain(event.err));
    }
  });
}

// Since version 4 a worker is a thread, unless the project asks for processes.
threads.Worker = class extends threads.Worker {
  constructor(script, options) {
    super(script, options);
    const file = options?.workerData?.options?.file;
    if (file) follow(this, file);
  }
};

const { fork } = children;
children.fork = function (...args) {
  const child = fork.apply(this, args);
  const { send } = child;
  child.send = function (message, ...rest) {
    if (message?.ava?.type === 'options') follow(child, message.ava.options.file);
    return send.call(this, message, ...rest);
  };
  return child;
};
require('module').syncBuiltinESMExports();

process.on('exit', () => {
  for (const [id, wasChosen] of open) regreen.end(id, wasChosen ? 'failed' : 'skipped', wasChosen ? ['It never ended.'] : []);
  regreen.emit('finished');
});
