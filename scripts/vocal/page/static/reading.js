// The place that is being read aloud, with its lines.

import { $, el } from "./web/dom.js";
import { revealed } from "./web/panel.js";

const KINDS = { "+": "added", "-": "removed" };
let shown;

export function show(reading) {
  const key = JSON.stringify(reading);
  $("reading").hidden = !reading;
  if (key === shown) return;
  shown = key;
  if (!reading) return;
  const lines = reading.text ? reading.text.split("\n") : [];
  const isDiff = lines.every((line) => line[0] in KINDS);
  $("reading-place").textContent = `Reading ${reading.place}`;
  $("reading-text").hidden = !lines.length;
  $("reading-text").replaceChildren(...lines.map((line) => el("span", { className: isDiff ? KINDS[line[0]] : "" }, revealed(line))));
  $("reading-text").scrollTop = 0;
}
