// Guards the Vercel AI SDK's tools: generateText({ model, tools: guard({ ... }) }).

import type { Tool, ToolSet } from "ai";
import { type Decision, Gate } from "./index.js";

type Execute = NonNullable<Tool["execute"]>;
type ModelOutput = Awaited<ReturnType<NonNullable<Tool["toModelOutput"]>>>;

// The SDK may word one result several times, or never, so advice is kept for the latest calls.
const maxAdvised = 1000;

/** What a denied tool throws. The SDK gives its message to the model, and goes on. */
export class Denied extends Error {
  override readonly name = "Denied";
  constructor(readonly decision: Decision) {
    super(decision.message);
  }
}

/** Returns guarded copies of the tools. One without `execute` is left as it is, since the SDK does not run it. */
export function guard<Tools extends ToolSet>(tools: Tools, gate = new Gate({ agent: "ai-sdk" })): Tools {
  return Object.fromEntries(Object.entries(tools).map(([name, tool]) => [name, guardTool(name, tool as Tool, gate)])) as Tools;
}

function guardTool(name: string, tool: Tool, gate: Gate): Tool {
  const execute = tool.execute?.bind(tool);
  if (!execute) return tool;
  const advised = new Map<string, string>();

  const check = async (...[input, { toolCallId, abortSignal }]: Parameters<Execute>) => {
    const isObject = typeof input === "object" && input !== null && !Array.isArray(input);
    const decision = await gate.check(name, isObject ? input : { input }, { signal: abortSignal });
    if (!decision.allowed) throw new Denied(decision);
    advised.delete(toolCallId);
    if (decision.advice) advised.set(toolCallId, decision.advice);
    if (advised.size > maxAdvised) advised.delete(advised.keys().next().value ?? "");
  };

  // The SDK must know at once whether results stream, which only the kind of function can tell before it may run.
  const streaming: Execute = async function* (input, options) {
    await check(input, options);
    yield* execute(input, options);
  };
  const single: Execute = async (input, options) => {
    await check(input, options);
    let result = execute(input, options);
    if (result?.[Symbol.asyncIterator]) for await (const part of result) result = part;
    return result;
  };
  const streams = Object.prototype.toString.call(tool.execute) === "[object AsyncGeneratorFunction]";

  const toModelOutput: Tool["toModelOutput"] = async (result) => {
    const { output, toolCallId } = result;
    const plain: ModelOutput =
      typeof output === "string" ? { type: "text", value: output } : { type: "json", value: output ?? null };
    return withAdvice((await tool.toModelOutput?.(result)) ?? plain, advised.get(toolCallId));
  };
  return { ...tool, execute: streams ? streaming : single, toModelOutput } as Tool;
}

function withAdvice(output: ModelOutput, advice?: string): ModelOutput {
  if (!advice) return output;
  switch (output.type) {
    case "text":
    case "error-text":
      return { ...output, value: `${output.value}\n\n${advice}` };
    case "json":
      return { ...output, type: "text", value: `${JSON.stringify(output.value)}\n\n${advice}` };
    case "content":
      return { ...output, value: [...output.value, { type: "text", text: advice }] };
    default:
      return output;
  }
}
