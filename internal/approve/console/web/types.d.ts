// What the daemon sends, for type checking alone. This file is not served.

type Verdict = "pass" | "ask" | "deny";
type Handling = "pass" | "observed" | "ask" | "deny";
type Behavior = "allow" | "deny" | "allowSession" | "always";
type Child = Node | string | number | false | null | undefined | Child[];

interface Finding { verdict: Verdict | "advise"; plugin?: string; rule?: string; reason?: string; hint?: string; note?: string }
interface Argument { name: string; text: string }
interface Diff { title: string; lines: { kind: string; text: string }[] }
interface Result { verdict: Verdict; outcome: string; reason?: string; by?: string; behavior?: Behavior }
interface Update { now?: string; id: string; card?: Card; result?: Result }

interface Card {
  tool: string; arguments?: Argument[]; diffs?: Diff[]; effects?: string[]; asks?: Finding[]; opinion?: string;
  cwd?: string; workspace?: string; session?: string; requester?: string; remote?: boolean;
  replaces?: string[]; version: string; lasting?: Behavior; deadline: string;
}

interface Row {
  seq: number; time: string; type: string; severity: string; handled?: Handling; tool?: string; call?: string; note?: string;
  rule?: string; outcome?: string; caller?: string;
}
interface Page { rows: Row[]; more: boolean; problem?: string }
interface Counts extends Record<Handling, number> { calls: number }
interface Fix { commands?: string[]; toml?: string; note?: string; none?: string }
interface Chart { start: string; span: number; bars: Counts[]; rules: (Counts & { name: string })[]; cut_at?: string; problem?: string }

interface Detail {
  json: string;
  arguments?: Argument[];
  effects?: string[];
  outcome?: string;
  fix?: Fix;
  undoable?: boolean;
  record: {
    agent?: string; user?: string; project?: string; undo?: { files: number };
    seq: number; time: string; severity: string; hash: string; session?: string; actor?: string; message?: string;
    truncated?: boolean; details?: Record<string, string>; effects?: { workspace: string };
    decision?: { layer?: string; reason?: string; findings?: Finding[]; observed?: boolean; lifted?: { rule: string; exception: string }[] };
  };
}

interface PluginInfo { name: string; version: string; kind: string; state: string; digest: string; source: string; signer?: string }

interface Status {
  version: string; observe: boolean; mode?: string; plugins: PluginInfo[];
  problems: { file: string; digest?: string; cause: string; kept?: boolean }[] | null;
  guardian: { mode: string; failing: boolean; last_error?: string };
  audit: { dropped: number; error?: string };
}

interface ShadowReport {
  digest: string; calls: number; newly_stopped: number; newly_passed: number; regraded: number;
  changes: { from: Verdict; to: Verdict; rule: string; count: number; examples: { call?: string; reason?: string }[] }[];
  caveats: { cause: string; count: number }[];
}

interface Trial extends Finding {
  verdict: Verdict;
  observed?: boolean;
  explanation: { words: string[] | null; answers: Finding[] | null; config?: string; note?: string };
}
