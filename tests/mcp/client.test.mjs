// The official TypeScript client, in both eras and over both transports.
import assert from "node:assert/strict";
import { test } from "node:test";

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

import { startHttp, stdioCommand } from "./server.mjs";

const http = await startHttp();
const overHttp = (headers) =>
  new StreamableHTTPClientTransport(new URL(http.url), { requestInit: { headers } });
const TRANSPORTS = {
  stdio: () => new StdioClientTransport(stdioCommand()),
  http: () => overHttp({ Authorization: `Bearer ${http.token}` }),
};
const ERAS = { "2025-11-25": {}, "2026-07-28": { versionNegotiation: { mode: "auto" } } };
const CALLS = [
  ["detect_stack", {}, /flask/],
  ["scan_harness", {}, /"gaps"/],
  ["generate_agents", { dryRun: true }, /"planned"/],
  ["wrap_context", {}, /"passedStrict":true/],
  ["audit_agents", {}, /"passed":true/],
  ["search_graph", { query: "weigh" }, /stock\.py:1/],
  ["trace_path", { function_name: "weigh" }, /ship/],
  ["get_code_snippet", { qualified_name: "ship" }, /return weigh/],
  ["query_graph", { query: "MATCH (f)-[:CALLS]->() RETURN f.name" }, /ship/],
];

for (const [transport, open] of Object.entries(TRANSPORTS)) {
  for (const [version, options] of Object.entries(ERAS)) {
    test(`${version} over ${transport}`, async (context) => {
      const client = new Client({ name: "test", version: "1" }, options);
      await client.connect(open());
      context.after(() => client.close());
      assert.equal(client.getNegotiatedProtocolVersion(), version);

      const listed = (await client.listTools()).tools.map((tool) => tool.name);
      for (const [name, args, expected] of CALLS) {
        assert.ok(listed.includes(name), name);
        const result = await client.callTool({ name, arguments: args });
        assert.match(result.content[0].text, expected);
      }
      const outsideGit = await client.callTool({ name: "detect_changes", arguments: {} });
      assert.equal(outsideGit.isError, true);
      await assert.rejects(client.callTool({ name: "other", arguments: {} }), { code: -32602 });

      const guide = await client.readResource({ uri: "matryoshka://agents" });
      assert.match(guide.contents[0].text, /whole grams/);
      const prompt = await client.getPrompt({ name: "audit_repository" });
      assert.match(prompt.messages[0].content.text, /scan_harness/);
    });
  }
}

test("a client without the token is turned away", async () => {
  await assert.rejects(new Client({ name: "test", version: "1" }).connect(overHttp({})), /Bearer|401/);
});
