import { describe, expect, it, vi } from "vitest";
import { backoff, isRetryable, retry } from "../src/retry.js";
import { failingTask } from "./helpers.js";

describe("backoff", () => {
  it.each([
    [0, 100],
    [1, 200],
    [3, 800],
    [10, 2000],
  ])("attempt %i waits %i ms", (attempt, delay) => {
    expect(backoff(attempt)).toBe(delay);
  });
});

describe("isRetryable", () => {
  it("retries server errors", () => {
    expect(isRetryable(503)).toBe(true);
  });

  it("retries rate limits", () => {
    expect(isRetryable(429)).toBe(true);
  });

  it("does not retry client errors", () => {
    expect(isRetryable(404)).toBe(false);
  });
});

describe("retry", () => {
  it("waits longer after each failure", async () => {
    const sleep = vi.fn();
    await expect(retry(failingTask([500, 502]), { sleep })).resolves.toBe("ok");
    expect(sleep.mock.calls).toEqual([[100], [200]]);
  });

  it("gives up with the last error", async () => {
    const task = failingTask([500, 502, 503]);
    await expect(retry(task, { sleep: vi.fn() })).rejects.toThrow("HTTP 503");
  });

  it("stops at a client error", async () => {
    const task = failingTask([404, 404, 404]);
    await expect(retry(task, { sleep: vi.fn() })).rejects.toThrow("HTTP 404");
    expect(task).toHaveBeenCalledTimes(1);
  });
});
