// The plugins in force, the files that were refused, and what shadow plugins would have changed.

import { call } from "./api.js";
import { byId, el } from "./dom.js";
import { badge, callout, code, facts, load, part } from "./parts.js";

/** @param {[string, Child][]} pairs */
function figures(pairs) {
  return el("dl", "figures", pairs.map(([name, value]) => el("div", "", el("dt", "muted", name), el("dd", "", value))));
}

/** @param {Status} status */
function warnings({ observe, guardian, audit, problems }) {
  return [
    problems?.map(({ file, cause, digest, kept }) => callout("deny", `${file} was not loaded`,
      el("p", "", cause), digest && el("p", "", code(digest)), kept && el("p", "", "Its last good version is still in force."))),
    observe && callout("ask", "The firewall only observes", el("p", "", "Objections are recorded. Only those that protect the gate stop a call.")),
    guardian.failing && callout("ask", "The guardian's model is failing", el("p", "", guardian.last_error)),
    audit.error && callout("deny", "The audit log cannot be written", el("p", "", audit.error)),
  ];
}

/** @param {ShadowReport} report */
function shadowResults(report) {
  if (report.calls === 0 && report.caveats.length === 0) return part("Were it enforced", el("p", "muted", "It has not seen a call yet."));
  return part("Were it enforced",
    figures([["Calls judged", report.calls], ["Newly stopped", report.newly_stopped], ["Newly passed", report.newly_passed], ["Regraded", report.regraded]]),
    report.changes.map(({ from, to, rule, count, examples }) => el("div", "part change",
      el("p", "", badge(from), " → ", badge(to), " ", code(rule), el("span", "muted", " · ", count, count === 1 ? " call" : " calls")),
      el("ul", "effects", examples.map((example) => el("li", "", code(example.call), example.reason && el("p", "muted", example.reason)))))),
    report.caveats.map(({ cause, count }) => el("p", "muted", count, " not judged: ", cause)));
}

/** @param {PluginInfo} plugin */
function pluginPanel(plugin) {
  const shadow = plugin.state === "shadow";
  return el("article", "panel padded stack plugin",
    el("header", "", el("h2", "", plugin.name), el("span", "muted", plugin.version), badge(shadow ? "accent" : "pass", plugin.state)),
    facts([
      ["Kind", plugin.kind], ["Source", plugin.source], ["Digest", code(plugin.digest)],
      ["Signed by", plugin.source !== "built-in" && (plugin.signer ?? "No trusted key")],
    ]));
}

async function view() {
  /** @type {Status} */
  const status = await call("status");
  /** @type {Promise<ShadowReport[]> | undefined} */
  let reports;
  const panels = status.plugins.map((plugin) => {
    const panel = pluginPanel(plugin);
    if (plugin.state === "shadow") {
      reports ??= call("shadows?examples=3"); // This reads the log, so the rest does not wait for it.
      void load(panel.appendChild(el("div", "")), reports.then((all) => all.filter((each) => each.digest === plugin.digest).map(shadowResults)));
    }
    return panel;
  });
  return [
    warnings(status),
    el("div", "panel padded", figures([
      ["Firewall", status.observe ? "observing" : "enforcing"], ["Guardian", status.guardian.mode],
      ["Permission mode", status.mode ?? "per request"], ["Version", status.version],
    ])),
    panels,
  ];
}

export const showPlugins = () => load(byId("plugins"), view());

byId("plugins-refresh").addEventListener("click", showPlugins);
