// Samples of speech, in the browser or on the host. One sample, recording or turn has the sound at a time.

import { post, Problem, request } from "./api.js";
import * as downloads from "./downloads.js";
import { Cancelled, Job } from "./jobs.js";
import { behind, pick, value } from "./settings.js";

let holder;
let onHost = false;
let playing;

// Ends whatever has the sound, and gives the signal for what follows.
export function stop() {
  if (onHost) post("hush").catch(() => {});
  onHost = false;
  playing?.pause();
  playing = undefined;
  holder?.abort();
  holder = new AbortController();
  return holder.signal;
}

// A job's run has the sound until something else takes it.
export const claim = (run, message) => stop().addEventListener("abort", () => run.end(new Cancelled(message)));

// A player's own button takes the sound too. The event does not bubble.
function takeOver({ target }) {
  if (target === playing || target.paused) return;
  stop();
  playing = target;
}
document.addEventListener("play", takeOver, { capture: true });

// It plays on while the user tries other settings.
export const job = (name, text) =>
  new Job(name, () => ({ settings: pick([...behind("tts"), "useMacSpeaker", "outputDevice"]), text: text() }), { goesOn: true });

export async function synthesize(text, chosen, run) {
  const settings = { ...pick([...behind("tts"), "outputDevice"]), ...chosen };
  await downloads.ensure("tts", settings, run);
  const playOnHost = (onHost = value("useMacSpeaker"));
  try {
    const response = await request("synthesize", { body: { text, markdown: true, playOnHost, settings }, signal: run.signal });
    const audio = Object.assign(new Audio(URL.createObjectURL(await response.blob())), { controls: true });
    return { audio, played: playOnHost, firstAudioMs: Number(response.headers.get("X-First-Audio-Ms")) };
  } finally {
    if (!run.signal.aborted) onHost = false;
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
