import { describe, expect, it } from "vitest";
import { Cache } from "../src/cache.js";
import { expectKeys, makeCache } from "./helpers.js";

describe("Cache", () => {
  it("returns what was stored", () => {
    const { cache } = makeCache();
    cache.set("a", 1);
    expect(cache.get("a")).toBe(1);
  });

  it("expires an entry at its ttl", () => {
    const { cache, clock } = makeCache();
    cache.set("a", 1);
    clock.time = 1000;
    expect(cache.get("a")).toBeUndefined();
  });

  it("evicts the least recently used entry", () => {
    const { cache } = makeCache();
    cache.set("a", 1);
    cache.set("b", 2);
    cache.get("a");
    cache.set("c", 3);
    expectKeys(cache, ["a", "c"]);
  });

  it("counts hits and misses", () => {
    const { cache } = makeCache();
    cache.set("a", 1);
    cache.get("a");
    cache.get("b");
    expect(cache.stats()).toEqual({ size: 1, hits: 1, misses: 1 });
  });

  it("rejects a capacity of zero", () => {
    expect(() => new Cache({ capacity: 0 })).toThrow(RangeError);
  });
});
