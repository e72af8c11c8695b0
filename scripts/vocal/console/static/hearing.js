// What vocal hears in a recording, and the settings behind that.

import { get, upload } from "./api.js";
import { $, el, hint, option, seconds } from "./dom.js";
import { recorder } from "./recorder.js";
import * as state from "./state.js";

function clock(atS) {
  const tenths = Math.round(atS * 10);
  return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}

function draw({ segments, durationS, tookMs, model }) {
  const rows = segments.map(({ startS, endS, text }) => el("li", {}, hint(`${clock(startS)}–${clock(endS)}`), el("span", {}, text)));
  $("transcript").replaceChildren(
    rows.length
      ? el("ul", { className: "rows", tabIndex: 0, ariaLabel: "Transcript" }, ...rows)
      : el("p", { className: "empty" }, "No speech was heard in that."),
    hint(`${seconds(durationS)} of audio took ${seconds(tookMs / 1000)} with ${model}.`),
  );
}

async function work(file, settings, signal) {
  draw(await upload("transcribe", file, settings, signal));
  return `${file.name} is transcribed.`;
}

function showProvider() {
  const { model } = state.keysOf("stt");
  state.bind($("stt-model"), model);
  $("stt-model").placeholder = state.saved.defaults[model] ?? "The default for the language";
  $("stt-model").setAttribute("list", state.chosen("stt") === "local" ? "stt-models" : "");
}

async function listDevices() {
  const found = await get("devices").catch((error) => ({ input: [], output: [], problem: error.message }));
  for (const direction of ["input", "output"]) {
    const devices = found[direction].map(({ name }) => option(name, name));
    $(`${direction}-device`).replaceChildren(option("", "System default"), ...devices);
  }
  const problem = found.problem ?? (found.input.length ? "" : "The host has no microphone.");
  $("devices-problem").textContent = problem;
  state.refresh();
}

export function start() {
  const words = { purpose: "hearing", limits: "2 hours", doing: "Transcribing…", again: "Transcribe again" };
  recorder($("hearing-recorder"), $("transcribed"), words, { keys: () => state.behind("stt"), work });
  $("languages").append(...Object.entries(state.saved.languages).map(([code, name]) => option(code, name)));
  $("stt-provider").append(...Object.keys(state.saved.providers.stt).map((name) => option(name, state.providerName(name))));
  for (const direction of ["input", "output"]) $(`${direction}-device`).append(option("", "System default"));
  state.watch(() => state.chosen("stt"), showProvider);
  state.watch(() => state.returns, listDevices);
  addEventListener("rescanned", listDevices);
}
