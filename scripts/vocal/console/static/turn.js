// A whole turn, with the sound and the panel of the session's page.

import { Problem, socket, unreachable } from "./api.js";
import * as downloads from "./downloads.js";
import { Job } from "./jobs.js";
import { empty, hint, note, oldMark } from "./parts.js";
import * as player from "./player.js";
import { behind, pick, value } from "./settings.js";
import { state, update, whenChanged } from "./state.js";
import { $, draw, h, put } from "./view.js";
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
const CANCELLED = "The turn was cancelled.";
const WAITS = ["pace", "trailingSilence", "endWord", "maxWait", "maxDuration", "bargeIn"];
const turning = new Job("turn", () => ({ settings: pick([...WAITS, ...behind("stt"), ...behind("tts")]) }));
let glance, conversation;

// How each stage of console/turn.py is shown, and those that come before and after them.
function stages() {
  const howToEnd = value("endWord") ? `Say “${value("endWord")}” when you are done. No pause ends the turn.` : "A pause ends the turn.";
  return {
    closed: ["resting", "Ready", "The microphone is closed."],
    speaking: ["speaking", "Speaking", value("bargeIn") ? "You can interrupt." : ""],
    paused: ["hearing", "Hearing you", "The voice is held until your words are known."],
    listening: ["listening", "Listening", howToEnd],
    hearing: ["hearing", "Hearing you", howToEnd],
    transcribing: ["working", "Transcribing", "The turn has ended."],
    answering: ["speaking", "Saying it back", "The microphone is closed."],
  };
}

function latency(latencyMs) {
  const totalMs = Object.values(latencyMs).reduce((sum, part) => sum + part);
  const parts = Object.entries(PARTS);
  return [
    h("p", {}, h("span", { class: "total" }, `${(totalMs / 1000).toFixed(2)} s `), hint("from your last word to the reply, without the agent's own thinking")),
    h("div", { class: "bar" }, parts.map(([name]) => h("i", { class: name, style: { flex: `${latencyMs[name]} 0 0` } }))),
    h("ul", { class: "legend" }, parts.map(([name, text]) => h("li", {}, h("i", { class: name }), `${text} `, h("b", {}, `${latencyMs[name]} ms`)))),
  ];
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
function converse(sound, line, run) {
  const [output, { turn }] = [speaker(sound), state];
  const change = (patch) => update(void Object.assign(turn, patch));
  let opened, result, onDrained;
  let quietBlocks = 0;
  turn.end = sound.onLost = () => {
    sound.closeMicrophone();
    line.send("end");
    change({ stage: "transcribing" });
  };
  sound.onBlock = ({ number, played, samples }) => {
    quietBlocks = played ? 0 : quietBlocks + 1;
    if (quietBlocks > DRAINED_BLOCKS) onDrained?.();
    if (!sound.isListening || line.readyState !== WebSocket.OPEN) return glance.level(0);
    output.written ||= number;
    line.send(samples);
    glance.level(peak(samples), 0.03);
  };
  const events = {
    prompt: ({ shown }) => change({ prompt: { text: turn.say, shown } }),
    // After the user has ended the turn, the server may still be working through the sound before that.
    stage: ({ stage }) => sound.isListening && change({ stage }),
    heard: ({ text }) => change({ heard: text }),
    result(message) {
      const { text, spoken, unspoken, latencyMs } = (result = message);
      sound.closeMicrophone();
      change({ stage: text ? "answering" : "closed", heard: text, prompt: turn.prompt && { ...turn.prompt, spoken, unspoken } });
      if (text) run.keep(latencyMs);
    },
    error({ error, fix }) {
      throw new Problem(error, fix);
    },
  };
  return new Promise((resolve, reject) => {
    run.signal.addEventListener("abort", reject);
    line.onopen = () => line.send(JSON.stringify({ say: turn.say, rateHz: HEARD_RATE_HZ, settings: state.changes }));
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
        if (message.event === "error") events.error(message);
        // The microphone opens only once the engines have loaded, so that nothing said into it is lost.
        await (opened ??= sound.openMicrophone().then(() => run.signal.aborted || sound.start()));
        run.say({});
        events[message.event](message);
      } catch (error) {
        reject(error);
      }
    };
  });
}

async function hold(run) {
  const sound = new Sound({ onBlock() {}, onLost() {} });
  let line;
  player.claim(run, CANCELLED);
  update({ turn: { say: value("sampleText"), stage: "closed" } });
  try {
    await downloads.ensure("tts stt", state.changes, run);
    run.signal.throwIfAborted();
    line = socket("turn");
    return await converse(sound, line, run);
  } finally {
    if (line) line.onmessage = line.onclose = null;
    line?.close();
    sound.close();
    glance.level(0);
  }
}

export function start() {
  glance = new Glance($("turn-glance"));
  conversation = new Conversation($("turn-words"));
  $("turn-end").onclick = () => state.turn.end();
}

export function drawSection() {
  const { isRunning, result, isOld } = turning.dropIfChanged();
  const { prompt, heard } = state.turn ?? {};
  const stage = (isRunning && state.turn?.stage) || "closed";
  whenChanged("glance", stages()[stage], () => glance.show(...stages()[stage]));
  const begin = () => {
    state.turn = undefined;
    turning.outdate();
    turning.run("Getting ready…", hold);
  };
  draw($("turn-start"), isRunning ? "Cancel" : "Start a turn");
  $("turn-start").onclick = isRunning ? () => turning.cancel(CANCELLED) : begin;
  const canEnd = ["listening", "hearing"].includes(stage);
  if (!canEnd && document.activeElement === $("turn-end")) $("turn-start").focus();
  $("turn-end").hidden = !canEnd;
  put($("turn-note"), note(turning.note));
  whenChanged("turn's words", [prompt, heard], () => {
    conversation.clear();
    if (prompt) conversation.put({ id: "prompt", who: "agent", name: "vocal", ...prompt });
    if (heard) conversation.put({ id: "answer", who: "you", text: heard });
  });
  $("latency").classList.toggle("old", isOld);
  draw($("latency"), oldMark(isOld), result ? latency(result) : empty("The time from your last word to the reply will appear here."));
}
