// A whole turn, with the sound and the panel of the session's page.

import { Problem, socket, unreachable, watched } from "./api.js";
import { $, attempt, CANCELLED, el, hint, onStartOrCancel, tell } from "./dom.js";
import * as downloads from "./downloads.js";
import { Conversation, Glance } from "./page/panel.js";
import { HEARD_RATE_HZ, peak, PLAYED_SAMPLES, Sound } from "./page/sound.js";
import * as player from "./player.js";
import { forgetErrors } from "./results.js";
import * as state from "./state.js";

const DRAINED_BLOCKS = 15;
const PARTS = { endpointing: "Waiting out your pause", stt: "Finishing the transcript", firstAudio: "First sound of the reply" };
const OUTCOMES = {
  speech: "The turn is over.",
  silence: "No words were heard. Try again, and watch the level.",
  stop: "That phrase would end the conversation.",
  truncated: "The limit on a turn's length cut you off.",
};
let cancel, glance, conversation;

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

// The server answers the microphone block for block, and then sends the words said back all at once.
function speaker(sound) {
  let rest = new Int16Array();
  return {
    written: 0, // It starts at the number of the first block that is sent.
    write(bytes, isLate) {
      rest = Int16Array.from([...rest, ...new Int16Array(bytes)]);
      for (; rest.length >= PLAYED_SAMPLES; rest = rest.subarray(PLAYED_SAMPLES)) {
        const samples = rest.slice(0, PLAYED_SAMPLES);
        sound.play({ number: ++this.written, samples: isLate || samples.some(Boolean) ? samples : undefined, isLate });
      }
    },
  };
}

// Resolves with a line about how the turn ended.
function converse(sound, line, signal) {
  const output = speaker(sound);
  const prompt = { id: "prompt", who: "agent", name: "vocal", text: state.value("sampleText") };
  let result, isSending, onDrained;
  let quietBlocks = 0;
  const stopListening = () => {
    isSending = false;
    sound.closeMicrophone();
    glance.level(0);
    if (document.activeElement === $("turn-end")) $("turn-start").focus();
    $("turn-end").hidden = true;
  };
  const end = (sound.onLost = () => {
    stopListening();
    line.send("end");
  });
  sound.onBlock = ({ number, played, samples }) => {
    quietBlocks = played ? 0 : quietBlocks + 1;
    if (quietBlocks > DRAINED_BLOCKS) onDrained?.();
    if (!isSending || line.readyState !== WebSocket.OPEN) return;
    output.written ||= number;
    line.send(samples);
    glance.level(peak(samples), 0.03);
  };
  const show = (name, title) => {
    glance.show(name, title);
    tell($("turn-note"), "");
  };
  const events = {
    speak() {
      isSending = true;
      conversation.put(prompt);
      show("speaking", "Speaking");
    },
    listen() {
      if (!sound.isListening) return;
      isSending = true;
      show("listening", "Listening");
      Object.assign($("turn-end"), { hidden: false, onclick: end });
    },
    hearing: () => show("hearing", "Hearing you"),
    heard: ({ text }) => conversation.put({ id: "answer", who: "you", text }),
    result(message) {
      result = message;
      stopListening();
      if (!result.text) return;
      show("speaking", "Saying it back");
      if (result.unspoken) conversation.put({ ...prompt, spoken: result.spoken, unspoken: result.unspoken });
      events.heard(result);
      drawLatency(result.latencyMs);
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
    line.onopen = () => line.send(JSON.stringify({ say: prompt.text, rateHz: HEARD_RATE_HZ, settings: state.changes }));
    line.onclose = () => {
      if (!result) return reject(unreachable());
      quietBlocks = 0;
      onDrained = () => resolve(OUTCOMES[result.outcome]);
    };
    line.onmessage = ({ data }) => {
      try {
        if (typeof data !== "string") return output.write(data, Boolean(result));
        const message = JSON.parse(data);
        events[message.event](message);
      } catch (error) {
        reject(error);
      }
    };
  });
}

async function hold() {
  const controller = new AbortController();
  const sound = new Sound({ onBlock() {}, onLost() {} });
  let line;
  cancel = () => controller.abort(CANCELLED);
  player.stop().addEventListener("abort", cancel);
  $("turn-start").textContent = "Cancel";
  conversation.clear();
  $("latency").replaceChildren();
  try {
    await downloads.ensure("tts stt", state.changes, $("turn-note"), controller.signal);
    await sound.openMicrophone();
    await sound.start();
    if (controller.signal.aborted) return "The turn was cancelled.";
    line = socket("turn");
    return await converse(sound, line, controller.signal);
  } catch (error) {
    if (error !== CANCELLED) throw error;
    return "The turn was cancelled.";
  } finally {
    controller.abort();
    cancel = undefined;
    if (line) line.onmessage = null;
    line?.close();
    sound.close();
    rest();
  }
}

function rest() {
  glance.show("resting", "Ready", "The microphone is closed.");
  $("turn-start").textContent = "Start a turn";
}

export function start() {
  glance = new Glance($("turn-glance"));
  conversation = new Conversation($("turn-words"));
  rest();
  const begin = () => attempt($("turn-note"), "Getting ready…", () => watched(hold));
  onStartOrCancel($("turn-start"), () => cancel, begin, () => cancel());
  forgetErrors($("turn-note"), () => [state.changes, state.saved.preferences]);
}
