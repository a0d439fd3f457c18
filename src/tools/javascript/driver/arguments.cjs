// Each framework's arguments, with its adapter added. In the run that decides nothing else changes, but that
// the framework neither waits for edits nor stops at a failure. A run of some tests also leaves out coverage.
'use strict';
const fs = require('fs');
const path = require('path');
const { orders } = require('./regreen.cjs');

const own = (name) => path.join(__dirname, name);
const onlyInParts = (...args) => (orders.as_written ? [] : args);
const asksForInformation = (args) => args.some((arg) => /^--(help|version|init|listTests|showConfig|clearCache)$/.test(arg));

/** `args` less the options that match, each with its value if the next word fits `value`. */
function without(args, option, value = /^(true|false|\d+)$/) {
  const awaitsValue = (arg = '') => option.test(arg) && !arg.includes('=');
  return args.filter((arg, at) => !option.test(arg) && !(awaitsValue(args[at - 1]) && value.test(arg)));
}

function adding(args, ...options) {
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  return [...args.slice(0, end), ...options, ...args.slice(end)];
}

/** As major + minor / 100, of the package that `program` is or uses. */
function versionOf(name, program) {
  for (let folder = path.dirname(program); folder !== path.dirname(folder); folder = path.dirname(folder)) {
    const manifest = path.join(folder, 'node_modules', name, 'package.json');
    if (!fs.existsSync(manifest)) continue;
    const [major, minor] = JSON.parse(fs.readFileSync(manifest, 'utf8')).version.split('.').map(Number);
    return major + minor / 100;
  }
  return Infinity;
}

exports.jest = function (args, program) {
  if (asksForInformation(args)) return args;
  args = without(without(args, /^--cacheDirectory(=|$)/, /^[^-]/), /^(-b|--(bail|watch|watchAll|watchman|ci))(=|$)/);
  if (!orders.as_written) args = without(args, /^--(coverage|collectCoverage|forceExit|passWithNoTests)(=|$)/);
  const hasWorkers = args.some((arg) => /^(-i|-w|--runInBand|--maxWorkers)(=|$)/.test(arg));
  const escaped = orders.files?.map((file) => file.replace(/[^\w/]/g, '\\$&'));
  return adding(
    args,
    // With --ci, a test whose snapshot is missing fails instead of writing it.
    '--ci', '--watchAll=false', '--watchman=false', '--bail=0',
    `--cacheDirectory=${path.resolve(__dirname, '../../jest-cache')}`,
    // Before 27, Jest runs tests with Jasmine, and the reporter alone hears of them.
    ...(versionOf('jest', program) >= 27 ? [`--testRunner=${own('jest.cjs')}`] : []),
    ...onlyInParts('--coverage=false', '--forceExit', '--passWithNoTests', ...(hasWorkers ? [] : ['--runInBand'])),
    ...(escaped ? [`--testPathIgnorePatterns=^(?!(${escaped.join('|')})$)`] : []),
    '--reporters=default', `--reporters=${own('jest-reporter.cjs')}`,
  );
};

exports.vitest = function (args, program) {
  if (asksForInformation(args) || ['bench', 'list', 'init'].includes(args[0])) return args;
  args = without(args, /^(-w|--(watch|run|no-watch|ui))(=|$)/);
  if (['watch', 'dev'].includes(args[0])) args = args.slice(1);
  if (!orders.as_written) args = without(args, /^--(coverage|coverage\.enabled|passWithNoTests|no-file-parallelism)(=|$)/);
  const oneFileAtATime = versionOf('vitest', program) >= 1.01 ? ['--no-file-parallelism'] : [];
  return adding(
    args,
    '--run', '--reporter=default', `--reporter=${own('vitest.mjs')}`,
    ...onlyInParts('--coverage.enabled=false', '--passWithNoTests', ...oneFileAtATime),
  );
};

exports.mocha = function (args, program) {
  if (asksForInformation(args)) return args;
  args = without(without(args, /^(-R|--reporter)(=|$)/, /^[^-]/), /^(-w|--watch|-p|--parallel)$/);
  const version = versionOf('mocha', program);
  return adding(
    args,
    '--require', own('mocha.cjs'), '--reporter', own('mocha.cjs'),
    // A reporter gets the tree of tests only where they run in its own process.
    ...(version >= 8 ? ['--no-parallel'] : []),
    ...(version >= 4 ? onlyInParts('--exit') : []),
  );
};

exports.ava = function (args) {
  if (asksForInformation(args)) return args;
  require('./ava.cjs');
  const namesFiles = args.some((arg) => !arg.startsWith('-'));
  return [...without(args, /^(-w|--watch|--fail-fast)$/), ...(namesFiles ? [] : (orders.files ?? []))];
};
