// Pieces that several views share.

import { button, el, fill } from "./dom.js";

/** @param {string} tone pass, advise, observed, ask, deny, accent or plain @param {Child} text */
export const badge = (tone, text = tone) => el("span", `badge ${tone}`, text);

/** @param {Child} text */
export const code = (text) => el("code", "", text);

/** @param {string} tone @param {Child} title @param {Child[]} body */
export const callout = (tone, title, ...body) => el("div", `callout ${tone}`, el("strong", "", title), body);

/** @param {string} title @param {Child[]} body */
export const part = (title, ...body) => el("div", "part", el("h3", "label", title), body);

/** @param {string} title @param {Child[]} text */
export const empty = (title, ...text) => el("div", "empty panel", el("h2", "", title), el("p", "", text));

/** Lists names and values, leaving out those with no value. @param {[string, Child][]} pairs */
export function facts(pairs) {
  return el("dl", "facts", pairs.map(([name, value]) => Boolean(value) && [el("dt", "", name), el("dd", "", value)]));
}

/** Shows text to be pasted elsewhere. @param {string} text */
export function copyable(text) {
  const copy = button("Copy", "quiet", () => navigator.clipboard.writeText(text).then(() => fill(copy, "Copied"), () => fill(copy, "Failed")));
  return el("div", "copyable", el("pre", "", text), copy);
}

/** @param {Argument} argument */
export function argumentPart({ name, text }) {
  const lines = text.trimEnd().split("\n").length;
  return el("div", "part", el("h3", "argument", name, lines > 1 && [" · ", lines, " lines"]), el("pre", "", text));
}

/** @param {string[] | null | undefined} effects */
export function effectsPart(effects) {
  if (!effects?.length) return part("What it does", el("p", "muted", "No file, command or host that elfhost can see."));
  return part("What it does", el("ul", "effects", effects.map((effect) => el("li", "", effect))));
}

/** @param {Finding[]} findings */
export function findingList(findings) {
  return el("ul", "findings", findings.map((finding) =>
    el("li", "", finding.verdict === "advise" ? badge("accent", "advise") : badge(finding.verdict), el("div", "",
      el("p", "", finding.reason ?? "No objection", finding.note && ` ${finding.note}`),
      el("p", "muted", finding.plugin, finding.rule && [" · ", code(finding.rule)])))));
}

/** @param {string | number} time */
export function moment(time) {
  return new Date(time).toLocaleString([], { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", hourCycle: "h23" })
    .replace(/\s/g, " ");
}

let press = Promise.resolve();
const longestPress = 1000;

/** Waits while a button of the pointer is down. A click is lost if its target is replaced or moved meanwhile. */
export const clickEnded = () => press;

addEventListener("pointerdown", ({ target }) => {
  if (target instanceof HTMLSelectElement) return; // Its list takes the release.
  press = new Promise((resolve) => {
    addEventListener("click", () => setTimeout(resolve), { once: true, capture: true });
    setTimeout(resolve, longestPress);
  });
});

/** @type {WeakMap<Element, Promise<Child>>} */
const latest = new WeakMap();

/**
 * Fills an element with what a request brings, or with its error. A later request wins over a slower one.
 * @param {HTMLElement} place @param {Promise<Child>} coming
 */
export async function load(place, coming) {
  latest.set(place, coming);
  place.setAttribute("aria-busy", "true");
  const content = await coming.catch((error) => callout("deny", "That did not work", el("p", { role: "alert" }, error.message)));
  if (latest.get(place) === coming) fill(place, content).removeAttribute("aria-busy");
}
