// The list of requests. While any is waiting, no card moves by itself: a new one goes last, and a
// settled one keeps its place. Whatever else brings a button under the pointer holds Allow first.

import { outcome, RequestCard } from "./card.js";
import { byId, el, fill } from "./dom.js";
import { dismiss, notify } from "./notify.js";
import { badge, code } from "./parts.js";

const lingerMilliseconds = 2000;
// A click that focuses the window counts only if the pointer was over the page for this long.
const aimMilliseconds = 300;
const maxHistory = 20;

/** @type {Map<string, RequestCard>} */
const cards = new Map();
let lingering = 0;
let pointerSince = Infinity;

const waiting = () => [...cards.values()].filter((card) => !card.result);
const holdAll = () => waiting().forEach((card) => card.hold());

function showCounts() {
  const count = waiting().length;
  fill(byId("waiting"), count).hidden = count === 0;
  document.title = count ? `(${count}) Waiting · elfhost` : "elfhost";
  byId("idle").hidden = cards.size > 0;
  byId("tidy").classList.toggle("unused", count === 0 || count === cards.size);
}

/** @param {Card} card @param {Result} result */
function remember(card, result) {
  const list = byId("settled");
  list.prepend(el("li", "row", badge(result.verdict),
    el("span", "brief", el("strong", "", card.tool), " ", code(card.arguments?.[0].text.slice(0, 200))),
    el("span", "brief muted", outcome(result))));
  list.children[maxHistory]?.remove();
  byId("history").hidden = false;
}

/** Moves the settled cards to the history. */
function tidy() {
  clearTimeout(lingering);
  for (const { id, card, result, element } of cards.values()) {
    if (!result) continue;
    cards.delete(id);
    element.remove();
    remember(card, result);
  }
  holdAll();
  showCounts();
}

/** @param {Update} change */
export function update({ id, card, result }) {
  if (card) {
    if (waiting().length === 0 || document.hidden) tidy();
    const added = new RequestCard(id, card);
    cards.set(id, added);
    byId("cards").append(added.element);
    fill(byId("announcer"), `${card.tool} request ${id} is waiting.`);
    notify(id, card);
  } else if (result) {
    cards.get(id)?.settle(result);
    dismiss(id);
    if (waiting().length === 0) lingering = setTimeout(tidy, lingerMilliseconds);
  }
  showCounts();
}

/** Drops the cards, which can no longer be answered. A new connection reports all that is pending. */
export function disconnected() {
  tidy();
  for (const id of cards.keys()) dismiss(id);
  cards.clear();
  fill(byId("cards"));
  showCounts();
}

export const showRequests = tidy;

byId("tidy").addEventListener("click", tidy);
document.documentElement.addEventListener("pointerenter", () => (pointerSince = performance.now()));
document.documentElement.addEventListener("pointerleave", () => (pointerSince = Infinity));
addEventListener("focus", () => performance.now() - pointerSince < aimMilliseconds && holdAll());
addEventListener("resize", holdAll);
document.addEventListener("visibilitychange", holdAll);
setInterval(() => cards.forEach((card) => card.tick()), 1000);
