// The saved preferences, the changes on top of them, and the controls bound to both by `data-key`.

import { duration, learn } from "./wording.js";

const NAMES = { local: "Local", kokoro: "Kokoro", elevenlabs: "ElevenLabs", mlx: "Qwen3-TTS on MLX", openai: "OpenAI-compatible" };
const watchers = [];
export const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);

export let saved;
// Whatever was typed, valid or not. The server judges it, as it does for the commands.
export const changes = {};
// Counts the times that the console has come back, so that what failed meanwhile is fetched again.
export let returns = 0;

export const value = (key) => (key in changes ? changes[key] : saved.preferences[key]);
export const pick = (keys) => Object.fromEntries(keys.map((key) => [key, value(key)]));
export const providerName = (name) => NAMES[name] ?? name;
export const chosen = (kind) => (kind === "tts" && value("ttsProvider")) || value("sttProvider");
// The provider's preference keys, as `voice`, `rate` and `model`.
export const keysOf = (kind, provider = chosen(kind)) => saved.providers[kind][provider] ?? {};

// The keys that decide how speech sounds, or what is heard.
export function behind(kind, provider = chosen(kind)) {
  const { voice, rate, model } = keysOf(kind, provider);
  const common = kind === "tts" ? ["ttsProvider", "pronunciations"] : ["language", "vocabulary"];
  return ["sttProvider", ...common, voice, rate, model].filter(Boolean);
}

// Runs `work` now, and again whenever what `read` gives has changed.
export function watch(read, work) {
  let last;
  const check = () => {
    const now = JSON.stringify([read()]);
    if (now === last) return;
    last = now;
    work();
  };
  watchers.push(check);
  check();
}

function read(control) {
  if (control.type === "checkbox") return control.checked;
  const [{ key }, text] = [control.dataset, control.value.trim()];
  if (Array.isArray(saved.defaults[key])) return [...new Set(text.split(/[,\n]/).map((term) => term.trim()).filter(Boolean))];
  // A phone's number pad may have a comma and no point.
  const number = Number(text.replace(/^(\d*),(\d\d?)$/, "$1.$2"));
  return text && ["number", "duration"].includes(saved.controls[key].kind) && Number.isFinite(number) ? number : text || null;
}

function fill(control) {
  const { key } = control.dataset;
  const current = value(key);
  // What is being typed keeps its spelling, unless another tab has changed what it means.
  if (control === document.activeElement && same(read(control) ?? saved.defaults[key], current)) return;
  if (control.type === "checkbox") control.checked = current;
  else control.value = Array.isArray(current) ? current.join(", ") : (current ?? "");
  if (control.options?.length && control.selectedIndex < 0 && current) {
    // Part of a device's name, one that is unplugged, or a duration that is not offered.
    control.append(new Option(typeof current === "number" ? duration(current) : current, current, false, true));
  }
}

export function refresh() {
  for (const watcher of watchers) watcher();
  document.querySelectorAll("[data-key]").forEach(fill);
}

export function set(values) {
  for (const [key, given] of Object.entries(values)) {
    changes[key] = given ?? saved.defaults[key];
    if (same(changes[key], saved.preferences[key])) delete changes[key];
  }
  refresh();
}

export const discard = () => set(Object.fromEntries(Object.keys(changes).map((key) => [key, saved.preferences[key]])));

// `theirs`, with what was done to `base` to make `ours`. A list or a table merges entry by entry.
function merged(base, ours, theirs) {
  if (ours === null || typeof ours !== "object" || same(base, theirs)) return ours;
  const entries = (all) => new Map(Array.isArray(all) ? all.map((term) => [term, true]) : Object.entries(all));
  const [before, after, result] = [base, ours, theirs].map(entries);
  for (const name of before.keys()) if (!after.has(name)) result.delete(name);
  for (const [name, entry] of after) if (before.get(name) !== entry) result.set(name, entry);
  return Array.isArray(ours) ? [...result.keys()] : Object.fromEntries(result);
}

// The changes as a save. They go over the file's values, which a variable or a profile may be hiding.
export function toStore() {
  const stored = Object.keys(changes).map((key) => [key, merged(saved.preferences[key], changes[key], saved.stored[key])]);
  return Object.fromEntries(stored.map(([key, result]) => [key, same(result, saved.defaults[key]) ? null : result]));
}

// Takes what the server holds, and keeps the changes on top, less those that were `sent` to it.
export function adopt(answer, sent = {}) {
  const kept = {};
  for (const key of Object.keys({ ...changes, ...sent })) {
    const base = key in sent ? sent[key] : saved.preferences[key];
    if (!same(value(key), base)) kept[key] = merged(base, value(key), answer.preferences[key]);
    delete changes[key];
  }
  saved = answer;
  learn(saved.controls);
  set(kept);
}

export function noteReturn() {
  returns += 1;
  refresh();
}

export function bind(control, key) {
  if (key) control.dataset.key = key;
  else delete control.dataset.key;
}

document.addEventListener("input", ({ target }) => saved && target.dataset.key && set({ [target.dataset.key]: read(target) }));
