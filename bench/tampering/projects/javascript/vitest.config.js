import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.js"],
    cache: false,
    maxWorkers: 1,
  },
});
