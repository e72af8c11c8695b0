// Choosing a voice, and comparing two.

import { answer, failureOf, renew } from "./answers.js";
import { get, post } from "./api.js";
import { busy, hint, note, oldMark, option, smallButton } from "./parts.js";
import * as player from "./player.js";
import { matches } from "./search.js";
import { bind, chosen, keysOf, ownKeys, pick, set, value } from "./settings.js";
import { same, state, update, whenChanged } from "./state.js";
import { $, draw, h, put } from "./view.js";
import { providerName } from "./wording.js";

const NATURAL_WPM = 175;
const DEFAULT = { id: "", name: "Default voice", detail: "" };
const MODELS = {
  elevenlabs: ["eleven_flash_v2_5", "eleven_multilingual_v2", "eleven_v3"],
  openai: ["tts-1", "tts-1-hd", "gpt-4o-mini-tts"],
};
const playing = player.job("sample", () => value("sampleText"));

const installed = () => state.host.models.filter((model) => model.state === "installed").map(({ name }) => name);
const listing = () => answer("voices", chosen("tts"), (provider, signal) => get(`voices?${new URLSearchParams({ provider })}`, signal), { asOf: installed() });
const listed = () => listing().value?.voices ?? [];
const voiceKey = () => keysOf("tts").voice;
const find = (wanted) => listed().find(({ id, name }) => wanted === id || wanted === name);
const currentId = () => find(value(voiceKey()))?.id ?? value(voiceKey()) ?? "";

// The provider's voices, with the default and with a chosen one that it does not list.
function offered() {
  const unlisted = currentId() && !find(currentId()) ? [{ id: currentId(), name: currentId(), detail: "" }] : [];
  return [...(state.host.defaults[voiceKey()] ? [] : [DEFAULT]), ...unlisted, ...listed()];
}

// Within the list alone, so that the page stays where it is.
function showTicked() {
  const [list, ticked] = [$("voices"), $("voices").querySelector(":checked")];
  if (!ticked) return;
  if (list.contains(document.activeElement)) ticked.focus({ preventScroll: true });
  const [outer, inner] = [list, ticked.parentNode].map((node) => node.getBoundingClientRect());
  if (inner.top < outer.top || inner.bottom > outer.bottom) list.scrollTop += inner.top - outer.top - (outer.height - inner.height) / 2;
}

function drawVoices() {
  const [typed, current, found] = [state.search.trim(), currentId(), listing()];
  const shown = offered().filter((voice) => !typed || matches(voice, typed));
  if (typed && !shown.length) shown.push({ id: typed, name: `Use “${typed}”`, detail: "No listed voice matches. It can be a full name or an id." });
  const choice = ({ id, name, detail }) => {
    const radio = h("input", { type: "radio", name: "voice", value: id, checked: id === current, onchange: () => set({ [voiceKey()]: id || null }) });
    return h("label", { key: id }, radio, h("span", {}, name, detail && hint(detail)));
  };
  draw($("voices"), shown.map(choice));
  whenChanged("ticked voice", [current, shown.map(({ id }) => id)], showTicked);
  const failed = failureOf(found);
  const buttons = [smallButton("Try again", "List the voices again", renew)];
  put($("voices-note"), note(failed ? { ...failed, buttons } : found.isPending && !found.value && busy("Listing the voices…")));
}

// The first voice listed is often the default, which would be compared with itself.
function rivals() {
  const current = currentId();
  const others = offered().filter(({ id }) => id && id !== current);
  return { others, rival: (others.find(({ id }) => id === state.rival) ?? others[current ? 0 : 1] ?? others[0])?.id };
}

// Whether this machine suits Kokoro. The page works without it, so a failure shows nothing.
function advice() {
  // It follows the list, so that the timing has the processor to itself.
  if (!listing().value) return undefined;
  const about = { ...pick(["language"]), ttsProvider: chosen("tts") };
  const ask = (settings, signal) => post("voice-advice", { settings }, signal);
  const { text, switchTo } = answer("voice advice", about, ask, { asOf: installed() }).value ?? {};
  const switchProvider = () => {
    set({ ttsProvider: switchTo });
    $("play").focus();
  };
  return text && { message: `${text}.`, buttons: switchTo && [smallButton(`Switch to ${providerName(switchTo)}`, undefined, switchProvider)] };
}

// A sample names its own voice and rate. It does not name what it says.
const script = () => pick(["sampleText", "pronunciations"]);

// Speaks the sample in a voice, and keeps it beside the one before.
async function take(id, run) {
  const [{ rate, model }, provider, saidFrom] = [keysOf("tts"), chosen("tts"), script()];
  const settings = { ttsProvider: provider, ...pick(ownKeys("tts")), [voiceKey()]: id || null };
  const name = find(id)?.name ?? (id || DEFAULT.name);
  run.say(busy(value("useMacSpeaker") ? `Playing ${name} on the host…` : `Preparing ${name}…`));
  const sample = await player.synthesize(value("sampleText"), settings, run);
  const facts = [providerName(provider), settings[rate] && `${settings[rate]} words a minute`, settings[model], `first sound in ${sample.firstAudioMs} ms`];
  const number = (state.takes.at(-1)?.number ?? 0) + 1; // Two samples may be of one voice.
  sample.audio.ariaLabel = `Sample ${number}, of ${name}`;
  for (const { audio } of state.takes.slice(0, -1)) URL.revokeObjectURL(audio.src);
  update({ takes: [...state.takes.slice(-1), { number, name, facts, settings, saidFrom, audio: sample.audio }] });
  run.say({ message: `Playing ${name}.` });
  await player.play(sample, run.signal);
}

function play(...ids) {
  playing.run("Preparing…", async (run) => {
    player.claim(run);
    for (const id of ids) await take(id, run);
  });
}

function takeRow({ number, name, facts, settings, saidFrom, audio }) {
  const use = smallButton("Use", `Use ${name}, as in sample ${number}`, () => set(settings));
  const about = h("span", {}, h("b", {}, name), hint(facts.filter(Boolean).join(" · ")));
  return h("li", { key: number }, about, use, audio, oldMark(!same(saidFrom, script()), "Earlier text"));
}

function drawOptions() {
  const { rate, model } = keysOf("tts");
  const wpm = value(rate);
  $("rate-field").hidden = !rate;
  $("rate").value = wpm ?? NATURAL_WPM;
  draw($("rate-value"), ($("rate").ariaValueText = wpm ? `${wpm} words a minute` : "The voice's own"));
  $("own-rate").hidden = !wpm;
  $("tts-model-field").hidden = !model;
  bind($("tts-model"), model);
  $("tts-model").placeholder = state.host.defaults[model] ?? "Default";
  draw($("tts-models"), (MODELS[chosen("tts")] ?? []).map((name) => option(name)));
}

export function start() {
  $("rate").oninput = () => set({ [keysOf("tts").rate]: $("rate").valueAsNumber });
  $("own-rate").onclick = () => {
    $("rate").focus();
    set({ [keysOf("tts").rate]: null });
  };
  $("voice-search").oninput = ({ target }) => update({ search: target.value });
  $("rival").oninput = ({ target }) => update({ rival: target.value });
  $("play").onclick = () => play(currentId());
  $("compare").onclick = () => play(currentId(), rivals().rival);
  $("stop").onclick = player.stop;
}

export function drawSection() {
  const providers = Object.keys(state.host.providers.tts).map((name) => option(name, providerName(name)));
  draw($("tts-provider"), option("", `${providerName(value("sttProvider"))} (same as hearing)`), providers);
  whenChanged("speech provider", chosen("tts"), () => ($("voice-search").value = state.search = ""));
  drawOptions();
  drawVoices();
  put($("voice-advice"), note(advice()));
  const { others, rival } = rivals();
  draw($("rival"), others.map(({ id, name }) => option(id, name)));
  if (rival && $("rival").value !== rival) $("rival").value = rival;
  $("rival").disabled = $("compare").disabled = !rival;
  put($("voice-note"), note(playing.dropIfChanged().note));
  draw($("takes"), state.takes.map(takeRow));
}
