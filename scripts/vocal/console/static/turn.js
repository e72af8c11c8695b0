// A whole turn: the server's speech is played here, and the microphone is streamed to it.

import { Problem, socket, unreachable, watched } from "./api.js";
import { $, attempt, CANCELLED, el, hint, onStartOrCancel, tell } from "./dom.js";
import * as downloads from "./downloads.js";
import * as microphone from "./microphone.js";
import * as player from "./player.js";
import { forgetErrors } from "./results.js";
import * as state from "./state.js";

const PCM_RATE_HZ = 24000;
const AHEAD_S = 0.08; // Speech comes as it is due, so a late piece would leave a gap.
const PARTS = { endpointing: "Waiting out your pause", stt: "Finishing the transcript", firstAudio: "First sound of the reply" };
const OUTCOMES = {
  speech: "The turn is over.",
  silence: "No words were heard. Try again, and watch the level.",
  stop: "That phrase would end the conversation.",
  truncated: "The limit on a turn's length cut you off.",
};
let cancel;

function drawLatency(latencyMs) {
  const totalMs = Object.values(latencyMs).reduce((sum, part) => sum + part);
  const parts = Object.entries(PARTS);
  const bar = parts.map(([className]) => el("i", { className, style: { flex: `${latencyMs[className]} 0 0` } }));
  const legend = parts.map(([className, text]) => el("li", {}, el("i", { className }), `${text} `, el("b", {}, `${latencyMs[className]} ms`)));
  $("latency").replaceChildren(
    el("p", {}, el("span", { className: "total" }, `${(totalMs / 1000).toFixed(2)} s `), hint("from your last word to the reply, without the agent's own thinking")),
    el("div", { className: "bar" }, ...bar),
    el("ul", { className: "legend" }, ...legend),
  );
}

// Plays pieces end to end. `drained` resolves when the last one has.
function speaker(context) {
  let endsAt = 0;
  return {
    drained: Promise.resolve(),
    write(bytes) {
      const pcm = new Int16Array(bytes);
      const buffer = context.createBuffer(1, pcm.length, PCM_RATE_HZ);
      buffer.copyToChannel(Float32Array.from(pcm, (sample) => sample / 32768), 0);
      const source = new AudioBufferSourceNode(context, { buffer });
      source.connect(context.destination);
      if (endsAt < context.currentTime) endsAt = context.currentTime + AHEAD_S;
      source.start(endsAt);
      endsAt += buffer.duration;
      this.drained = new Promise((resolve) => (source.onended = resolve));
    },
  };
}

// Resolves with a line about how the turn ended.
function converse(context, line, signal) {
  const output = speaker(context);
  let result, closeMicrophone;
  const stopListening = () => {
    closeMicrophone?.();
    if (document.activeElement === $("turn-end")) $("turn-start").focus();
    $("turn-end").hidden = true;
  };
  const end = () => {
    stopListening();
    line.send("end");
  };
  const onBlock = (block) => {
    if (line.readyState === WebSocket.OPEN) line.send(block);
  };
  const openMicrophone = async () => {
    closeMicrophone = await microphone.open(context, $("turn-level"), { onBlock, onLost: end });
    if (signal.aborted || result) stopListening();
  };
  let opening;
  const events = {
    async speak() {
      await (opening ??= openMicrophone());
      tell($("turn-note"), "Speaking…");
    },
    async listen() {
      await (opening ??= openMicrophone());
      if (signal.aborted || result) return;
      tell($("turn-note"), "Listening. Go ahead.");
      Object.assign($("turn-end"), { hidden: false, onclick: end });
    },
    hearing: () => tell($("turn-note"), "Hearing you…"),
    heard: ({ text }) => ($("turn-words").textContent = text),
    result(message) {
      result = message;
      stopListening();
      tell($("turn-note"), "Saying it back…");
      $("turn-words").textContent = result.text;
      if (result.latencyMs) drawLatency(result.latencyMs);
    },
    error({ error, fix }) {
      throw new Problem(error, fix);
    },
  };
  return new Promise((resolve, reject) => {
    signal.addEventListener("abort", () => {
      stopListening();
      resolve("The turn was cancelled.");
    });
    line.onopen = () => line.send(JSON.stringify({ say: state.value("sampleText"), rateHz: context.sampleRate, settings: state.changes }));
    line.onclose = () => (result ? output.drained.then(() => resolve(OUTCOMES[result.outcome])) : reject(unreachable()));
    line.onmessage = async ({ data }) => {
      try {
        if (typeof data === "string") {
          const message = JSON.parse(data);
          return await events[message.event](message);
        }
        output.write(data);
      } catch (error) {
        reject(error);
      }
    };
  });
}

async function hold() {
  const controller = new AbortController();
  const context = new AudioContext();
  let line;
  cancel = () => controller.abort(CANCELLED);
  player.stop().addEventListener("abort", cancel);
  $("turn-start").textContent = "Cancel";
  $("turn-words").textContent = "";
  $("latency").replaceChildren();
  try {
    await downloads.ensure("tts stt", state.changes, $("turn-note"), controller.signal);
    await microphone.askPermission();
    if (controller.signal.aborted) return "The turn was cancelled.";
    line = socket("turn");
    return await converse(context, line, controller.signal);
  } catch (error) {
    if (error !== CANCELLED) throw error;
    return "The turn was cancelled.";
  } finally {
    controller.abort();
    cancel = undefined;
    if (line) line.onmessage = null;
    line?.close();
    context.close();
    $("turn-start").textContent = "Start a turn";
  }
}

export function start() {
  const begin = () => attempt($("turn-note"), "Getting ready…", () => watched(hold));
  onStartOrCancel($("turn-start"), () => cancel, begin, () => cancel());
  forgetErrors($("turn-note"), () => [state.changes, state.saved.preferences]);
}
