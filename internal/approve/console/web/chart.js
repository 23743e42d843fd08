// Verdicts over time, as stacked bars and as a table.

import { call } from "./api.js";
import { el, svg } from "./dom.js";
import { moment } from "./parts.js";

/** From the bottom up, so that denials share a baseline. @type {Verdict[]} */
const verdicts = ["deny", "ask", "pass"];
/** The number of bars that cuts each period into round spans. @type {Record<string, number>} */
const barCounts = { "1h": 30, "24h": 24, "168h": 28, "720h": 30, "2160h": 90 };
const longestPeriod = "2160h";

/** @typedef {{start: number, counts: Record<Verdict, number>}} Bar */

/** @param {Bar} bar */
const total = ({ counts }) => counts.pass + counts.ask + counts.deny;

/** Returns the end of the span of this length that holds the present, on a round local time. @param {number} span */
function spanEnd(span) {
  const offset = new Date().getTimezoneOffset() * 60_000;
  return (Math.floor((Date.now() - offset) / span) + 1) * span + offset;
}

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

/** @param {Bar[]} bars */
function table(bars) {
  return el("table", "",
    el("thead", "", el("tr", "", ["From", ...verdicts].map((name) => el("th", { scope: "col" }, name)))),
    el("tbody", "", bars.filter(total).map(({ start, counts }) =>
      el("tr", "", el("th", { scope: "row" }, moment(start)), verdicts.map((verdict) => el("td", "", counts[verdict]))))));
}

/** @param {URLSearchParams} filters */
export async function chart(filters) {
  const period = filters.get("since") ?? longestPeriod;
  const barCount = barCounts[period];
  const span = (parseInt(period) * 3_600_000) / barCount;
  const until = spanEnd(span);
  const since = until - span * barCount;
  const query = new URLSearchParams(filters);
  query.set("since", new Date(since).toISOString());
  query.set("until", new Date(until).toISOString());
  query.set("bars", String(barCount));
  /** @type {Chart} */
  const answer = await call(`chart?${query}`);

  const bars = answer.bars.map((counts, i) => ({ start: since + i * span, counts }));
  const sum = (/** @type {Verdict} */ verdict) => bars.reduce((count, bar) => count + bar.counts[verdict], 0);
  const top = ceiling(Math.max(...bars.map(total)));
  const summary = `Calls since ${moment(since)}: ${verdicts.map((verdict) => `${sum(verdict)} ${verdict}`).join(", ")}`;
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
    bars.some(total) && el("details", "more", el("summary", "", "As a table"), table(bars)));
}
