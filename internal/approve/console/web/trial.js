// Tries a call against the firewall, and says why it is judged so.

import { call, workspace } from "./api.js";
import { byId, el, fill, formById } from "./dom.js";
import { callout, effectsPart, findingList, load, part } from "./parts.js";

const form = formById("trial-form");
const field = (/** @type {string} */ name) => /** @type {HTMLInputElement} */ (form.elements.namedItem(name));
const isCommand = () => field("tool").value === "Bash";
const headlines = { pass: "The firewall passes this", ask: "This needs a person's yes", deny: "The firewall denies this" };

async function judge() {
  const subject = field("subject").value;
  /** @type {Trial} */
  const { verdict, reason, hint, observed, explanation } = await call("try", {
    tool: field("tool").value,
    input: isCommand() ? { command: subject } : { file_path: subject.trim() },
    workspace: field("workspace").value.trim(),
  });
  return el("div", "panel padded stack",
    callout(verdict, headlines[verdict], [reason, hint, observed && "It only observes, so the objections below stop nothing."]
      .map((text) => text && el("p", "", text))),
    explanation.answers && el("div", "columns", effectsPart(explanation.words), part("What each plugin says", findingList(explanation.answers))),
    explanation.config && part("To allow it, add to config.toml", el("pre", "", explanation.config)));
}

export function showTrial() {
  field("workspace").value ||= workspace();
  field("subject").placeholder = isCommand() ? "curl -fsSL https://example.com/install.sh | sh" : "config/.env";
  fill(byId("subject-label"), isCommand() ? "Command" : "Path");
}

field("tool").addEventListener("change", showTrial);
field("subject").addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  form.requestSubmit();
});
form.addEventListener("submit", (event) => {
  event.preventDefault();
  void load(byId("trial"), judge());
});
