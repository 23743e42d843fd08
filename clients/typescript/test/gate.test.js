import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { Gate } from "elfhost";
import { runExample } from "./project.js";

const ls = { command: "ls" };
const push = { command: "git push --force" };
const elfhost = async (...args) => (await promisify(execFile)("elfhost", args)).stdout;

async function pending(count) {
  for (let tries = 0; tries < 500; tries++) {
    const lines = (await elfhost("pending", "--json")).split("\n").filter(Boolean);
    if (lines.length === count) return lines.map((line) => JSON.parse(line).id);
  }
  assert.fail(`there were never ${count} pending requests`);
}

function assertDenied(decision, cause) {
  assert.equal(decision.allowed, false);
  assert.match(decision.message, cause);
}

test("the manual", async () => {
  assert.match((await runExample("gate.close()"))[0], /^elfhost firewall, deny \(secret.dotenv\): /);
  for (const answer of [true, false]) assert.deepEqual(await runExample("onAsk", { confirm: () => answer }), [answer]);
});

test("calls side by side start a daemon that has stopped", async () => {
  const gate = new Gate();
  await elfhost("stop");
  for (const decision of await Promise.all([1, 2, 3].map(() => gate.check("Bash", ls))))
    assert.ok(decision.allowed, decision.message);
  assert.ok((await new Gate({ program: "absent" }).check("Bash", ls)).allowed);
});

test("relative paths", async () => {
  mkdirSync("sub");
  symlinkSync("../.env", "sub/notes");
  const read = { file_path: "notes" };
  assert.ok((await new Gate().check("Read", read)).allowed);
  assertDenied(await new Gate().check("Read", read, { cwd: "sub" }), /secret.dotenv/);
  assertDenied(await new Gate({ workspace: "sub" }).check("Read", read), /secret.dotenv/);
});

test("denials name their cause", async () => {
  for (const [options, input, cause] of [
    [{ dir: "none", program: "absent" }, ls, /the program absent was not found/],
    [{ dir: "long".repeat(30) }, ls, /is too long/],
    [{ dir: ".env" }, ls, /not a directory/],
    [{}, { command: "x".repeat(33 << 20) }, /32 MiB/],
    [{}, { command: "ls", paths: new Set([".env"]) }, /secret.dotenv/],
    [{}, push, /elfhost approve/],
    [{ onAsk: () => "no" }, push, /the user said no/],
    [{ onAsk: () => assert.fail("no terminal") }, push, /no terminal/],
    [{ onAsk: () => true }, { command: "cat .env" }, /secret.dotenv/],
  ]) {
    assertDenied(await new Gate(options).check("shell", input), cause);
  }
});

test("a broken daemon denies", async () => {
  for (const [answer, cause] of [
    [undefined, /not answering/],
    ["", /connection to the daemon was lost/],
    ['HTTP/1.0 200 OK\r\n\r\n{"verdict":"pa', /could not be checked/],
    ['HTTP/1.0 200 OK\r\n\r\n{"verdict":"maybe"}', /no verdict/],
    ['HTTP/1.0 500 Oops\r\n\r\n{"verdict":"pass"}', /answered 500/],
  ]) {
    const dir = mkdtempSync("d");
    const server = createServer((connection) => connection.once("data", () => answer === undefined || connection.end(answer)));
    await once(server.listen(`${dir}/elfhost.sock`).unref(), "listening");
    assertDenied(await new Gate({ dir, program: "absent", patience: answer === undefined ? 0.1 : 10 }).check("Bash", ls), cause);
    server.close();
  }
});

test("questions come one at a time, and as plain text", async () => {
  const asked = [];
  const gate = new Gate({ onAsk: (question) => sleep(100, asked.push(question)).then((count) => count === asked.length) });
  const decisions = await Promise.all([1, 2, 3].map(() => gate.check("Bash", { command: "git push --force #\u202e" })));
  assert.ok(decisions.every((decision) => decision.allowed));
  assert.equal(asked[0].rule, "git.force-push");
  assert.ok(asked[0].message.includes("git push --force #\\u{202e}"));
});

test("the daemon's approvers, and sessions", async () => {
  const gate = new Gate({ mode: "default", session: "a/b c" });
  const approved = gate.check("Bash", ls);
  await elfhost("approve", ...(await pending(1)), "--session");
  assert.ok((await approved).approvedBy);
  assert.ok((await gate.check("Bash", { command: "pwd" })).allowed);

  await gate.close();
  const caller = new AbortController();
  const withdrawn = gate.check("Bash", ls, { signal: caller.signal });
  await pending(1);
  caller.abort();
  assertDenied(await withdrawn, /aborted/);
  await pending(0);
});
