import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    globalSetup: "test/support/build.ts",
    testTimeout: 120_000,
    hookTimeout: 120_000,
    maxWorkers: "100%",
    expect: { poll: { timeout: 30_000 } },
    projects: [
      {
        extends: true,
        test: {
          name: "quick",
          globalSetup: [],
          include: ["{src,test,library}/**/*.test.ts"],
          exclude: ["test/real/**"],
        },
      },
      {
        extends: true,
        test: { name: "real", globalSetup: [], include: ["test/real/**/*.test.ts"], exclude: ["test/real/tools/**"] },
      },
    ],
  },
});
