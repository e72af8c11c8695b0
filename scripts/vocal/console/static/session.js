// A control for each setting that has no place of its own on the page, made from the settings model.

import { option } from "./parts.js";
import { ownKeys, value } from "./settings.js";
import { state } from "./state.js";
import { $, draw, h } from "./view.js";
import { duration } from "./wording.js";

const DURATIONS_S = [10, 30, 60, 120, 240, 480, 1440, 10080].map((minutes) => 60 * minutes);
const DRAWN_BY_HAND = ["pace", "pronunciations"];

function labelled([key, { kind, label, help, choices }]) {
  const bound = { "data-key": key, "aria-describedby": help ? `help-${key}` : undefined };
  const control = {
    switch: () => h("input", { ...bound, type: "checkbox" }),
    choice: () => h("select", bound, !state.host.defaults[key] && option("", "Not set"), choices.map((word) => option(word, word))),
    duration: () => h("select", { ...bound, class: "duration" }),
    number: () => h("input", { ...bound, inputmode: "decimal", autocomplete: "off" }),
    text: () => h("input", { ...bound, autocomplete: "off" }),
  }[kind]();
  return [
    kind === "switch" ? h("label", { class: "tick" }, control, label) : h("label", {}, label, control),
    help && h("p", { id: `help-${key}`, class: "hint help" }, help),
  ];
}

export function start() {
  const { providers, controls, defaults } = state.host;
  const ofProviders = Object.entries(providers).flatMap(([kind, all]) => Object.keys(all).flatMap((name) => ownKeys(kind, name)));
  const placed = [...document.querySelectorAll("[data-key]")].map(({ dataset }) => dataset.key);
  const taken = new Set([...DRAWN_BY_HAND, ...ofProviders, ...placed]);
  const others = Object.entries(controls).filter(([key]) => !taken.has(key));
  draw($("session-fields"), others.sort(([, a], [, b]) => (a.kind === "switch") - (b.kind === "switch")).map(labelled));
  // An emptied field means the default, so it shows that.
  for (const control of document.querySelectorAll(":is(input, textarea)[data-key]:not([type=checkbox], [placeholder])")) {
    control.placeholder = defaults[control.dataset.key] ?? "";
  }
}

export function drawSection() {
  for (const select of document.querySelectorAll("select.duration")) {
    const lengthsS = [...new Set([...DURATIONS_S, value(select.dataset.key)])].sort((a, b) => a - b);
    draw(select, lengthsS.map((lengthS) => option(lengthS, duration(lengthS))));
  }
}
