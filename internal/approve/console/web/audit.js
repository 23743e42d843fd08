// The audit log: pages of rows that open to show their record.

import { call } from "./api.js";
import { chart } from "./chart.js";
import { button, byId, el } from "./dom.js";
import { filterQuery, filters, restoreFilters } from "./filters.js";
import { badge, callout, clickEnded, code, empty, load, moment } from "./parts.js";
import { changePlace, numbersAt } from "./place.js";
import { recordDetail } from "./record.js";

/** @param {Row} record */
function row(record) {
  const tone = { warn: "ask", critical: "deny" }[record.severity] ?? "plain";
  const inside = el("div", "padded stack");
  const summary = el("summary", "row",
    el("time", { class: "muted", datetime: record.time }, moment(record.time)),
    record.handled ? badge(record.handled) : badge(tone, record.severity),
    el("span", "what",
      record.handled && el("span", "brief", el("strong", "", record.tool), " ", code(record.call)),
      el("span", record.handled ? "brief muted" : "brief event",
        record.outcome && el("strong", "", record.outcome, record.note && " · "), record.note)),
    el("span", "muted type", el("span", "brief", record.rule ?? record.type), el("span", "brief", record.caller)));
  const element = el("details", { class: "record", "data-seq": record.seq }, summary, inside);
  element.open = numbersAt("open").includes(record.seq);
  element.addEventListener("toggle", () => element.open && load(inside, recordDetail(record.seq)));
  // The toggle event comes later, when new filters may already have replaced this row.
  summary.addEventListener("click", () => {
    const others = numbersAt("open").filter((seq) => seq !== record.seq);
    changePlace({ open: element.open ? others : [...others, record.seq] }, false);
  });
  return element;
}

/**
 * @param {URLSearchParams} selection
 * @param {number} [wanted] a record to turn to, if newer ones have pushed it off the first page
 * @returns {Promise<Child>}
 */
async function page(selection, wanted) {
  const trail = numbersAt("pages"); // the last record of each page before this one
  const query = new URLSearchParams(selection);
  if (trail.length) query.set("before", String(trail.at(-1)));
  /** @type {Page} */
  const { rows, more, problem } = await call(`audit?${query}`);
  if (wanted && more && !trail.length && wanted < rows[rows.length - 1].seq) {
    changePlace({ pages: [wanted + 1] }, false);
    return page(selection);
  }
  await clickEnded();
  const turn = (/** @type {number[]} */ to) => async () => {
    changePlace({ pages: to, open: [] });
    await load(byId("records"), page(selection));
    byId("records").querySelector("summary")?.focus();
  };
  return [
    problem && callout("deny", "Some records cannot be read", el("p", "", problem)),
    rows.length ? el("div", "panel rows", rows.map(row)) : empty("No records match", "Try a longer period, or fewer filters."),
    el("div", "pager",
      trail.length > 0 && button("Newer", "", turn(trail.slice(0, -1))),
      (more || trail.length > 0) && el("span", "muted", "Page ", trail.length + 1),
      more && button("Older", "", turn([...trail, rows[rows.length - 1].seq]))),
  ];
}

/** @param {number} [wanted] */
function read(wanted) {
  const selection = filterQuery();
  return Promise.all([load(byId("chart"), chart(selection)), load(byId("records"), page(selection, wanted))]);
}

/** Shows the place that the address names. */
export async function showAudit() {
  restoreFilters();
  changePlace({}, false);
  await read(Math.max(0, ...numbersAt("open")));
  byId("records").querySelector("[open]")?.scrollIntoView();
}

filters.addEventListener("change", () => read());
