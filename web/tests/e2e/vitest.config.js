// The end-to-end tests run one at a time, each with a daemon of its own.
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    dir: import.meta.dirname,
    fileParallelism: false,
    // For the stand-in for the Android app, on Node 20.
    poolOptions: { forks: { execArgv: ["--experimental-websocket"] } },
    testTimeout: 120_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 30_000 } },
  },
});
