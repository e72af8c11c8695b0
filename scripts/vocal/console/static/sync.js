// Keeps the state level with the host, where other tabs and commands change things too, and saves to it.

import { get, post, remove } from "./api.js";
import { adopt, hiddenKeys, toStore } from "./settings.js";
import { state, update } from "./state.js";

export const EVERY_MS = 2000;
const WHILE_BUSY_MS = 500;
const ATTEMPTS = 5;
let queue = Promise.resolve();
let looks = 0;

// One at a time, so that an older answer never replaces a newer one.
const inOrder = (work) => (queue = queue.catch(() => {}).then(work));

export const isBusy = () => Object.keys(state.downloads).length > 0 || Object.values(state.jobs).some(({ run }) => run);

export async function look() {
  looks += 1;
  try {
    await inOrder(async () => {
      const answer = await get("state");
      Object.assign(state, { lookedAt: Date.now(), lost: undefined, renewals: state.renewals + Boolean(state.lost) });
      adopt(answer);
    });
  } catch (lost) {
    update({ lost, lookedAt: Date.now() });
  } finally {
    looks -= 1;
  }
}

// Saves the changes over whatever the file holds by now, and resolves with the server's warnings.
export const save = () =>
  inOrder(async () => {
    for (let attempt = 1; ; attempt++) {
      adopt(await get("state"));
      const [sent, body] = [state.changes, { ...toStore(), revision: state.host.revision, hidden: hiddenKeys() }];
      try {
        const { warnings, ...answer } = await post("preferences", body);
        adopt(answer, sent);
        return warnings;
      } catch (error) {
        if (error.status !== 409 || attempt === ATTEMPTS) throw error;
      }
    }
  });

export const reset = () =>
  inOrder(async () => {
    const sent = state.changes;
    adopt(await remove("preferences"), sent);
    return [];
  });

export function start() {
  const lookIfSeen = () => looks || document.hidden || look();
  setInterval(() => (isBusy() || Date.now() - state.lookedAt >= EVERY_MS - WHILE_BUSY_MS) && lookIfSeen(), WHILE_BUSY_MS);
  addEventListener("focus", lookIfSeen);
  document.addEventListener("visibilitychange", lookIfSeen);
}
