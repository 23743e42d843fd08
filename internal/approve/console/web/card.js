// One request. Its buttons work once its start has been on screen, and they come after the whole
// call, so whoever reaches them has passed its end.

import { NoReply } from "./api.js";
import { callParts, outcome } from "./call.js";
import { button, el, fill } from "./dom.js";
import { daemonNow, sendAnswer } from "./feed.js";
import { badge } from "./parts.js";

// How long the buttons ignore clicks after they appear or may have moved: longer than a double click.
const holdMilliseconds = 800;
// How long a card's start must be on screen to count as seen.
const glanceMilliseconds = 300;
const urgentSeconds = 30;
// How long a settled card keeps its place: briefly if it was answered here, and otherwise until
// whoever was about to answer it has had time to notice.
const answeredSeconds = 2;
const vanishedSeconds = 15;

/** Says what Allow for Session would cover, or why it is not offered. @param {Card} card */
function scope({ lasting, tool, asks }) {
  if (lasting === "always") return "Allow for Session also allows this exact call, waiting or later, until the session ends.";
  if (lasting) return ["Allow for Session also allows ", el("strong", "", `every ${tool} call`), " that is not flagged, waiting or later, until the session ends."];
  return asks ? "A flagged call needs a yes each time." : "The answer holds for this call alone.";
}

export class RequestCard {
  /** @type {Result | undefined} */
  result;
  settledAt = 0;
  /** Whether the result came of an answer on this card. */
  answered = false;
  #secondsSettled = 0;

  #holdTimer = 0;
  #glanceTimer = 0;
  #startInView = true;
  #seen = false;
  /** Whether the card has changed since it was seen. */
  #changed = false;
  #sending = "";
  #failure = "";

  #start = el("span", "start");
  #startObserver = new IntersectionObserver((entries) => {
    this.#startInView = entries[entries.length - 1].intersectionRatio > 0.95;
    this.#awaitGlance();
  }, { threshold: 0.95 });
  #clock = el("span", { class: "clock", role: "timer" });
  #body = el("div", "padded stack");
  #notice = el("span", { role: "status" });
  #review = button("Show it", "quiet", () => this.#showStart());
  #status = el("p", { class: "outcome", role: "status", tabindex: -1 });
  #message = el("input", { placeholder: "Why not? Enter denies", "aria-label": "Message to the agent, sent with Deny", maxlength: 1000 });

  /** @param {string} id @param {Card} card @param {(update: Update) => void} report takes the daemon's reply to an answer */
  constructor(id, card, report) {
    this.id = id;
    this.card = card;
    this.report = report;
    this.deny = this.#choice("Deny", "deny");
    this.allows = [this.#choice("Allow", "allow")];
    if (card.lasting) this.allows.push(this.#choice("Allow for Session", card.lasting));
    this.allows[1]?.setAttribute("aria-describedby", `scope-${id}`);
    this.choices = el("div", "choices", this.#message, this.deny, this.allows,
      el("div", "below", el("p", { class: "muted", id: `scope-${id}` }, scope(card)), el("p", "notice", this.#notice, this.#review)));
    this.element = el("article", { class: "card panel", "aria-labelledby": `title-${id}` }, this.#start,
      el("header", "", el("h2", { id: `title-${id}`, tabindex: -1 }, card.tool), card.asks && badge("ask", "flagged"), this.#clock),
      fill(this.#body, callParts(id, card)), el("footer", "", this.choices, this.#status));
    this.#message.addEventListener("keydown", ({ key, repeat, isComposing }) => {
      if (key === "Enter" && !repeat && !isComposing && this.#seen) void this.#answer("Deny", "deny");
    });
    this.#startObserver.observe(this.#start);
    this.tick();
    this.hold();
  }

  /** Makes the buttons ignore clicks for a moment. */
  hold() {
    clearTimeout(this.#holdTimer);
    this.#holdTimer = setTimeout(() => {
      this.#holdTimer = 0;
      this.#render();
    }, holdMilliseconds);
    this.#awaitGlance();
  }

  /** Lets a second pass. */
  tick() {
    if (!this.result) {
      const seconds = Math.max(0, Math.ceil((Date.parse(this.card.deadline) - daemonNow()) / 1000));
      fill(this.#clock, `Times out in ${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`);
      this.#clock.classList.toggle("urgent", seconds <= urgentSeconds);
    } else if (this.answered || (!document.hidden && this.element.checkVisibility() && !this.element.matches(":hover"))) {
      this.#secondsSettled++;
    }
  }

  /** Whether the card is settled and has shown its outcome for long enough. */
  get expired() {
    return Boolean(this.result) && (!this.#seen || this.#secondsSettled >= (this.answered ? answeredSeconds : vanishedSeconds));
  }

  /** Shows the request as it is now, after its file changed or the connection came back. @param {Card} card */
  revise(card) {
    if (this.result && this.result.outcome !== "lost") return;
    if (this.result) this.hold();
    this.result = undefined;
    delete this.element.dataset.verdict;
    fill(this.#status);
    if (card.version !== this.card.version) {
      this.card = card;
      this.#changed = this.#seen;
      fill(this.#body, callParts(this.id, card));
    }
    this.#render();
  }

  /** Puts the outcome where the buttons were. The card keeps its size. @param {Result} result */
  settle(result) {
    if (this.result && this.result.outcome !== "lost") return;
    this.result = result;
    this.answered = this.#sending !== "" && result.by === "console";
    this.settledAt = Date.now();
    this.#secondsSettled = 0;
    fill(this.#status, outcome(result));
    if (this.choices.contains(document.activeElement)) this.#status.focus({ preventScroll: true });
    this.element.dataset.verdict = result.verdict;
  }

  remove() {
    this.#startObserver.disconnect();
    this.element.remove();
  }

  #awaitGlance() {
    clearTimeout(this.#glanceTimer);
    this.#glanceTimer = setTimeout(() => {
      this.#seen ||= this.#startInView && !document.hidden && !this.result;
      this.#render();
    }, glanceMilliseconds);
    this.#render();
  }

  #showStart() {
    this.#changed = false;
    this.#start.scrollIntoView({ block: "nearest" });
    this.element.querySelector("h2")?.focus({ preventScroll: true });
    this.hold();
  }

  #render() {
    if (this.result) return;
    const off = this.#holdTimer !== 0 || !this.#seen || this.#sending !== "";
    this.deny.ariaDisabled = String(off);
    for (const allow of this.allows) allow.ariaDisabled = String(off || this.#changed);
    const unread = this.#changed ? "The file has changed since you looked."
      : !this.#seen && !this.#startInView ? "You have not seen its start." : "";
    const notice = this.#sending || unread || this.#failure;
    if (notice !== this.#notice.textContent) fill(this.#notice, notice);
    this.#review.hidden = unread === "";
  }

  /** @param {string} label @param {Behavior} behavior */
  #choice(label, behavior) {
    let pressedWhileOff = false;
    const choice = button(label, behavior === "deny" ? "deny" : "pass", ({ detail: clicks }) => {
      // The second click of a double click was aimed at whatever the first one hit.
      const stray = clicks > 1 || (clicks === 1 && pressedWhileOff);
      if (!stray && choice.ariaDisabled !== "true") void this.#answer(label, behavior);
    });
    choice.addEventListener("pointerdown", () => (pressedWhileOff = choice.ariaDisabled === "true"));
    return choice;
  }

  /** @param {string} label @param {Behavior} behavior */
  async #answer(label, behavior) {
    if (this.#sending || this.result) return;
    this.#sending = `Sending ${label}…`;
    this.#failure = "";
    this.#render();
    try {
      const reply = await sendAnswer(this.id, { behavior, message: this.#message.value, version: this.card.version });
      if (!this.result) this.report(reply); // The feed may have been faster.
    } catch (error) {
      this.#failure = error instanceof NoReply
        ? "Not confirmed: the daemon did not reply. An Allow that has not reached it no longer counts."
        : `Not answered: ${/** @type {Error} */ (error).message}`;
    }
    this.#sending = "";
    this.#render();
  }
}
