// Written by `elfhost install opencode`. It runs elfhost's hook around each tool call.
import { spawn } from "node:child_process";

const settings = SETTINGS;

// run sends an event to its hook, and resolves to what the hook prints.
function run(event, payload) {
  return new Promise((resolve, reject) => {
    const { command, timeout } = settings.hooks[event][0].hooks[0];
    const input = JSON.stringify({ hook_event_name: event, ...payload });
    const hook = spawn("/bin/sh", ["-c", command], { cwd: "/", stdio: ["pipe", "pipe", "ignore"] });
    const timer = setTimeout(() => {
      hook.kill("SIGKILL");
      reject(new Error("no answer in time"));
    }, timeout * 1000);
    let output = "";
    hook.stdout.setEncoding("utf8").on("data", (text) => (output += text));
    hook.on("error", reject).on("close", (status, signal) => {
      clearTimeout(timer);
      if (status === 0) resolve(output);
      else reject(new Error(`it ended with ${signal ?? status}`));
    });
    hook.stdin.on("error", () => {}).end(input); // The hook's status tells of a failure.
  });
}

// check resolves to any advice for a call that may run. OpenCode stops the call if it throws.
async function check(payload) {
  let answer;
  try {
    const output = await run("PreToolUse", payload);
    if (output === "") return undefined;
    answer = JSON.parse(output).hookSpecificOutput;
    if (!answer.permissionDecision) return answer.additionalContext;
  } catch (error) {
    throw new Error(`The elfhost hook failed to run (${error.message}). Ask the user to run: elfhost doctor`);
  }
  throw new Error(answer.permissionDecisionReason);
}

export const Elfhost = async ({ directory: cwd }) => {
  const parents = new Map(); // A subagent shares its parent's session, and so its labels.
  const started = new Map();
  const advice = new Map();
  let servers = [];

  const notify = (event, payload) => run(event, { cwd, ...payload }).catch(() => {});
  const top = (id) => (parents.has(id) ? top(parents.get(id)) : id);
  const describe = ({ tool, sessionID, callID }) => ({ cwd, session_id: top(sessionID), tool_name: tool, tool_use_id: callID });
  // A session starts at its first call, since OpenCode has no event for one that is resumed.
  const start = (id) => {
    if (!started.has(id)) started.set(id, notify("SessionStart", { session_id: id }));
    return started.get(id);
  };
  const end = async (id) => {
    await started.get(id);
    if (started.delete(id)) await notify("SessionEnd", { session_id: id });
  };

  return {
    config: async (config) => {
      servers = Object.keys(config.mcp ?? {}).map((name) => name.replace(/[^\w-]/g, "_"));
      servers.sort((a, b) => b.length - a.length);
    },
    event: async ({ event }) => {
      const session = event.properties?.info;
      if (event.type.startsWith("session.") && session?.parentID) parents.set(session.id, session.parentID);
      if (event.type === "session.deleted") await end(session.id);
    },
    dispose: () => Promise.all([...started.keys()].map(end)),
    "tool.execute.before": async (call, { args }) => {
      await start(top(call.sessionID));
      const server = servers.find((name) => call.tool.startsWith(`${name}_`));
      const mcp_context = server && { server_name: server, tool_name: call.tool.slice(server.length + 1) };
      const text = await check({ ...describe(call), tool_input: args ?? {}, mcp_context });
      if (text) advice.set(call.callID, text);
    },
    "tool.execute.after": async (call, result) => {
      const text = advice.get(call.callID);
      if (advice.delete(call.callID) && result) {
        if (Array.isArray(result.content)) result.content.push({ type: "text", text }); // an MCP server's
        else result.output += `\n\n${text}`;
      }
      await notify("PostToolUse", describe(call));
    },
  };
};
