// The audit view's place, which is kept in the address: its filters, its page and its open records.

import { byId } from "./dom.js";

export const readPlace = () => new URLSearchParams(location.hash.split("?")[1]);

/** Reads a list of record numbers. @param {string} name */
export const numbersAt = (name) => (readPlace().get(name) ?? "").split(",").map(Number).filter((seq) => Number.isSafeInteger(seq) && seq > 0);

/**
 * Changes the place. An empty value is taken out.
 * @param {Record<string, string | number[]>} changes @param {boolean} [step] whether Back undoes the change
 */
export function changePlace(changes, step = true) {
  if (!location.hash.startsWith("#audit")) return;
  const place = readPlace();
  for (const [name, value] of Object.entries(changes)) {
    if (value.length) place.set(name, String(value));
    else place.delete(name);
  }
  const address = place.size ? `#audit?${place}` : "#audit";
  if (address !== location.hash) history[step ? "pushState" : "replaceState"](null, "", address);
  byId("audit-link").setAttribute("href", address);
}
