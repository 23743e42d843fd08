// The requests that were settled while the page was open. A row opens to the whole call.

import { callParts, headline, outcome } from "./call.js";
import { byId, el, fill } from "./dom.js";
import { badge } from "./parts.js";

const maxRows = 20;

/** @param {string} id @param {Card} card @param {Result} result @param {number} settledAt */
export function remember(id, card, result, settledAt) {
  const time = new Date(settledAt);
  const inside = el("div", "padded stack");
  const row = el("details", "",
    el("summary", "row",
      el("time", { class: "muted", datetime: time.toISOString() }, time.toLocaleTimeString([], { hourCycle: "h23" })),
      badge(result.verdict, result.outcome === "lost" ? "lost" : result.verdict),
      el("span", "", headline(card)), el("span", "muted", outcome(result))),
    inside);
  row.addEventListener("toggle", () => fill(inside, row.open && callParts(id, card)));
  const list = byId("settled");
  list.prepend(el("li", "", row));
  list.children[maxRows]?.remove();
  byId("history").hidden = false;
}
