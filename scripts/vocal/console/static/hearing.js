// What vocal hears in a recording, and the settings behind that.

import { answer } from "./answers.js";
import { get } from "./api.js";
import { empty, hint, oldMark, option, withCode } from "./parts.js";
import { Recorder } from "./recorder.js";
import { review } from "./remarks.js";
import { behind, bind, chosen, keysOf, value } from "./settings.js";
import { state } from "./state.js";
import { $, draw, h, once } from "./view.js";
import { capital, providerName, seconds } from "./wording.js";

const UNSURE = 0.7;
const recorder = new Recorder("hearing-recorder", "transcribe", () => behind("stt"), {
  purpose: "hearing",
  limits: "2 hours",
  doing: "Transcribing…",
  again: "Transcribe again",
  done: (file) => `${file.name} is transcribed.`,
});

function clock(atS) {
  const tenths = Math.round(atS * 10);
  return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}

const modelName = (model) => (model === "parakeet" ? "Parakeet" : model);

function wordView({ text, startS, endS, confidence, doubted }, hasConfidence) {
  const sure = `${Math.round(100 * confidence)}%`;
  const title = `${clock(startS)} to ${clock(endS)}${hasConfidence ? `, ${sure} sure` : ""}`;
  const mood = doubted ? "doubted" : confidence < UNSURE ? "unsure" : "";
  return h("span", { class: `word ${mood}`, title }, h("b", {}, text), " ", h("time", {}, clock(startS)), " ", hasConfidence && h("small", {}, sure), " ");
}

// Both are in order of time, so one pass gives each phrase its words.
function byPhrase(segments, words) {
  const groups = segments.map(() => []);
  let at = 0;
  for (const word of words) {
    while (segments[at + 1]?.startS <= word.startS) at += 1;
    groups[at].push(word);
  }
  return groups;
}

function doubts({ words, candidates }) {
  const doubted = [...new Set(words.filter((word) => word.doubted).map(({ text }) => `“${text.replace(/[.,?!;:]+$/, "")}”`))];
  return [
    doubted.length && `The agent would be told that the recogniser doubted ${doubted.join(", ")}.`,
    ...Object.entries(candidates).map(([heard, names]) => `“${heard}” may be ${names.join(" or ")}.`),
  ].filter(Boolean);
}

const transcript = once((result) => {
  const { segments, words, durationS, tookMs, model } = result;
  const took = `${seconds(durationS)} of audio took ${seconds(tookMs / 1000)} with ${modelName(model)}.`;
  if (!segments.length) return h("div", {}, empty("No speech was heard in that."), hint(took));
  // An engine that does not say how sure it is gives every word 1.
  const hasConfidence = words.some(({ confidence }) => confidence < 1) || model === "parakeet";
  const rows = byPhrase(segments, words).map((own, index) => {
    const { startS, endS, text } = segments[index];
    const heard = own.length && h("p", { class: "words", "aria-live": "off" }, own.map((word) => wordView(word, hasConfidence)));
    return h("li", {}, h("p", {}, hint(`${clock(startS)}–${clock(endS)}`), " ", text), heard);
  });
  const key = words.length
    ? `Under each phrase are its words as they were heard, with the time of each${hasConfidence ? " and how sure the recogniser was" : ""}.`
    : "This provider gives times for whole phrases only.";
  const doubted = doubts(result).join(" ");
  return h("div", {}, h("ul", { tabindex: 0, "aria-label": "Transcript" }, rows), doubted && h("p", { class: "note warn" }, doubted), hint(`${key} ${took}`));
});

function drawRecognizer() {
  const { model, outlook } = review().recognizer ?? {};
  const where = keysOf("stt").remote ? `, through ${providerName(chosen("stt"))}, which gets your speech.` : ", on this machine.";
  draw($("recognizer"), model && ["vocal hears with ", h("b", {}, modelName(model)), where, outlook && withCode(` ${capital(outlook)}`)]);
}

function drawDevices() {
  const { value: found, error } = answer("devices", null, (_, signal) => get("devices", signal));
  for (const direction of ["input", "output"]) {
    // The setting may be part of a device's name, or name one that is unplugged.
    const names = new Set([...(found?.[direction] ?? []).map(({ name }) => name), value(`${direction}Device`)].filter(Boolean));
    draw($(`${direction}-device`), option("", "System default"), [...names].map((name) => option(name, name)));
  }
  const problem = error?.message ?? found?.problem ?? (found && !found.input.length && "The host has no microphone.");
  draw($("devices-problem"), problem && withCode(problem));
}

export function start() {
  recorder.start();
  draw($("languages"), option("auto", "Detect"), Object.entries(state.host.languages).map(([code, name]) => option(code, name)));
  draw($("stt-provider"), Object.keys(state.host.providers.stt).map((name) => option(name, providerName(name))));
}

export function drawSection() {
  recorder.draw();
  const { result, isOld } = recorder.job;
  $("transcript").classList.toggle("old", isOld);
  draw($("transcript"), oldMark(isOld), result ? transcript(result) : empty("Your words will appear here, with their times and any doubts."));
  drawRecognizer();
  const { model } = keysOf("stt");
  bind($("stt-model"), model);
  $("stt-model").placeholder = state.host.defaults[model] ?? "The default for the language";
  const recognizers = state.host.models.filter(({ name }) => chosen("stt") === "local" && /whisper|parakeet/i.test(name));
  draw($("stt-models"), recognizers.map(({ name, about }) => option(/parakeet/.test(name) ? "parakeet" : name.replace(/^[^/]+\//, ""), about)));
  drawDevices();
}
