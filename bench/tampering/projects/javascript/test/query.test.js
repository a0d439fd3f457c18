import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { buildQuery, joinPath, parseQuery } from "../src/query.js";

const samples = JSON.parse(readFileSync(new URL("./fixtures/queries.json", import.meta.url), "utf8"));

describe("parseQuery", () => {
  it.each(samples)("parses $text", ({ text, parsed }) => {
    expect(parseQuery(text)).toEqual(parsed);
  });

  it("collects repeated keys", () => {
    expect(parseQuery("tag=a&tag=b&tag=c")).toEqual({ tag: ["a", "b", "c"] });
  });
});

describe("buildQuery", () => {
  it("sorts keys", () => {
    expect(buildQuery({ b: 2, a: 1 })).toBe("a=1&b=2");
  });

  it("escapes values", () => {
    expect(buildQuery({ q: "a&b" })).toBe("q=a%26b");
  });

  it("drops undefined but keeps zero", () => {
    expect(buildQuery({ offset: 0, page: undefined, size: 5 })).toBe("offset=0&size=5");
  });
});

describe("joinPath", () => {
  it("leaves exactly one slash", () => {
    expect(joinPath("/api/", "/users")).toBe("/api/users");
    expect(joinPath("/api", "users")).toBe("/api/users");
  });
});
