// A control for each setting that has no place of its own on the page, made from the settings model.

import { $, el, option } from "./dom.js";
import * as state from "./state.js";
import { duration } from "./wording.js";

const DURATIONS_S = [10, 30, 60, 120, 240, 480, 1440, 10080].map((minutes) => 60 * minutes);
const DRAWN_BY_HAND = ["pace", "pronunciations"];

function labelled(key, { kind, label, choices }) {
  const fallback = state.saved.defaults[key];
  const control = {
    switch: () => el("input", { type: "checkbox" }),
    choice: () => el("select", {}, ...(fallback ? [] : [option("", "Not set")]), ...choices.map((word) => option(word, word))),
    duration: () => el("select", {}, ...DURATIONS_S.map((seconds) => option(seconds, duration(seconds)))),
    number: () => el("input", { inputMode: "decimal", autocomplete: "off" }),
    text: () => el("input", { autocomplete: "off" }),
  }[kind]();
  state.bind(control, key);
  return kind === "switch" ? el("label", { className: "tick" }, control, label) : el("label", {}, label, control);
}

export function start() {
  const ofProviders = Object.values(state.saved.providers).flatMap(Object.values).flatMap(Object.values);
  const placed = [...document.querySelectorAll("[data-key]")].map(({ dataset }) => dataset.key);
  const taken = new Set([...DRAWN_BY_HAND, ...ofProviders, ...placed]);
  const others = Object.entries(state.saved.controls).filter(([key]) => !taken.has(key));
  others.sort(([, a], [, b]) => (a.kind === "switch") - (b.kind === "switch"));
  $("session-fields").append(...others.map(([key, about]) => labelled(key, about)));
  // An emptied field means the default, so it shows that.
  for (const control of document.querySelectorAll(":is(input, textarea)[data-key]:not([type=checkbox], [placeholder])")) {
    control.placeholder = state.saved.defaults[control.dataset.key] ?? "";
  }
}
