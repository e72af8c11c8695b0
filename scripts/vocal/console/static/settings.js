// The saved preferences with the changes on top of them, and the controls that `data-key` binds to those.

import { same, state, update } from "./state.js";

export const value = (key) => (key in state.changes ? state.changes[key] : state.host.preferences[key]);
export const pick = (keys) => Object.fromEntries(keys.map((key) => [key, value(key)]));
export const chosen = (kind) => (kind === "tts" && value("ttsProvider")) || value("sttProvider");

// A provider's preference keys, as `voice`, `rate` and `model`.
export const keysOf = (kind, provider = chosen(kind)) => state.host.providers[kind][provider] ?? {};
export function ownKeys(kind, provider) {
  const { voice, rate, model } = keysOf(kind, provider);
  return [voice, rate, model].filter(Boolean);
}

// The keys of the providers that are not chosen, which have no control in view.
export const hiddenKeys = () =>
  Object.entries(state.host.providers).flatMap(([kind, providers]) =>
    Object.keys(providers).flatMap((provider) => (provider === chosen(kind) ? [] : ownKeys(kind, provider))),
  );

// The keys that decide how speech sounds, or what is heard.
export const behind = (kind) => ["sttProvider", ...(kind === "tts" ? ["ttsProvider", "pronunciations"] : ["language", "vocabulary"]), ...ownKeys(kind)];

export function set(values) {
  const changes = { ...state.changes };
  for (const [key, given] of Object.entries(values)) {
    changes[key] = given ?? state.host.defaults[key];
    if (same(changes[key], state.host.preferences[key])) delete changes[key];
  }
  update({ changes });
}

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
  const { changes, host } = state;
  const stored = Object.keys(changes).map((key) => [key, merged(host.preferences[key], changes[key], host.stored[key])]);
  return Object.fromEntries(stored.map(([key, result]) => [key, same(result, host.defaults[key]) ? null : result]));
}

// Takes what the server holds, and keeps the changes on top, less those that were `sent` to it.
export function adopt(answer, sent = {}) {
  const kept = {};
  for (const key of Object.keys({ ...state.changes, ...sent })) {
    const base = key in sent ? sent[key] : state.host.preferences[key];
    if (!same(value(key), base)) kept[key] = merged(base, value(key), answer.preferences[key]);
  }
  Object.assign(state, { host: { ...state.host, ...answer }, changes: {} });
  set(kept);
}

function read(control) {
  if (control.type === "checkbox") return control.checked;
  const [{ key }, text] = [control.dataset, control.value.trim()];
  if (Array.isArray(state.host.defaults[key])) return [...new Set(text.split(/[,\n]/).map((term) => term.trim()).filter(Boolean))];
  // A phone's number pad may have a comma and no point.
  const number = Number(text.replace(/^(\d*),(\d\d?)$/, "$1.$2"));
  return text && ["number", "duration"].includes(state.host.controls[key].kind) && Number.isFinite(number) ? number : text || null;
}

export function fillControls() {
  for (const control of document.querySelectorAll("[data-key]")) {
    const [current, fallback] = [value(control.dataset.key), state.host.defaults[control.dataset.key]];
    const text = Array.isArray(current) ? current.join(", ") : String(current ?? "");
    // What is being typed keeps its spelling, unless another tab has changed what it means.
    const isTyped = control === document.activeElement && same(read(control) ?? fallback, current);
    if (control.type === "checkbox") control.checked = current;
    else if (!isTyped && (control.value !== text || control.selectedIndex < 0)) control.value = text;
  }
}

export function bind(control, key) {
  if (key) control.dataset.key = key;
  else delete control.dataset.key;
}

document.addEventListener("input", ({ target }) => state.host && target.dataset.key && set({ [target.dataset.key]: read(target) }));
