// The console's routes.

import { update } from "./state.js";
import { bearer, openSocket, pair, remembered } from "./web/token.js";

const paired = await pair("consoleToken");
// Another tab may have been given a newer one since.
const token = () => remembered.consoleToken ?? paired;

export class Problem extends Error {
  constructor(message, fix, status) {
    super(message);
    Object.assign(this, { fix, status });
  }
}

export function unreachable() {
  const lost = new Problem("The console is not answering.", "Start it again with `vocal console --open`, and keep this tab for your unsaved changes.", 0);
  update({ lost });
  return lost;
}

export async function request(route, { method = "POST", body, signal } = {}) {
  const headers = bearer(token());
  if (body && !(body instanceof FormData)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  const response = await fetch(`/api/${route}`, { method, headers, body, signal }).catch((error) => {
    throw signal?.aborted ? error : unreachable();
  });
  if (response.ok) return response;
  if (response.headers.has("Retry-After")) throw unreachable(); // It stopped before it could answer.
  const { error, fix } = await response.json().catch(() => ({}));
  throw new Problem(error ?? `The console answered ${response.status}.`, fix ?? "Try again.", response.status);
}

const json = (route, options) => request(route, options).then((response) => response.json());
export const get = (route, signal) => json(route, { method: "GET", signal });
export const post = (route, body, signal) => json(route, { body, signal });
export const remove = (route) => json(route, { method: "DELETE" });

export function upload(route, file, settings, signal) {
  const body = new FormData();
  body.append("file", file);
  body.append("settings", JSON.stringify(settings));
  return post(route, body, signal);
}

export const socket = (route) => openSocket(`/api/${route}`, token());
