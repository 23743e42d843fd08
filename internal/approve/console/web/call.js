// A request's call and its outcome, as a card and the history show them.

import { el } from "./dom.js";
import { argumentPart, callout, code, effectsPart, facts, part } from "./parts.js";

const headlineLength = 200;

/** @param {Diff} diff */
function diffPart({ title, lines }) {
  /** @type {Record<string, "ins" | "del">} */
  const tags = { insert: "ins", delete: "del" };
  return el("div", "part", el("h3", "argument", title),
    el("pre", "diff", lines.map(({ kind, text }) => el(tags[kind] ?? "span", kind, text))));
}

/** The whole call, warnings first. @param {string} id @param {Card} card */
export function callParts(id, card) {
  const [first, ...rest] = (card.arguments ?? []).map(argumentPart);
  return [
    card.asks?.map((ask) => callout("ask", ask.reason, el("p", "", "Flagged by ", code(ask.rule)))),
    card.replaces?.map((what) => callout("ask", `Replaces ${what}.`)),
    first, card.diffs?.map(diffPart), rest,
    el("div", "columns",
      el("div", "stack", effectsPart(card.effects), card.opinion && part("Guardian", el("p", "", card.opinion))),
      part("Context", facts([
        ["Machine", card.remote && "Another one"],
        ["Workspace", card.workspace],
        ["Folder", card.cwd !== card.workspace && card.cwd],
        ["Session", card.session ?? "None"],
        ["For", card.requester],
        ["Request", id],
      ]))),
  ];
}

/** The tool and what it acts on, saying how much is left out. @param {Card} card */
export function headline({ tool, arguments: input, effects }) {
  const text = input?.[0].text ?? effects?.join(", ") ?? "";
  const more = text.length - headlineLength;
  return [
    el("strong", "", tool), " ", code(text.slice(0, headlineLength)),
    more > 0 && el("span", "muted", " … open for ", more, " more characters"),
  ];
}

/** @param {Result} result */
export function outcome(result) {
  if (result.outcome === "timed_out") return "Denied: nobody answered in time";
  const reason = result.reason ?? result.outcome;
  const lasts = result.behavior === "allowSession" || result.behavior === "always";
  return reason[0].toUpperCase() + reason.slice(1) + (lasts ? ", for the session" : "");
}
