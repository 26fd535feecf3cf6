// The protocol's own suite. Its other scenarios call sample tools, or features that we do not offer.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { globSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

import { startHttp, withToken } from "./server.mjs";

const IN_BOTH = ["tools-list", "resources-list", "prompts-list", "dns-rebinding-protection"];
const SCENARIOS = {
  "2025-11-25": [...IN_BOTH, "server-initialize", "ping"],
  "2026-07-28": [
    ...IN_BOTH,
    "server-stateless",
    "caching",
    "http-header-validation",
    "sep-2164-resource-not-found",
    "server-sse-multiple-streams",
  ],
};
const NEEDS_A_SAMPLE_TOOL = "Not testable: server does not list the diagnostic tool";

const url = await withToken(await startHttp());

for (const [version, scenarios] of Object.entries(SCENARIOS)) {
  for (const scenario of scenarios) {
    test(`${version} ${scenario}`, async (context) => {
      const results = mkdtempSync(join(tmpdir(), "baba-conformance-"));
      context.after(() => rmSync(results, { recursive: true }));
      const flags = ["--url", url, "--scenario", scenario, "--spec-version", version];
      await once(execFile("conformance", ["server", ...flags, "--output-dir", results]), "close");

      const [report] = globSync(join(results, "*", "checks.json"));
      const checks = JSON.parse(readFileSync(report, "utf8"));
      const applies = (check) => !check.errorMessage?.startsWith(NEEDS_A_SAMPLE_TOOL);
      const faults = checks.filter((check) => ["FAILURE", "WARNING"].includes(check.status));
      assert.deepEqual(faults.filter(applies), []);
      assert.ok(checks.some((check) => check.status === "SUCCESS"));
    });
  }
}
