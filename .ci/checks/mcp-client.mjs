// @ts-check
// An agent on the official client, and a reviewer on the command line. Every tool is called.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Ajv2020 } from "ajv/dist/2020.js";

/** @type {string} */
const binary = process.env.GIT_CRIT_BINARY ?? assert.fail("set GIT_CRIT_BINARY");

/**
 * @param {import("@modelcontextprotocol/client").VersionNegotiationMode} mode
 * @param {string} revision The one that this mode must arrive at.
 * @param {string} cwd An empty folder.
 * @returns {Promise<void>}
 */
async function wholeRound(mode, revision, cwd) {
  const env = { PATH: `${dirname(binary)}:${process.env.PATH}`, HOME: cwd, GIT_CONFIG_NOSYSTEM: "1" };
  /** @type {(...words: string[]) => string} */
  const git = (...words) => execFileSync("git", words, { cwd, env, encoding: "utf8", stdio: "pipe" });
  git("init", "-q");
  git("config", "crit.agentsMayResolve", "true");
  writeFileSync(join(cwd, "a.txt"), "one\ntwo\nthree\n");

  const client = new Client({ name: "official", version: "1" }, { versionNegotiation: { mode } });
  await client.connect(new StdioClientTransport({ command: "git", args: ["crit", "mcp"], cwd, env }));
  assert.equal(client.getNegotiatedProtocolVersion(), revision);
  const { tools } = await client.listTools();
  const uncalled = new Set(tools.map((tool) => tool.name));
  const schemas = new Ajv2020({ strict: true });

  /** @type {(name: string, args: Record<string, unknown>) => Promise<any>} */
  const call = async (name, args) => {
    const tool = tools.find((offered) => offered.name === name) ?? assert.fail(`no tool ${name}`);
    assert.ok(schemas.validate(tool.inputSchema, args), schemas.errorsText());
    const result = await client.callTool({ name, arguments: args });
    assert.ok(!result.isError, JSON.stringify(result));
    assert.ok(schemas.validate(tool.outputSchema ?? false, result.structuredContent), schemas.errorsText());
    uncalled.delete(name);
    return result.structuredContent;
  };

  const notes = [{ path: "a.txt", start_line: 1, body: "Unsure." }];
  const { cursor } = await call("request_review", { title: "Count to three", notes });
  const waiting = call("get_review", { cursor });
  for (let tries = 0; !git("crit", "status").includes("official is waiting"); tries++) {
    assert.ok(tries < 500, "the agent never started to wait");
    await sleep(20);
  }
  git("crit", "comment", "a.txt:2", "-m", "In capitals.", "--suggest", "TWO");
  git("crit", "submit", "-m", "Nearly.");
  const feedback = await waiting;
  assert.equal(feedback.verdict, "changes_requested");
  assert.equal(feedback.threads[1].anchor_text, "two\n");

  await call("reply", { thread: "R2", body: "On it." });
  const peek = await call("get_review", { peek: true, cursor: feedback.cursor });
  assert.deepEqual([peek.unchanged, peek.threads[0].comments.length], [["R1 open"], 1]);
  writeFileSync(join(cwd, "a.txt"), "one\nTWO\nthree\n");
  const handled = await call("handle", { thread: "R2", summary: "Done." });
  assert.match(handled.change.patch, /\+TWO/);
  assert.equal(handled.outcome, "changed");
  assert.equal((await call("get_thread", { thread: "R2" })).status, "handled");
  await call("add_comments", { comments: [{ body: "A slip." }] });
  await call("delete_comment", { thread: "R3" });
  await call("resolve", { thread: "R1" });
  assert.equal((await call("list_threads", {})).total, 1);
  assert.equal((await call("status", {})).files[0].path, "a.txt");
  assert.ok((await client.callTool({ name: "get_thread", arguments: { thread: "R9" } })).isError);

  await call("request_review", {});
  git("crit", "resolve", "R2");
  git("crit", "submit");
  assert.equal((await call("get_review", {})).verdict, "approved");
  assert.equal((await call("list_rounds", {})).rounds[0].verdict, "approved");
  assert.deepEqual([...uncalled], []);
  await client.close();
  console.log(`${revision}: approved`);
}

/** @type {[import("@modelcontextprotocol/client").VersionNegotiationMode, string][]} */
const modes = [
  ["legacy", "2025-11-25"],
  ["auto", "2026-07-28"],
  [{ pin: "2026-07-28" }, "2026-07-28"],
];
for (const [mode, revision] of modes) {
  const folder = mkdtempSync(join(tmpdir(), "git-crit-"));
  await wholeRound(mode, revision, folder).finally(() => rmSync(folder, { recursive: true }));
}
