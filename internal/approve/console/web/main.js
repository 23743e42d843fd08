// Logs in, switches views and keeps the connection.

import { loggedIn, logIn, login, logOut } from "./api.js";
import { showAudit } from "./audit.js";
import { byId, fill } from "./dom.js";
import { follow } from "./feed.js";
import { showPlugins } from "./plugins.js";
import { disconnected, showRequests, tell, update } from "./requests.js";
import { showTrial } from "./trial.js";

/** @type {Record<string, () => void>} */
const views = { requests: showRequests, audit: showAudit, plugins: showPlugins, try: showTrial };

/** Shows the page for somebody who is not logged in. @param {string} title @param {string} reason */
function showDoor(title, reason, canEnter = false) {
  disconnected();
  fill(byId("door-title"), title);
  fill(byId("door-reason"), reason);
  byId("door-enter").hidden = !canEnter;
  byId("door-help").hidden = canEnter;
  byId("door").hidden = false;
  byId("app").hidden = true;
  document.title = `${title} · elfhost`;
}

function showView() {
  const name = Object.keys(views).find((each) => location.hash.split("?")[0] === `#${each}`) ?? "requests";
  for (const each of Object.keys(views)) {
    byId(`${each}-view`).hidden = each !== name;
    document.querySelector(`nav [href^="#${each}"]`)?.setAttribute("aria-current", each === name ? "page" : "false");
  }
  views[name]();
  return byId(`${name}-view`);
}

/** @param {boolean} live */
function showConnection(live) {
  if (byId("connection").dataset.live === String(live)) return;
  fill(byId("connection"), live ? "Live" : "Offline").dataset.live = String(live);
  byId("offline").hidden = live;
}

/** Waits for a person, so that a link preview which runs scripts does not spend the link. */
async function awaitPerson() {
  const opened = document.hasFocus() || navigator.webdriver; // A driven browser never has the focus.
  if (opened && !document.hidden) return;
  showDoor("elfhost console", "This link logs one browser tab in.", true);
  await new Promise((resolve) => {
    addEventListener("focus", resolve, { once: true });
    byId("door-enter").addEventListener("click", resolve, { once: true });
  });
}

async function start() {
  const secret = /^#login=(\w*)/.exec(location.hash)?.[1];
  if (secret !== undefined) {
    history.replaceState(null, "", "/");
    await awaitPerson();
    await logIn(secret).catch((error) => {
      if (!loggedIn()) throw error;
      tell(error.message, " This tab keeps its earlier login.");
    });
  }
  if (!loggedIn()) return showDoor("Not logged in", "The console opens with a one-time link.");
  byId("door").hidden = true;
  byId("app").hidden = false;
  showView();
  // Browsers do not put a tab to sleep while it holds a lock.
  void navigator.locks.request("awake", { mode: "shared" }, () => follow({ live: showConnection, update, closed: disconnected }));
}

addEventListener("hashchange", () => {
  if (location.hash.startsWith("#login=")) location.reload();
  else if (loggedIn()) showView().querySelector("h1")?.focus();
});
login.addEventListener("ended", (event) => showDoor("Logged out", /** @type {CustomEvent} */ (event).detail));
byId("logout").addEventListener("click", logOut);
start().catch((error) => showDoor("Not logged in", error.message));
