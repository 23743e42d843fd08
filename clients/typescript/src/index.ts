import { randomUUID } from "node:crypto";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { Daemon } from "./daemon.js";

/** The answer to a call. */
export interface Decision {
  /** Whether the call may run. */
  allowed: boolean;
  verdict: "pass" | "deny";
  /** The decision, worded for the model. */
  message: string;
  layer?: string;
  plugin?: string;
  rule?: string;
  reason?: string;
  hint?: string;
  /** Text for the model about a call that may run. */
  advice?: string;
  approvedBy?: string;
}

/** A call that needs a person's yes. */
export interface Question {
  tool: string;
  input: object;
  rule?: string;
  reason?: string;
  /** All of the above, with control characters spelled out. */
  message: string;
}

export interface GateOptions {
  /** The project's folder. The default is the current one. */
  workspace?: string;
  /** Scopes what the daemon remembers. The default is a new one. */
  session?: string;
  /** Asks a person; only `true` is a yes. Without it, the daemon's approvers are asked. */
  onAsk?: (question: Question) => boolean | PromiseLike<boolean>;
  mode?: "bypassPermissions" | "acceptEdits" | "default" | "plan";
  /** Names the program in the audit log. */
  agent?: string;
  /** The state folder. The default is $ELFHOST_DIR, or ~/.elfhost. */
  dir?: string;
  /** The elfhost program, which starts the daemon. The default is the one on PATH. */
  program?: string;
  /** The seconds that the daemon has to show that it is alive. The default is 10. */
  patience?: number;
}

export interface CheckOptions {
  /** The folder that the call's relative paths start from. */
  cwd?: string;
  /** Aborting denies the call, and withdraws a request that waits for a person. */
  signal?: AbortSignal;
}

const maxRequestBytes = 32 << 20;

/** One session with the daemon. */
export class Gate {
  readonly workspace: string;
  readonly session: string;
  private readonly daemon: Daemon;
  // Calls run side by side, and an answer typed at a terminal must not go to another question.
  private asking: Promise<unknown> = Promise.resolve();

  constructor(private readonly options: GateOptions = {}) {
    this.workspace = resolve(options.workspace ?? ".");
    this.session = options.session || `typescript-${randomUUID()}`;
    const folder = resolve(options.dir || process.env.ELFHOST_DIR || join(homedir(), ".elfhost"));
    this.daemon = new Daemon(folder, options.program ?? "elfhost", Math.ceil((options.patience ?? 10) * 1000));
  }

  /** Decides a call. It never rejects: whatever goes wrong is a denial that names the cause. */
  async check(tool: string, input: object, { cwd, signal }: CheckOptions = {}): Promise<Decision> {
    const { workspace, onAsk, mode = "bypassPermissions", agent = "typescript" } = this.options;
    try {
      const place = { workspace: this.workspace, cwd: resolve(cwd ?? (workspace ? this.workspace : ".")) };
      const request = JSON.stringify({ tool, input, ...place, session: this.session, mode, agent, can_ask: !!onAsk }, listed);
      // Node would drop the daemon's own refusal, which comes before the request is all sent.
      if (Buffer.byteLength(request) > maxRequestBytes) throw new Error("it is larger than 32 MiB");
      const { status, body } = await this.daemon.post("/v1/check", request, signal);
      const { verdict, approved_by: approvedBy, error, ...details } = JSON.parse(body);
      if (verdict === "deny" || (status === 200 && verdict === "pass")) return decision(verdict, { ...details, approvedBy });
      if (status !== 200 || verdict !== "ask") throw new Error(error ?? `the daemon answered ${status} with no verdict`);
      const { rule, reason } = details;
      const message = [`${tool} ${JSON.stringify(input, listed)}`, reason ?? ""].map(spelledOut).join("\n");
      if (await this.ask({ tool, input, rule, reason, message }, signal))
        return decision("pass", { ...details, layer: "permission" });
      return decision("deny", { ...details, layer: "permission", reason: `the user said no: ${reason}`, advice: undefined });
    } catch (error) {
      return decision("deny", {
        reason: `this call could not be checked: ${error instanceof Error ? error.message : error}`,
        hint: "If this persists, ask the user to run `elfhost doctor` in a terminal of their own.",
      });
    }
  }

  private async ask(question: Question, signal?: AbortSignal): Promise<boolean> {
    const answer = this.asking.then(() => !signal?.aborted && this.options.onAsk?.(question));
    this.asking = answer.catch(() => {});
    const said = await answer;
    signal?.throwIfAborted();
    return said === true;
  }

  /** Ends the session: the daemon forgets its answers and labels, and denies what is pending. */
  async close(): Promise<void> {
    // The daemon drops an idle session by itself.
    await this.daemon.send("DELETE", `/v1/sessions/${encodeURIComponent(this.session)}`, "").catch(() => {});
  }
}

function decision(verdict: Decision["verdict"], details: Partial<Decision>): Decision {
  const { layer, rule, reason, hint } = details;
  const opening = `elfhost${layer ? ` ${layer}` : ""}, ${verdict}${rule ? ` (${rule})` : ""}`;
  const message = `${opening}${reason ? `: ${reason.replace(/\.$/, "")}` : ""}. ${hint ?? ""}`.trim();
  return { ...details, verdict, allowed: verdict === "pass", message };
}

/** Keeps the contents of a Set or Map, which a schema may make of an argument and JSON would leave empty. */
function listed(_key: string, value: unknown): unknown {
  if (value instanceof Set) return [...value];
  if (value instanceof Map) return Object.fromEntries(value);
  return typeof value === "bigint" ? String(value) : value;
}

function spelledOut(line: string): string {
  return line.replace(/[\p{C}\p{Zl}\p{Zp}]/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
}
