// Browser notifications. They have no buttons and no part of the call: a request is judged whole, on the page.

import { byId, fill } from "./dom.js";

/** @type {Map<string, Notification>} */
const shown = new Map();
const permission = () => ("Notification" in window ? Notification.permission : "denied");

function showPermission() {
  const label = { default: "Notify me", granted: "Notifications on", denied: "Notifications blocked" }[permission()];
  fill(byId("notify"), label).toggleAttribute("disabled", permission() !== "default");
}

/** @param {string} id @param {Card} card */
export function notify(id, card) {
  if (permission() !== "granted") return;
  const tool = /^[\w.-]{1,64}$/.test(card.tool) ? card.tool : "tool";
  const notification = new Notification("Approval needed", { body: `An agent's ${tool} call is waiting.`, tag: id, icon: "icon.svg" });
  notification.addEventListener("click", () => {
    location.hash = "#requests";
    focus();
  });
  shown.set(id, notification);
}

/** @param {string} id */
export function dismiss(id) {
  shown.get(id)?.close();
  shown.delete(id);
}

byId("notify").addEventListener("click", () => Notification.requestPermission().then(showPermission));
showPermission();
