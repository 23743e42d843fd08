// The audit log: filters, and rows that open to show their record.

import { call } from "./api.js";
import { chart } from "./chart.js";
import { button, byId, el, formById } from "./dom.js";
import { argumentPart, badge, callout, code, effectsPart, empty, facts, findingList, load, moment, part } from "./parts.js";

const form = formById("filters");

/** @param {number} seq */
async function detail(seq) {
  /** @type {Detail} */
  const { record, json, arguments: input, effects } = await call(`record?seq=${seq}`);
  const { decision } = record;
  return [
    record.truncated && callout("ask", "This event was too long to record whole."),
    input?.map(argumentPart),
    record.effects && effectsPart(effects),
    decision?.findings && part(decision.observed ? "Objections, observed only" : "Objections", findingList(decision.findings)),
    part(`Record ${seq}`, facts([
      ["Time", record.time], ["Severity", record.severity], ["Message", record.message],
      ["Settled by", decision?.layer], ["Reason", decision?.reason], ["Actor", record.actor],
      ["Workspace", record.effects?.workspace], ["Session", record.session],
      ...Object.entries(record.details ?? {}), ["Hash", code(record.hash)],
    ])),
    el("details", "more", el("summary", "", "As JSON"), el("pre", "", json)),
  ];
}

/** @param {Row} record */
function row(record) {
  const tone = { warn: "ask", critical: "deny" }[record.severity] ?? "plain";
  const inside = el("div", "padded stack");
  const element = el("details", "record",
    el("summary", "row",
      el("time", { class: "muted", datetime: record.time }, moment(record.time)),
      record.verdict ? badge(record.verdict) : badge(tone, record.severity),
      el("span", "what",
        record.verdict && el("span", "brief", el("strong", "", record.tool), " ", code(record.call)),
        el("span", record.verdict ? "brief muted" : "brief event", record.note)),
      el("span", "brief muted type", record.type)),
    inside);
  element.addEventListener("toggle", () => element.open && load(inside, detail(record.seq)));
  return element;
}

/**
 * @param {URLSearchParams} filters
 * @param {number[]} trail the last record of each page before this one
 */
async function page(filters, trail) {
  const query = new URLSearchParams(filters);
  if (trail.length) query.set("before", String(trail.at(-1)));
  /** @type {Page} */
  const { rows, more, problem } = await call(`audit?${query}`);
  const turn = (/** @type {number[]} */ to) => async () => {
    await load(byId("records"), page(filters, to));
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

export function showAudit() {
  const filters = new URLSearchParams();
  for (const [name, value] of new FormData(form)) {
    if (String(value).trim()) filters.set(name, String(value).trim());
  }
  void load(byId("chart"), chart(filters));
  void load(byId("records"), page(filters, []));
}

form.addEventListener("change", showAudit);
form.addEventListener("reset", () => setTimeout(showAudit));
form.addEventListener("submit", (event) => {
  event.preventDefault();
  showAudit();
});
