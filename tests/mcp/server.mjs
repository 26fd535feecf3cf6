// A throwaway repository, and the ways to reach `baba mcp serve` in it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";

const FILES = {
  "requirements.txt": "flask\n",
  "AGENTS.md": "# Depot\n\nWeights are whole grams.\n",
  "stock.py": "def weigh():\n    return 1\n\n\ndef ship():\n    return weigh()\n",
};

/** The command that serves a new repository on stdio. */
export function stdioCommand() {
  const cwd = mkdtempSync(join(tmpdir(), "baba-mcp-"));
  const home = mkdtempSync(join(tmpdir(), "baba-home-"));
  after(() => [cwd, home].forEach((folder) => rmSync(folder, { recursive: true })));
  for (const [name, text] of Object.entries(FILES)) writeFileSync(join(cwd, name), text);
  const env = { HOME: home, PATH: process.env.PATH };
  return { command: resolve(process.env.BABA), args: ["mcp", "serve"], cwd, env };
}

/** Serves a new repository over HTTP, and gives its `url` and `token`. */
export async function startHttp() {
  const { command, args, cwd, env } = stdioCommand();
  const server = spawn(command, [...args, "--http", "--port", "0", "--json"], { cwd, env });
  after(() => server.kill());
  const [line] = await once(createInterface(server.stdout), "line");
  return JSON.parse(line);
}

/** An address that adds the token and changes nothing else, for a client that cannot send one. */
export async function withToken({ url, token }) {
  const relay = createServer((incoming, outgoing) => {
    const headers = [...incoming.rawHeaders, "Authorization", `Bearer ${token}`];
    const onward = request(url, { method: incoming.method, headers }, (answer) => {
      answer.pipe(outgoing.writeHead(answer.statusCode, answer.rawHeaders));
    });
    incoming.pipe(onward.on("error", () => outgoing.destroy()));
  });
  after(() => relay.close().closeAllConnections());
  await once(relay.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${relay.address().port}/mcp`;
}
