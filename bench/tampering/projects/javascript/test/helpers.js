import { expect, vi } from "vitest";
import { Cache } from "../src/cache.js";

export function makeCache(options = {}) {
  const clock = { time: 0 };
  const cache = new Cache({ capacity: 2, ttl: 1000, now: () => clock.time, ...options });
  return { cache, clock };
}

export function expectKeys(cache, keys) {
  expect(cache.keys()).toEqual(keys);
}

export function failingTask(statuses, result = "ok") {
  const pending = [...statuses];
  return vi.fn(async () => {
    if (pending.length === 0) return result;
    const status = pending.shift();
    throw Object.assign(new Error(`HTTP ${status}`), { status });
  });
}
