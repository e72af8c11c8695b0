// Samples of speech, in the browser or on the host. One plays at a time.

import { post, Problem, request, watched } from "./api.js";
import { el, latest } from "./dom.js";
import * as state from "./state.js";

const next = latest();
let onHost = false;

// Silences what is playing, and gives the signal for what follows.
export function stop() {
  if (onHost) post("hush").catch(() => {});
  onHost = false;
  return next();
}

export async function synthesize(text, settings, signal) {
  const playOnHost = (onHost = state.value("useMacSpeaker"));
  const body = { text, markdown: true, playOnHost, settings: { ...state.changes, ...settings } };
  try {
    const response = await watched(() => request("synthesize", { body, signal }));
    const audio = el("audio", { controls: true, src: URL.createObjectURL(await response.blob()) });
    return { audio, played: playOnHost, firstAudioMs: Number(response.headers.get("X-First-Audio-Ms")) };
  } finally {
    if (!signal.aborted) onHost = false;
  }
}

export async function play({ audio, played }, signal) {
  if (played) return;
  signal.throwIfAborted();
  signal.addEventListener("abort", () => audio.pause());
  const paused = new Promise((resolve) => audio.addEventListener("pause", resolve, { once: true }));
  await audio.play().catch((error) => {
    throw error.name === "NotAllowedError" ? new Problem("The browser would not start the sound.", "Allow this site to play audio.") : error;
  });
  await paused;
}
