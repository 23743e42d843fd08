// Tries a call against the firewall, and says why it is judged so.

import { call, workspace } from "./api.js";
import { byId, el, fill, formById } from "./dom.js";
import { callout, copyable, effectsPart, findingList, load, part } from "./parts.js";

const form = formById("trial-form");
const field = (/** @type {string} */ name) => /** @type {HTMLInputElement} */ (form.elements.namedItem(name));
const isCommand = () => field("tool").value === "Bash";
const headlines = {
  pass: "The firewall passes this", advise: "The firewall passes this, with advice", observed: "The firewall objects, but only observes",
  ask: "This needs a person's yes", deny: "The firewall denies this",
};

async function judge() {
  const subject = field("subject").value;
  /** @type {Trial} */
  const { verdict, reason, hint, observed, explanation } = await call("try", {
    tool: field("tool").value,
    input: isCommand() ? { command: subject } : { file_path: subject.trim() },
    workspace: field("workspace").value.trim(),
  });
  const tone = observed ? "observed" : verdict;
  return el("div", "panel padded stack",
    callout(tone, headlines[tone], [reason, hint, observed && "The objections below stop nothing."]
      .map((text) => text && el("p", "", text))),
    explanation.answers && el("div", "columns", effectsPart(explanation.words), part("What each plugin says", findingList(explanation.answers))),
    explanation.config && part("To allow it, add to config.toml", copyable(explanation.config)),
    explanation.note && el("p", "muted", explanation.config ? "" : "No exception can allow it: ", explanation.note));
}

/** Drops the verdict, even one still on its way: it holds only for the call and the rules that were judged. */
const forget = () => void load(byId("trial"), Promise.resolve(null));

export function showTrial() {
  forget();
  field("workspace").value ||= workspace();
  field("subject").placeholder = isCommand() ? "curl -fsSL https://example.com/install.sh | sh" : "config/.env";
  fill(byId("subject-label"), isCommand() ? "Command" : "Path");
}

form.addEventListener("input", forget);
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
