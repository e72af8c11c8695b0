// The console's routes.

import { bearer, openSocket, pair, remembered } from "./web/token.js";

const paired = await pair("consoleToken");
// Another tab may have been given a newer one since.
const token = () => remembered.consoleToken ?? paired;

const LONGEST_PRESS_MS = 2000;

export class Problem extends Error {
  constructor(message, fix, status) {
    super(message);
    Object.assign(this, { fix, status });
  }
}

export const link = { wasLost: false };

export function unreachable() {
  link.wasLost = true;
  return new Problem("The console is not answering.", "Start it again with `vocal console`.", 0);
}

// Requests that may download a model or take long. The status section shows their progress.
export const slow = Object.assign(new EventTarget(), { count: 0 });

export async function watched(work) {
  slow.count += 1;
  slow.dispatchEvent(new Event("change"));
  try {
    return await work();
  } finally {
    slow.count -= 1;
    slow.dispatchEvent(new Event("done"));
  }
}

export async function request(route, { method = "POST", body, signal } = {}) {
  const headers = bearer(token());
  if (body && !(body instanceof FormData)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  const response = await fetch(`/api/${route}`, { method, headers, body, signal }).catch((error) => {
    throw error.name === "AbortError" ? error : unreachable();
  });
  if (response.ok) return response;
  const { error, fix } = await response.json().catch(() => ({}));
  throw new Problem(error ?? `The console answered ${response.status}.`, fix ?? "Try again.", response.status);
}

// An answer redraws the page. If that moved a button while it is being pressed, the click would be lost.
let pressEnded = Promise.resolve();
addEventListener("pointerdown", ({ target }) => {
  if (!target.closest?.("button")) return;
  pressEnded = new Promise((resolve) => {
    const end = () => setTimeout(resolve);
    for (const kind of ["pointerup", "pointercancel"]) addEventListener(kind, end, { once: true });
    setTimeout(resolve, LONGEST_PRESS_MS);
  });
});

const json = (route, options) => request(route, options).then((response) => response.json()).finally(() => pressEnded);
export const get = (route, signal) => json(route, { method: "GET", signal });
export const post = (route, body, signal) => json(route, { body, signal });

export function upload(route, file, settings, signal) {
  const body = new FormData();
  body.append("file", file);
  body.append("settings", JSON.stringify(settings));
  return watched(() => post(route, body, signal));
}

export const socket = (route) => openSocket(`/api/${route}`, token());
