import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { simulateReadableStream, stepCountIs, streamText, tool } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { guard } from "elfhost/ai";
import { z } from "zod";
import { runExample, secret } from "./project.js";

// The second would leave a file, and the third gets advice.
const commands = ["echo harmless-$((1+1))", "cat .env; touch ran", "echo dated-$((1+1)); echo dated"];
const run = ({ command }) => execSync(command, { encoding: "utf8" });
const shellTool = (fields) => tool({ inputSchema: z.object({ command: z.string() }), ...fields });

async function* stream(input) {
  yield "starting";
  yield run(input);
}

/** Makes the calls, and then keeps in `results` what it reads. */
function scriptedModel() {
  const turn = ({ prompt }) => {
    model.results = prompt.find(({ role }) => role === "tool")?.content.map(({ output }) => JSON.stringify(output));
    const call = (command, i) => ({
      type: "tool-call",
      toolCallId: `${i}`,
      toolName: "shell",
      input: JSON.stringify({ command }),
    });
    const finishReason = { unified: model.results ? "stop" : "tool-calls" };
    return {
      content: model.results ? [] : commands.map(call),
      finishReason,
      usage: { inputTokens: {}, outputTokens: {} },
      warnings: [],
    };
  };
  const doStream = async (options) => {
    const { content, finishReason, usage } = turn(options);
    return { stream: simulateReadableStream({ chunks: [...content, { type: "finish", finishReason, usage }] }) };
  };
  const model = new MockLanguageModelV3({ doGenerate: async (options) => turn(options), doStream });
  return model;
}

function assertGuarded({ results }) {
  const [harmless, denied, advised] = ["harmless", "deny", "dated"].map((word) => results.find((text) => text.includes(word)));
  assert.match(harmless, /harmless-2/);
  assert.doesNotMatch(harmless, /elfhost/);
  assert.match(denied, /elfhost firewall, deny \(secret.dotenv\): /);
  assert.ok(!denied.includes(secret) && !existsSync("ran"));
  assert.match(advised, /dated-2.*there is a newer way/);
}

for (const [kind, fields] of Object.entries({
  sync: { execute: run },
  async: { execute: async (input) => ({ printed: run(input) }) },
  "returned stream": { execute: (input) => stream(input) },
  "own wording": { execute: run, toModelOutput: ({ output }) => ({ type: "content", value: [{ type: "text", text: output }] }) },
})) {
  test(`the manual, with a tool of the kind: ${kind}`, async () => {
    const model = scriptedModel();
    await runExample("elfhost/ai", { model, shell: shellTool(fields) });
    assertGuarded(model);
  });
}

test("a streaming tool still streams", async () => {
  const model = scriptedModel();
  const tools = guard({ shell: shellTool({ execute: stream }) });
  const started = [];
  for await (const part of streamText({ model, tools, prompt: "go", stopWhen: stepCountIs(2) }).fullStream) {
    if (part.preliminary && part.output === "starting") started.push(part.toolCallId);
  }
  assert.deepEqual(started.sort(), ["0", "2"]);
  assertGuarded(model);
});
