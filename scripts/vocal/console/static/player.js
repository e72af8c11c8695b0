// Samples of speech, in the browser or on the host. One sample, recording or turn has the sound at a time.

import { post, Problem, request, watched } from "./api.js";
import { el, latest } from "./dom.js";
import * as downloads from "./downloads.js";
import * as state from "./state.js";

const next = latest();
let onHost = false;
let playing;

// Ends whatever has the sound, and gives the signal for what follows.
export function stop() {
  if (onHost) post("hush").catch(() => {});
  onHost = false;
  playing?.pause();
  playing = undefined;
  return next();
}

// A player's own button takes the sound too. The event does not bubble.
function takeOver({ target }) {
  if (target === playing || target.paused) return;
  stop();
  playing = target;
}
document.addEventListener("play", takeOver, { capture: true });

// Any question about a download is asked in `note`.
export async function synthesize(text, chosen, note, signal) {
  const settings = { ...state.pick([...state.behind("tts"), "outputDevice"]), ...chosen };
  await downloads.ensure("tts", settings, note, signal);
  const playOnHost = (onHost = state.value("useMacSpeaker"));
  const body = { text, markdown: true, playOnHost, settings };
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
  playing = audio;
  const paused = new Promise((resolve) => audio.addEventListener("pause", resolve, { once: true }));
  await audio.play().catch((error) => {
    throw error.name === "NotAllowedError" ? new Problem("The browser would not start the sound.", "Allow this site to play audio.") : error;
  });
  await paused;
}
