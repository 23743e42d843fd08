// The daemon's news of requests, and the answers that go back.

import { call, loggedIn, socket } from "./api.js";

const retryMilliseconds = 2000;
// The daemon sends the time every second. After this much silence it counts as offline.
const silenceMilliseconds = 4000;
// As api.AnswerLife.
const answerMilliseconds = 3000;

// The daemon may be on another machine, whose clock differs. This errs towards an earlier time.
let clockOffset = Date.now() - performance.now();
export const daemonNow = () => clockOffset + performance.now();

/**
 * Follows the requests until the login ends. Each new connection reports all that is pending.
 * @param {{live: (live: boolean) => void, update: (update: Update) => void, closed: () => void}} listener
 */
export async function follow({ live, update, closed }) {
  while (loggedIn()) {
    const feed = socket("pending");
    let silence = setTimeout(live, silenceMilliseconds, false);
    feed.addEventListener("message", ({ data }) => {
      /** @type {Update} */
      const news = JSON.parse(data);
      if (news.now) {
        clockOffset = Date.parse(news.now) - performance.now();
        live(true);
      } else if (loggedIn()) update(news);
      clearTimeout(silence);
      silence = setTimeout(live, silenceMilliseconds, false);
    });
    await new Promise((resolve) => feed.addEventListener("close", resolve));
    clearTimeout(silence);
    live(false);
    closed();
    if (loggedIn()) await call("login").catch(() => {}); // This ends a login that has expired.
    await new Promise((resolve) => setTimeout(resolve, retryMilliseconds));
  }
}

/**
 * Sends an answer. The daemon refuses a yes that reaches it after this has given up.
 * @param {string} id @param {{behavior: Behavior, message: string, version: string}} answer
 * @returns {Promise<Update>} the result, or a newer card than the one that was answered
 */
export function sendAnswer(id, answer) {
  const expires = new Date(daemonNow() + answerMilliseconds);
  return call(`pending/${id}`, { ...answer, expires }, AbortSignal.timeout(answerMilliseconds));
}
