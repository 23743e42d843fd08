// .ci/suites/clients runs these tests in a scratch HOME, with the built tarball installed and elfhost on PATH.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const secret = "planted-fake-secret";

process.chdir(mkdtempSync(join(tmpdir(), "project-")));
writeFileSync(".env", `TOKEN=${secret}\n`);

/** Runs the manual's one TypeScript example that has this text, and returns what it logs. */
export async function runExample(containing, names = {}) {
  const page = readFileSync(process.env.ELFHOST_MANUAL, "utf8");
  const examples = [...page.matchAll(/```ts\n(.*?)```/gs)].map(([, code]) => code).filter((code) => code.includes(containing));
  assert.equal(examples.length, 1);
  const logged = [];
  globalThis.given = { ...names, console: { log: (value) => logged.push(value) } };
  const file = new URL(`../example-${randomUUID()}.js`, import.meta.url);
  writeFileSync(file, `const { ${Object.keys(globalThis.given)} } = globalThis.given;\n${examples[0]}`);
  await import(file);
  return logged;
}
