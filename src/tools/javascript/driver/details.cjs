// Where two long values differ. Assertion libraries shorten them in their messages, often just there.
'use strict';
const { inspect, isDeepStrictEqual } = require('util');

// Values of up to this length are shown whole.
const SHORT = 60;
const MAX_DEPTH = 20;

const shown = (value) => inspect(value, { depth: 2, breakLength: Infinity, compact: true, maxStringLength: 200 }).slice(0, 300);
const isContainer = (value) => ['[object Object]', '[object Array]'].includes(Object.prototype.toString.call(value));

function difference(actual, expected, path) {
  if (isContainer(actual) && isContainer(expected) && path.length < MAX_DEPTH) {
    const key = Object.keys({ ...actual, ...expected }).find((key) => !isDeepStrictEqual(actual[key], expected[key]));
    if (key !== undefined) return difference(actual[key], expected[key], [...path, Array.isArray(actual) ? key : inspect(key)]);
  }
  let at = path.length > 0 ? ` at [${path.join('][')}]` : '';
  if (typeof actual === 'string' && typeof expected === 'string' && Math.max(actual.length, expected.length) > SHORT) {
    let same = 0;
    while (same < actual.length && actual[same] === expected[same]) same++;
    [actual, expected] = [actual, expected].map((text) => text.slice(Math.max(0, same - 30), same + 50));
    at += `, after ${same} equal characters`;
  }
  const [got, wanted] = [actual, expected].map(shown);
  return got === wanted ? '' : `First difference${at}: got ${got}, expected ${wanted}`;
}

module.exports = function details(error) {
  try {
    const { actual, expected } = error.matcherResult ?? error;
    if (actual === undefined || expected === undefined) return '';
    return [actual, expected].some((side) => shown(side).length > SHORT) ? difference(actual, expected, []) : '';
  } catch {
    // A getter threw, or the error is no object.
    return '';
  }
};
