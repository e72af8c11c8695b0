// Keeps the page level with the preferences, which other tabs and commands change too, and saves to them.

import { get, link, request } from "./api.js";
import { $, fail, tell } from "./dom.js";
import * as state from "./state.js";

const EVERY_MS = 2000;
const ATTEMPTS = 5;
let queue = Promise.resolve();
let isLooking = false;

// One at a time, so that an older answer never replaces a newer one.
const inOrder = (work) => (queue = queue.catch(() => {}).then(work));

async function look() {
  if (isLooking || document.hidden) return;
  isLooking = true;
  try {
    await inOrder(async () => {
      const answer = await get("preferences");
      if (!state.same(answer, state.saved)) state.adopt(answer);
    });
    if (link.wasLost) {
      link.wasLost = false;
      for (const note of [$("link-note"), ...document.querySelectorAll(".note.offline")]) tell(note);
      state.noteReturn();
    }
  } catch (error) {
    link.wasLost = true;
    // Written once, or a screen reader would repeat it.
    if ($("link-note").firstChild?.textContent !== error.message) fail($("link-note"), error);
  } finally {
    isLooking = false;
  }
}

// Saves the changes over whatever the file holds by now, and resolves with the server's warnings.
export const save = () =>
  inOrder(async () => {
    for (let attempt = 1; ; attempt++) {
      state.adopt(await get("preferences"));
      const [sent, body] = [{ ...state.changes }, { ...state.toStore(), revision: state.saved.revision }];
      try {
        const { warnings, ...answer } = await (await request("preferences", { body })).json();
        state.adopt(answer, sent);
        return warnings;
      } catch (error) {
        if (error.status !== 409 || attempt === ATTEMPTS) throw error;
      }
    }
  });

export const reset = () =>
  inOrder(async () => {
    const sent = { ...state.changes };
    state.adopt(await (await request("preferences", { method: "DELETE" })).json(), sent);
    return [];
  });

export function start() {
  setInterval(look, EVERY_MS);
  addEventListener("focus", look);
  document.addEventListener("visibilitychange", look);
}
