// The calls that match: over time, as stacked bars and as a table, and by rule.

import { call } from "./api.js";
import { button, el, svg } from "./dom.js";
import { filterBy } from "./filters.js";
import { clickEnded, moment } from "./parts.js";

/** From the bottom up, so that denials share a baseline. @type {Handling[]} */
const verdicts = ["deny", "ask", "observed", "pass"];
const shownRules = 5;

/** @typedef {{start: number, counts: Counts}} Bar */

/** @param {Bar} bar */
const total = ({ counts }) => counts.calls;

/** Rounds up to a round number whose half is whole. @param {number} count */
function ceiling(count) {
  const unit = count <= 10 ? 2 : 10 ** Math.floor(Math.log10(count));
  return Math.max(1, Math.ceil(count / unit)) * unit;
}

/** @param {Bar} bar @param {number} index @param {number} top */
function column(bar, index, top) {
  const title = `${moment(bar.start)}: ${verdicts.map((verdict) => `${bar.counts[verdict]} ${verdict}`).join(", ")}`;
  let y = 100;
  return svg("g", {}, svg("title", {}, title),
    svg("rect", { class: "slot", x: index, width: 1, y: 0, height: 100 }),
    verdicts.filter((verdict) => bar.counts[verdict] > 0).map((verdict) => {
      const height = Math.max(1.5, (100 * bar.counts[verdict]) / top); // One denial among thousands still shows.
      y -= height;
      return svg("rect", { class: verdict, x: index + 0.14, width: 0.72, y, height });
    }));
}

/** @param {string} heading @param {[Child, Counts][]} rows */
function table(heading, rows) {
  return el("table", "",
    el("thead", "", el("tr", "", [heading, ...verdicts].map((name) => el("th", { scope: "col" }, name)))),
    el("tbody", "", rows.map(([name, counts]) =>
      el("tr", "", el("th", { scope: "row" }, name), verdicts.map((verdict) => el("td", counts[verdict] ? "" : "muted", counts[verdict]))))));
}

/** @param {Chart["rules"]} rules with the one that stopped the most calls first */
function ruleCounts(rules) {
  const some = (/** @type {Chart["rules"]} */ part) =>
    table("Rule", part.map((rule) => [button(rule.name, "link", () => filterBy("rule", rule.name)), rule]));
  return el("div", "panel padded chart rules", el("h2", "", "Calls by rule"), some(rules.slice(0, shownRules)),
    rules.length > shownRules && el("details", "more", el("summary", "", rules.length - shownRules, " more"), some(rules.slice(shownRules))));
}

/** @param {URLSearchParams} selection */
export async function chart(selection) {
  /** @type {Chart} */
  const answer = await call(`chart?${selection}&east=${-60 * new Date().getTimezoneOffset()}`);
  await clickEnded();
  return [overTime(answer), answer.rules.length > 0 && ruleCounts(answer.rules)];
}

/** @param {Chart} answer */
function overTime(answer) {
  const barCount = answer.bars.length;
  const since = Date.parse(answer.start);
  const until = since + barCount * answer.span;
  const bars = answer.bars.map((counts, i) => ({ start: since + i * answer.span, counts }));
  const sum = (/** @type {Handling} */ verdict) => bars.reduce((count, bar) => count + bar.counts[verdict], 0);
  const top = ceiling(Math.max(...bars.map(total)));
  const summary = `Calls: ${verdicts.map((verdict) => `${sum(verdict)} ${verdict}`).join(", ")}`;
  return el("figure", "panel padded chart",
    el("figcaption", "", el("h2", "", "Verdicts over time"),
      verdicts.toReversed().map((verdict) => el("span", `key ${verdict}`, el("strong", "", sum(verdict)), " ", verdict))),
    el("div", "plot",
      el("div", { class: "scale muted", "aria-hidden": "true" }, [top, top / 2, 0].map((count) => el("span", "", count))),
      svg("svg", { viewBox: `0 0 ${barCount} 100`, preserveAspectRatio: "none", role: "img", "aria-label": summary },
        svg("path", { d: `M0 0H${barCount}M0 50H${barCount}M0 100H${barCount}` }),
        bars.map((bar, i) => column(bar, i, top))),
      el("div", { class: "axis muted", "aria-hidden": "true" }, [since, (since + until) / 2, until].map((time) => el("span", "", moment(time))))),
    answer.cut_at && el("p", "muted", `The log is large, so calls before ${moment(answer.cut_at)} are not counted.`),
    answer.problem && el("p", "muted", `Some calls are not counted: ${answer.problem}`),
    bars.some(total) && el("details", "more", el("summary", "", "As a table"),
      table("From", bars.filter(total).map(({ start, counts }) => [moment(start), counts]))));
}
