// The list of requests. No card takes the place of one that somebody may be about to answer: a new
// one goes last, and settled ones leave from the end, when none is waiting. Whatever else brings a
// button under the pointer holds it first.

import { headline } from "./call.js";
import { RequestCard } from "./card.js";
import { byId, fill } from "./dom.js";
import { remember } from "./history.js";
import { dismiss, notify } from "./notify.js";

// A click that focuses the window counts only if the pointer was over the page for this long.
const aimMilliseconds = 300;
// A card shows once this much of it does.
const titlePixels = 48;

/** @type {Result} */
const lost = { verdict: "ask", outcome: "lost", reason: "The connection was lost, so the outcome is not known here" };

/** @type {Map<string, RequestCard>} */
const cards = new Map();
let pointerSince = Infinity;

const waiting = () => [...cards.values()].filter((card) => !card.result);
const holdAll = () => waiting().forEach((card) => card.hold());

/** A card that changes its height moves those after it. */
const resizes = new ResizeObserver((entries) => {
  const follows = (/** @type {Element} */ element) =>
    entries.some(({ target }) => target.compareDocumentPosition(element) === Node.DOCUMENT_POSITION_FOLLOWING);
  for (const card of waiting()) if (follows(card.element)) card.hold();
});

function showCounts() {
  const count = waiting().length;
  fill(byId("waiting"), count).hidden = count === 0;
  if (!byId("app").hidden) document.title = count ? `(${count}) Waiting · elfhost` : "elfhost";
  byId("idle").hidden = cards.size > 0;
  byId("tidy").classList.toggle("unused", count === cards.size);
  showNext();
}

/** Points out requests that wait below the window's edge. */
function showNext() {
  const [first] = waiting();
  byId("next").hidden = !first || first.element.getBoundingClientRect().top < innerHeight - titlePixels;
}

/** Moves settled cards to the history. @param {RequestCard[]} leaving */
function retire(leaving) {
  if (leaving.length === 0) return;
  const wasFirst = leaving[0].element === byId("cards").firstElementChild;
  for (const each of leaving.toSorted((a, b) => a.settledAt - b.settledAt)) {
    cards.delete(each.id);
    resizes.unobserve(each.element);
    each.remove();
    if (each.result) remember(each.id, each.card, each.result, each.settledAt);
  }
  // The window would otherwise stay where a long card ended, and show the next one's end.
  if (wasFirst && byId("cards").checkVisibility()) scrollTo(0, 0);
  holdAll();
  showCounts();
}

/** Retires the last cards, as far back as they may go. @param {(card: RequestCard) => boolean} mayGo */
function retireLast(mayGo) {
  const all = [...cards.values()];
  if (waiting().length === 0) retire(all.slice(all.findLastIndex((card) => !mayGo(card)) + 1));
}

const clearSettled = () => retire([...cards.values()].filter((card) => card.result));

/** Puts a line beside the heading. @param {Child[]} text */
export const tell = (...text) => fill(byId("receipt"), text);

/** @param {string} id @param {Card} card */
function add(id, card) {
  retireLast((each) => each.answered || each.expired);
  const added = new RequestCard(id, card, update);
  cards.set(id, added);
  byId("cards").append(added.element);
  resizes.observe(added.element);
  fill(byId("announcer"), `${card.tool} request ${id} is waiting.`);
  notify(id, card);
}

/** @param {Update} change */
export function update({ id, card, result }) {
  const known = cards.get(id);
  if (result) {
    known?.settle(result);
    if (known?.answered) tell(result.verdict === "pass" ? "Allowed: " : "Denied: ", headline(known.card));
    dismiss(id);
  } else if (card && known) known.revise(card);
  else if (card) add(id, card);
  showCounts();
}

/** Leaves the cards in their places, where a new connection revives those that still wait. */
export function disconnected() {
  for (const { id } of waiting()) update({ id, result: lost });
}

export const showRequests = holdAll;

history.scrollRestoration = "manual";
byId("tidy").addEventListener("click", clearSettled);
byId("next").addEventListener("click", clearSettled);
document.documentElement.addEventListener("pointerenter", () => (pointerSince = performance.now()));
document.documentElement.addEventListener("pointerleave", () => (pointerSince = Infinity));
addEventListener("focus", () => performance.now() - pointerSince < aimMilliseconds && holdAll());
addEventListener("resize", holdAll);
addEventListener("scroll", showNext);
document.addEventListener("visibilitychange", holdAll);
setInterval(() => {
  cards.forEach((card) => card.tick());
  retireLast((card) => card.expired);
  showNext();
}, 1000);
