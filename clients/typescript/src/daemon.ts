// Sends requests to the daemon's Unix socket, starts the daemon when it is absent, and notices when it is frozen.

import { execFile } from "node:child_process";
import { request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

// The program itself gives the daemon a minute to compile its plugins.
const startMs = 70_000;
const maxSocketBytes = process.platform === "linux" ? 107 : 103;
// The latest start in each state folder. It resolves to what the program had to say.
const starts = new Map<string, Promise<string>>();

interface Answer {
  status: number;
  body: string;
}

const codeOf = (error: unknown) => (error as NodeJS.ErrnoException).code;
const isAbsent = (error: unknown) => ["ENOENT", "ENOTDIR", "ECONNREFUSED"].includes(codeOf(error) ?? "");

export class Daemon {
  constructor(
    private readonly folder: string,
    private readonly program: string,
    private readonly patienceMs: number,
  ) {}

  /** Starts the daemon if it is absent. The first time, that also replaces one from before an upgrade. */
  async post(path: string, body: string, signal?: AbortSignal): Promise<Answer> {
    const earlier = starts.get(this.folder);
    let start = earlier ?? this.start();
    for (let isFresh = !earlier; ; isFresh = true) {
      const cause = await start;
      try {
        return await this.send("POST", path, body, signal);
      } catch (error) {
        if (!isAbsent(error)) throw error;
        if (isFresh) throw new Error(cause);
      }
      const latest = starts.get(this.folder);
      start = latest && latest !== start ? latest : this.start();
    }
  }

  /** A request can wait for a person, so only the pings sent meanwhile have a time limit. */
  async send(method: string, path: string, body: string, signal?: AbortSignal): Promise<Answer> {
    const over = new AbortController();
    const abort = () => over.abort(signal?.reason);
    signal?.throwIfAborted();
    signal?.addEventListener("abort", abort);
    this.watch(over).catch(() => {}); // It rejects when the request is over.
    try {
      return await this.exchange(method, path, body, over.signal);
    } catch (error) {
      throw over.signal.aborted ? over.signal.reason : error;
    } finally {
      signal?.removeEventListener("abort", abort);
      over.abort();
    }
  }

  private async watch(over: AbortController): Promise<void> {
    for (;;) {
      await sleep(this.patienceMs / 3, undefined, { signal: over.signal });
      const limit = AbortSignal.timeout(this.patienceMs);
      // Other errors say nothing: a daemon that is stopping has no socket, and still answers what it has taken.
      await this.exchange("GET", "/livez", "", limit).catch(() => {
        if (limit.aborted) over.abort(new Error("the daemon is not answering; `elfhost stop` ends it"));
      });
    }
  }

  private start(): Promise<string> {
    const started = new Promise<string>((resolve) => {
      // Any command that needs the daemon starts it, detached and with an empty environment. This one changes nothing.
      execFile(this.program, ["--dir", this.folder, "allow", "list"], { timeout: startMs }, (error, _, stderr) => {
        if (error?.code === "ENOENT")
          resolve(`no daemon listens in ${this.folder}, and the program ${this.program} was not found`);
        else resolve(stderr.trim().replace(/^elfhost: /, "") || error?.message || "the daemon did not start");
      });
    });
    starts.set(this.folder, started);
    return started;
  }

  private async exchange(method: string, path: string, body: string, signal: AbortSignal): Promise<Answer> {
    const socketPath = join(this.folder, "elfhost.sock");
    if (process.platform === "win32") throw new Error("Node has no Unix sockets on Windows");
    // Node would cut the path short, and connect to whatever has that name.
    if (Buffer.byteLength(socketPath) > maxSocketBytes) {
      throw new Error(`the socket's path, ${socketPath}, is too long; choose a shorter state folder with ELFHOST_DIR`);
    }
    for (;;) {
      try {
        return await new Promise((resolve, reject) => {
          request({ socketPath, method, path, signal, agent: false }, (response) => {
            text(response).then((body) => resolve({ status: response.statusCode ?? 0, body }), reject);
          })
            .on("error", reject)
            .end(body);
        });
      } catch (error) {
        if (codeOf(error) === "ECONNRESET" || codeOf(error) === "EPIPE") throw new Error("the connection to the daemon was lost");
        if (codeOf(error) !== "EAGAIN") throw error;
        await sleep(10, undefined, { signal }); // The daemon's queue is full.
      }
    }
  }
}
