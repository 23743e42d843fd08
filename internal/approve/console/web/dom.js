// Builds elements. Every string becomes text here, with its hidden characters spelled out.

// Runs of what could hide in a line or reorder it, and of blanks wide enough to pass for a line's end.
const hidden = /((?:(?![ \t\n])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]){1,64}| {32,})/u;
// More marks than this in one string are spelled out without colour, to keep the page responsive.
const maxMarks = 2000;

/** @param {string} run */
function spell(run) {
  return Array.from(run, (character) => {
    const hex = (character.codePointAt(0) ?? 0).toString(16);
    const short = { " ": "·", "\r": "\\r" }[character];
    return short ?? (hex.length > 4 ? `\\U${hex.padStart(8, "0")}` : `\\u${hex.padStart(4, "0")}`);
  }).join("");
}

/** @param {string} text @returns {(Node | string)[]} */
function reveal(text) {
  const parts = text.split(hidden).map((part, i) => (i % 2 ? spell(part) : part));
  if (parts.length > 2 * maxMarks) return [parts.join("")];
  return parts.map((part, i) => (i % 2 ? el("mark", { title: "Hidden characters" }, part) : part));
}

/** @param {Element} parent @param {Child} child */
function append(parent, child) {
  if (Array.isArray(child)) child.forEach((each) => append(parent, each));
  else if (child instanceof Node) parent.append(child);
  else if (typeof child === "number") parent.append(child.toLocaleString());
  else if (child) parent.append(...reveal(child));
}

/**
 * Replaces an element's children. What is false, null or undefined is left out.
 * @template {Element} E
 * @param {E} parent @param {Child[]} children
 */
export function fill(parent, ...children) {
  parent.replaceChildren();
  append(parent, children);
  return parent;
}

/**
 * @template {Element} E
 * @param {E} element @param {string | Record<string, string | number>} attributes a string is the class
 */
function dress(element, attributes) {
  for (const [name, value] of Object.entries(typeof attributes === "string" ? { class: attributes } : attributes)) {
    if (value !== "") element.setAttribute(name, String(value));
  }
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {string | Record<string, string | number>} attributes @param {Child[]} children
 */
export function el(tag, attributes, ...children) {
  return fill(dress(document.createElement(tag), attributes), children);
}

/** @param {string} tag @param {Record<string, string | number>} attributes @param {Child[]} children */
export function svg(tag, attributes, ...children) {
  return fill(dress(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes), children);
}

/** @param {string} label @param {string} style @param {(event: MouseEvent) => void} act */
export function button(label, style, act) {
  const element = el("button", { type: "button", class: style }, label);
  element.addEventListener("click", act);
  return element;
}

/** Finds an element of index.html. @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
export function formById(id) {
  return /** @type {HTMLFormElement} */ (byId(id));
}
