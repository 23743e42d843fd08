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

/** @param {string} path @param {object} [body] @param {string | null} [secret] */
async function send(path, body, secret = sessionStorage.getItem("token")) {
  const response = await fetch(`/api/${path}`, {
    method: body ? "POST" : "GET",
    body: body && JSON.stringify(body),
    headers: { Authorization: `Bearer ${secret}` },
    referrerPolicy: "same-origin", // Under no-referrer, some browsers send a null Origin.
  }).catch(() => Promise.reject(new Error("The daemon does not answer.")));
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({ error: response.statusText }));
  if (response.status === 401 && secret === sessionStorage.getItem("token")) end(error);
  throw new Error(error);
}

/** Makes a GET or, with a body, a POST. @param {string} path @param {object} [body] */
export async function call(path, body) {
  return (await send(path, body)).json();
}

/** @param {string} secret from a login link */
export async function logIn(secret) {
  const granted = await (await send("login", {}, secret)).json();
  sessionStorage.setItem("token", granted.token);
  sessionStorage.setItem("workspace", granted.workspace);
}

export async function logOut() {
  await send("logout", {}).catch(() => {}); // The token is forgotten regardless.
  end("");
}

/**
 * Reads JSON Lines until the stream ends.
 * @param {string} path @param {() => void} opened @param {(line: any) => void} take
 */
export async function follow(path, opened, take) {
  const reader = (await send(path)).body?.pipeThrough(new TextDecoderStream()).getReader();
  opened();
  let partial = "";
  for (let chunk; (chunk = (await reader?.read())?.value) !== undefined; ) {
    const lines = chunk.split("\n");
    lines[0] = partial + lines[0];
    partial = lines.pop() ?? "";
    for (const line of lines) take(JSON.parse(line));
  }
}
