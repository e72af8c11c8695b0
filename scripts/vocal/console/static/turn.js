// A whole turn, with the sound and the panel of the session's page.

import { Problem, socket, unreachable, watched } from "./api.js";
import { $, CANCELLED, el, hint, onStartOrEnd, tell } from "./dom.js";
import * as downloads from "./downloads.js";
import * as player from "./player.js";
import { forgetErrors, job } from "./results.js";
import * as state from "./state.js";
import { Conversation, Glance } from "./web/panel.js";
import { HEARD_RATE_HZ, peak, PLAYED_SAMPLES, Sound } from "./web/sound.js";

const DRAINED_BLOCKS = 15;
const PARTS = { endpointing: "Waiting out your pause", stt: "Finishing the transcript", firstAudio: "First sound of the reply" };
const OUTCOMES = {
  speech: "The turn is over.",
  silence: "No words were heard. Try again, and watch the level.",
  stop: "That phrase would end the conversation.",
  truncated: "The limit on a turn's length cut you off.",
};
const WAITS = ["pace", "trailingSilence", "endWord", "maxWait", "maxDuration", "bargeIn"];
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
  let opened, result, isSending, onDrained;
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
    show("working", "Transcribing", "The microphone is closed.");
  });
  sound.onBlock = ({ number, played, samples }) => {
    quietBlocks = played ? 0 : quietBlocks + 1;
    if (quietBlocks > DRAINED_BLOCKS) onDrained?.();
    if (!isSending || line.readyState !== WebSocket.OPEN) return;
    output.written ||= number;
    line.send(samples);
    glance.level(peak(samples), 0.03);
  };
  const endWord = state.value("endWord");
  const howToEnd = endWord ? `Say “${endWord}” when you are done. No pause ends the turn.` : "A pause ends the turn.";
  const show = (name, title, about) => {
    glance.show(name, title, about);
    tell($("turn-note"), "");
  };
  const events = {
    speak({ shown }) {
      isSending = true;
      prompt.shown = shown;
      conversation.put(prompt);
      show("speaking", "Speaking");
    },
    listen() {
      if (!sound.isListening) return;
      isSending = true;
      show("listening", "Listening", howToEnd);
      Object.assign($("turn-end"), { hidden: false, onclick: end });
    },
    hearing: () => sound.isListening && show("hearing", "Hearing you", howToEnd),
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
    line.onclose = async () => {
      await Promise.allSettled([opened]); // Its last message may still be waiting for that.
      if (!result) return reject(unreachable());
      quietBlocks = 0;
      onDrained = () => resolve(OUTCOMES[result.outcome]);
    };
    line.onmessage = async ({ data }) => {
      try {
        if (typeof data !== "string") return output.write(data, Boolean(result));
        const message = JSON.parse(data);
        // The microphone opens only once the engines have loaded, so that nothing said into it is lost.
        opened ??= message.event === "error" || sound.openMicrophone().then(() => signal.aborted || sound.start());
        await opened;
        if (!signal.aborted) events[message.event](message);
      } catch (error) {
        reject(error);
      }
    };
  });
}

async function hold(signal) {
  const controller = new AbortController();
  const sound = new Sound({ onBlock() {}, onLost() {} });
  let line;
  cancel = () => controller.abort(CANCELLED);
  for (const other of [player.stop(), signal]) other.addEventListener("abort", cancel);
  $("turn-start").textContent = "Cancel";
  conversation.clear();
  $("latency").replaceChildren();
  try {
    await downloads.ensure("tts stt", state.changes, $("turn-note"), controller.signal);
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
  const task = job($("turn-note"), $("timed"), () => [...WAITS, ...state.behind("stt"), ...state.behind("tts")]);
  const begin = () => task.run("Getting ready…", (settings, signal) => watched(() => hold(signal)));
  onStartOrEnd($("turn-start"), () => cancel, begin, () => cancel());
  forgetErrors($("turn-note"), () => [state.changes, state.saved.preferences]);
}
