// One request. Its buttons come after the whole call, so whoever reaches them has passed its end.

import { call } from "./api.js";
import { button, el, fill } from "./dom.js";
import { argumentPart, badge, callout, code, effectsPart, facts, part } from "./parts.js";

// How long Allow ignores clicks after it appears or may have moved: longer than a double click.
const holdMilliseconds = 800;
const urgentSeconds = 30;

/** @param {Diff} diff */
function diffPart({ title, lines }) {
  /** @type {Record<string, "ins" | "del">} */
  const tags = { insert: "ins", delete: "del" };
  return el("div", "part", el("h3", "argument", title),
    el("pre", "diff", lines.map(({ kind, text }) => el(tags[kind] ?? "span", kind, text))));
}

/** @param {string} id @param {Card} card */
function body(id, card) {
  const [first, ...rest] = (card.arguments ?? []).map(argumentPart);
  return el("div", "padded stack",
    card.asks?.map((ask) => callout("ask", ask.reason, el("p", "", "Flagged by ", code(ask.rule)))),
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
      ]))));
}

/** Says what Allow for Session would cover, or why it is not offered. @param {Card} card */
function scope({ lasting, tool, asks }) {
  if (lasting === "always") return "Allow for Session also allows this exact call again, until the session ends.";
  if (lasting) return ["Allow for Session also allows ", el("strong", "", `every ${tool} call`), " that is not flagged, until the session ends."];
  return asks ? "A flagged call needs a yes each time." : "The answer holds for this call alone.";
}

/** @param {Result} result */
export function outcome(result) {
  if (result.outcome === "timed_out") return "Denied: nobody answered in time";
  const reason = result.reason ?? result.outcome;
  const lasts = result.behavior === "allowSession" || result.behavior === "always";
  return reason[0].toUpperCase() + reason.slice(1) + (lasts ? ", for the session" : "");
}

export class RequestCard {
  /** @type {Result | undefined} */
  result;
  #holdTimer = 0;
  #sending = false;
  #clock = el("span", { class: "clock", role: "timer" });
  #status = el("p", { class: "outcome", role: "status", tabindex: -1 });
  #message = el("input", { placeholder: "Why not? (optional)", "aria-label": "Message to the agent, sent with Deny", maxlength: 1000 });

  /** @param {string} id @param {Card} card */
  constructor(id, card) {
    this.id = id;
    this.card = card;
    this.allows = [this.#choice("Allow", "allow")];
    if (card.lasting) this.allows.push(this.#choice("Allow for Session", card.lasting));
    this.allows[1]?.setAttribute("aria-describedby", `scope-${id}`);
    this.choices = el("div", "choices", this.#message, this.#choice("Deny", "deny"), this.allows,
      el("p", { class: "muted", id: `scope-${id}` }, scope(card)));
    this.element = el("article", { class: "card panel", "aria-labelledby": `title-${id}` },
      el("header", "", el("h2", { id: `title-${id}` }, card.tool), card.asks && badge("ask", "flagged"), this.#clock),
      body(id, card), el("footer", "", this.choices, this.#status));
    this.tick();
    this.hold();
  }

  /** Makes the buttons that allow ignore clicks for a moment. */
  hold() {
    const mark = (/** @type {boolean} */ held) => this.allows.forEach((each) => each.setAttribute("aria-disabled", String(held)));
    mark(true);
    clearTimeout(this.#holdTimer);
    this.#holdTimer = setTimeout(mark, holdMilliseconds, false);
  }

  tick() {
    if (this.result) return;
    const seconds = Math.max(0, Math.ceil((Date.parse(this.card.deadline) - Date.now()) / 1000));
    fill(this.#clock, `Times out in ${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`);
    this.#clock.classList.toggle("urgent", seconds <= urgentSeconds);
  }

  /** Puts the outcome where the buttons were. The card keeps its size. @param {Result} result */
  settle(result) {
    this.result = result;
    fill(this.#status, outcome(result));
    if (this.choices.contains(document.activeElement)) this.#status.focus({ preventScroll: true });
    this.element.dataset.verdict = result.verdict;
  }

  /** @param {string} label @param {Behavior} behavior */
  #choice(label, behavior) {
    const choice = button(label, behavior === "deny" ? "deny" : "pass", async () => {
      if (this.#sending || choice.getAttribute("aria-disabled") === "true") return;
      this.#sending = true;
      // The outcome comes back on the stream, as it does for anybody else's answer.
      await call(`pending/${this.id}`, { behavior, message: this.#message.value }).catch((error) => {
        if (!this.result) fill(this.#status, `Not answered. ${error.message}`);
      });
      this.#sending = false;
    });
    return choice;
  }
}
