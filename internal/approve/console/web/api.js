// Talks to the daemon. The token is in sessionStorage, which no other port or tab can read.

/** Fires "ended", with the reason, when the login is no more. */
export const login = new EventTarget();

export const loggedIn = () => sessionStorage.getItem("token") !== null;
export const workspace = () => sessionStorage.getItem("workspace") ?? "";

/** @param {string} reason */
function end(reason) {
  sessionStorage.clear();
  login.dispatchEvent(new CustomEvent("ended", { detail: reason }));
}

/** The error of a request that got no reply, and so may or may not have arrived. */
export class NoReply extends Error {}

/** @param {string} path @param {object} [body] @param {{secret?: string | null, signal?: AbortSignal}} [options] */
async function send(path, body, { secret = sessionStorage.getItem("token"), signal } = {}) {
  const response = await fetch(`/api/${path}`, {
    signal,
    method: body ? "POST" : "GET",
    body: body && JSON.stringify(body),
    headers: { Authorization: `Bearer ${secret}` },
    referrerPolicy: "same-origin", // Under no-referrer, some browsers send a null Origin.
  }).catch(() => Promise.reject(new NoReply("The daemon does not answer.")));
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({ error: response.statusText }));
  if (response.status === 401 && secret === sessionStorage.getItem("token")) end(error);
  throw new Error(error);
}

/** Makes a GET or, with a body, a POST. @param {string} path @param {object} [body] @param {AbortSignal} [signal] */
export async function call(path, body, signal) {
  return (await send(path, body, { signal })).json();
}

/** @param {string} secret from a login link */
export async function logIn(secret) {
  const granted = await (await send("login", {}, { secret })).json();
  sessionStorage.setItem("token", granted.token);
  sessionStorage.setItem("workspace", granted.workspace);
}

export async function logOut() {
  await send("logout", {}).catch(() => {}); // The token is forgotten regardless.
  end("");
}

/** Opens a WebSocket. The token goes as a subprotocol, the only header that a script can set. @param {string} path */
export const socket = (path) => new WebSocket(`ws://${location.host}/api/${path}`, ["elfhost", sessionStorage.getItem("token") ?? ""]);
