// The audit view's filters: a form that mirrors the address.

import { formById } from "./dom.js";
import { changePlace, readPlace } from "./place.js";

const form = formById("filters");
const fields = /** @type {(HTMLInputElement | HTMLSelectElement)[]} */ ([...form.querySelectorAll("[name]")]);
/** @type {Record<string, string>} */
const defaults = Object.fromEntries(fields.map(({ name, value }) => [name, value]));
const typingPause = 300;

/** Fires "change" once the address has new filters. */
export const filters = new EventTarget();

/** Sets the form from the address. */
export function restoreFilters() {
  clearTimeout(timer);
  typingIn = null;
  for (const field of fields) {
    field.value = readPlace().get(field.name) ?? defaults[field.name];
    field.value ||= defaults[field.name]; // A list has no value if the address names none of its choices.
  }
}

/** Returns the API's parameters. The period begins at a fixed time, so that the chart and each page cover the same one. */
export function filterQuery() {
  const query = new URLSearchParams(fields.map(({ name, value }) => [name, value.trim()]).filter(([, value]) => value));
  const hours = parseInt(query.get("since") ?? "");
  if (hours) query.set("since", new Date(Date.now() - hours * 3_600_000).toISOString());
  else query.delete("since");
  if (query.get("handled") === "advise") { // Advice goes with a call however that was handled.
    query.delete("handled");
    query.set("verdict", "advise");
  }
  return query;
}

let timer = 0;
/** The field of the last change, if that was typed: Back undoes a whole word. @type {EventTarget | null} */
let typingIn = null;

/** @param {EventTarget | null} source @param {boolean} [always] whether to read the log again with the same filters */
function apply(source, always = false) {
  clearTimeout(timer);
  const values = fields.map(({ name, value }) => [name, value === defaults[name] ? "" : value.trim()]);
  const changed = values.some(([name, value]) => value !== (readPlace().get(name) ?? ""));
  if (!changed && !always) return;
  changePlace({ ...Object.fromEntries(values), pages: [], ...(changed && { open: [] }) }, !source || source !== typingIn);
  typingIn = source instanceof HTMLInputElement ? source : null;
  filters.dispatchEvent(new Event("change"));
}

/** Sets a filter to exactly this value. @param {string} name @param {string} value */
export function filterBy(name, value) {
  /** @type {HTMLInputElement} */ (form.elements.namedItem(name)).value = `"${value}"`;
  apply(null);
}

form.addEventListener("input", ({ target }) => {
  clearTimeout(timer);
  timer = setTimeout(() => apply(target), typingPause);
});
form.addEventListener("change", ({ target }) => apply(target));
form.addEventListener("reset", () => setTimeout(() => apply(null, true)));
form.addEventListener("submit", (event) => {
  event.preventDefault();
  apply(document.activeElement, true);
});
