// An open record: the call, what became of it, and the commands that allow or undo it.

import { call } from "./api.js";
import { el } from "./dom.js";
import { argumentPart, callout, code, copyable, effectsPart, facts, findingList, part } from "./parts.js";

/** @param {Fix} fix */
function fixPart({ commands, toml, note, none }) {
  if (none) return part("To allow it", el("p", "muted", "No exception can: ", none));
  return part("To allow it, run one of these in a terminal", commands?.map(copyable), note && el("p", "", note),
    el("details", "more", el("summary", "", "The exception, as in config.toml"), el("pre", "", toml)));
}

/** @param {Detail} detail */
function undoPart({ record: { seq, undo }, undoable }) {
  if (!undo) return null;
  const copies = [undo.files, undo.files === 1 ? " file" : " files"];
  if (!undoable) return part("To undo it", el("p", "muted", "What was kept of ", copies, " has expired or was forgotten."));
  return part("To undo it, run this in a terminal", copyable(`elfhost undo ${seq}`), el("p", "muted", "It puts back ", copies, "."));
}

/** @param {number} seq */
export async function recordDetail(seq) {
  /** @type {Detail} */
  const detail = await call(`record?seq=${seq}`);
  const { record, json, arguments: input, effects, outcome, fix } = detail;
  const { decision } = record;
  return [
    record.truncated && callout("ask", "This event was too long to record whole."),
    input?.map(argumentPart),
    record.effects && effectsPart(effects),
    decision?.findings && part(decision.observed ? "Objections, observed only" : "Objections", findingList(decision.findings)),
    fix && fixPart(fix),
    undoPart(detail),
    part(`Record ${seq}`, facts([
      ["Time", record.time], ["Severity", record.severity], ["Message", record.message],
      ["Settled by", decision?.layer], ["Reason", decision?.reason], ["Outcome", outcome], ["Actor", record.actor],
      ["Exceptions", decision?.lifted?.map(({ rule, exception }) => `${exception} lifted ${rule}`).join(", ")],
      ["Agent", record.agent], ["User", record.user], ["Project", record.project ?? record.effects?.workspace], ["Session", record.session],
      ...Object.entries(record.details ?? {}), ["Hash", code(record.hash)],
    ])),
    el("details", "more", el("summary", "", "As JSON"), el("pre", "", json)),
  ];
}
