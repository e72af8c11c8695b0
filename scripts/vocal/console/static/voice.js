// Choosing a voice, and comparing two.

import { get, post } from "./api.js";
import { $, attempt, el, hint, latest, option, smallButton, tell } from "./dom.js";
import * as player from "./player.js";
import { forgetErrors } from "./results.js";
import * as state from "./state.js";

const NATURAL_WPM = 175;
const DEFAULT = { id: "", name: "Default voice", detail: "" };
const MODELS = {
  elevenlabs: ["eleven_flash_v2_5", "eleven_multilingual_v2", "eleven_v3"],
  openai: ["tts-1", "tts-1-hd", "gpt-4o-mini-tts"],
};
const nextList = latest();
const nextAdvice = latest();
const adviceNote = el("div", { id: "voice-advice", className: "note", role: "status" });
let voices = [];
let takes = 0;

const voiceKey = () => state.keysOf("tts").voice;
const find = (wanted) => voices.find(({ id, name }) => wanted === id || wanted === name);
const currentId = () => find(state.value(voiceKey()))?.id ?? state.value(voiceKey()) ?? "";

// The provider's voices, with the default and with a chosen one that it does not list.
function offered() {
  const unlisted = currentId() && !find(currentId()) ? [{ id: currentId(), name: currentId(), detail: "" }] : [];
  return [...(state.saved.defaults[voiceKey()] ? [] : [DEFAULT]), ...unlisted, ...voices];
}

const wordsOf = (text) => text.toLowerCase().normalize("NFD").replace(/\p{M}/gu, "").match(/[\p{L}\p{N}]+/gu) ?? [];

// By the starts of words, since "female" holds "male".
function matches(voice, typed) {
  const own = wordsOf(Object.values(voice).join(" "));
  return wordsOf(typed).every((word) => own.some((one) => one.startsWith(word)));
}

function drawVoices() {
  const typed = $("voice-search").value.trim();
  const shown = offered().filter((voice) => matches(voice, typed));
  if (typed && !shown.length) shown.push({ id: typed, name: `Use “${typed}”`, detail: "No listed voice matches. It can be a full name or an id." });
  const focused = $("voices").querySelector(":focus")?.value;
  $("voices").replaceChildren(
    ...shown.map(({ id, name, detail }) => {
      const onchange = () => state.set({ [voiceKey()]: id || null });
      const radio = el("input", { type: "radio", name: "voice", value: id, checked: id === currentId(), onchange });
      return el("label", {}, radio, el("span", {}, name, detail && hint(detail)));
    }),
  );
  [...$("voices").querySelectorAll("input")].find(({ value }) => value === focused)?.focus();
}

function drawRivals() {
  const kept = $("rival").value;
  const others = offered().filter(({ id }) => id && id !== currentId());
  // The first voice listed is often the default, which would be compared with itself.
  const wanted = others.find(({ id }) => id === kept) ?? others[currentId() ? 0 : 1];
  $("rival").replaceChildren(...others.map(({ id, name }) => option(id, name)));
  if (wanted) $("rival").value = wanted.id;
  $("rival").disabled = $("compare").disabled = !others.length;
}

function listVoices() {
  return attempt($("voices-note"), "Listing the voices…", async () => {
    ({ voices } = await get(`voices?${new URLSearchParams({ provider: state.chosen("tts") })}`, nextList()));
    drawVoices();
    drawRivals();
  });
}

// Whether this machine suits Kokoro. The page works without it, so a failure shows nothing.
async function advise(signal) {
  const settings = { ...state.pick(["language"]), ttsProvider: state.chosen("tts") };
  const { text, switchTo } = await post("voice-advice", { settings }, signal).catch(() => ({}));
  if (!text) return;
  tell(adviceNote, `${text}.`);
  if (!switchTo) return;
  const switchProvider = () => {
    state.set({ ttsProvider: switchTo });
    $("play").focus();
  };
  adviceNote.append(el("div", {}, smallButton(`Switch to ${state.providerName(switchTo)}`, null, switchProvider)));
}

function showProvider() {
  const provider = state.chosen("tts");
  const { rate, model } = state.keysOf("tts");
  $("rate-field").hidden = !rate;
  $("tts-model-field").hidden = !model;
  state.bind($("tts-model"), model);
  $("tts-model").placeholder = state.saved.defaults[model] ?? "Default";
  $("tts-models").replaceChildren(...(MODELS[provider] ?? []).map((name) => option(name)));
  voices = [];
  $("voice-search").value = "";
  drawVoices();
  drawRivals();
  tell(adviceNote);
  const signal = nextAdvice();
  // Afterwards, so that the timing has the processor to itself.
  listVoices().then(() => advise(signal));
}

// A sample names its own voice and rate. It does not name what it says.
const script = () => JSON.stringify(state.pick(["sampleText", "pronunciations"]));

function markOldTakes() {
  for (const mark of $("takes").querySelectorAll(".old-mark")) mark.hidden = mark.saidFrom === script();
}

// Speaks the sample in a voice, and keeps it beside the one before.
async function take(id, signal) {
  const provider = state.chosen("tts");
  const { voice, rate, model } = state.keysOf("tts");
  const settings = { ttsProvider: provider, [voice]: id || null };
  for (const key of [rate, model].filter(Boolean)) settings[key] = state.value(key);
  const mark = el("span", { className: "old-mark", saidFrom: script() }, "Earlier text");
  const name = find(id)?.name ?? (id || DEFAULT.name);
  tell($("voice-note"), state.value("useMacSpeaker") ? `Playing ${name} on the host…` : `Preparing ${name}…`, "busy");
  const sample = await player.synthesize(state.value("sampleText"), settings, $("voice-note"), signal);
  const facts = [state.providerName(provider), settings[rate] && `${settings[rate]} words a minute`, settings[model]];
  const detail = hint([...facts, `first sound in ${sample.firstAudioMs} ms`].filter(Boolean).join(" · "));
  // Two samples may be of one voice.
  takes += 1;
  const use = smallButton("Use", `Use ${name}, as in sample ${takes}`, () => state.set(settings));
  sample.audio.ariaLabel = `Sample ${takes}, of ${name}`;
  $("takes").append(el("li", {}, el("span", {}, el("b", {}, name), detail), use, sample.audio, mark));
  markOldTakes();
  if ($("takes").children.length > 2) {
    URL.revokeObjectURL($("takes").querySelector("audio").src);
    $("takes").firstChild.remove();
  }
  tell($("voice-note"), `Playing ${name}.`);
  await player.play(sample, signal);
}

function play(...ids) {
  const signal = player.stop();
  signal.addEventListener("abort", () => tell($("voice-note")));
  attempt($("voice-note"), "Preparing…", async () => {
    for (const id of ids) await take(id, signal);
    signal.throwIfAborted();
  });
}

function showRate() {
  const rate = state.value(state.keysOf("tts").rate);
  $("rate").value = rate ?? NATURAL_WPM;
  $("rate-value").textContent = $("rate").ariaValueText = rate ? `${rate} words a minute` : "The voice's own";
  $("own-rate").hidden = !rate;
}

export function start() {
  const providers = Object.keys(state.saved.providers.tts).map((name) => option(name, state.providerName(name)));
  const matching = option("");
  $("tts-provider").append(matching, ...providers);
  state.watch(
    () => state.value("sttProvider"),
    () => (matching.textContent = `${state.providerName(state.value("sttProvider"))} (same as hearing)`),
  );
  state.watch(() => [state.chosen("tts"), state.returns], showProvider);
  const sounding = () => state.pick([...state.behind("tts"), "sampleText", "useMacSpeaker", "outputDevice"]);
  forgetErrors($("voice-note"), sounding);
  state.watch(script, markOldTakes);
  state.watch(currentId, () => {
    if (!$("voices").contains(document.activeElement)) drawVoices();
    drawRivals();
  });
  state.watch(() => state.value(state.keysOf("tts").rate), showRate);
  $("rate").oninput = () => state.set({ [state.keysOf("tts").rate]: $("rate").valueAsNumber });
  $("own-rate").onclick = () => {
    state.set({ [state.keysOf("tts").rate]: null });
    $("rate").focus();
  };
  $("voices-note").after(adviceNote);
  addEventListener("modelschanged", listVoices);
  $("voice-search").oninput = drawVoices;
  $("play").onclick = () => play(currentId());
  $("compare").onclick = () => play(currentId(), $("rival").value);
  $("stop").onclick = player.stop;
}
