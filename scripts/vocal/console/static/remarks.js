// Under each control, why its value is not valid or will have no effect. The server judges, as for the commands.

import { post } from "./api.js";
import { $, capital, debounced, el, fail, latest, smallButton, warn } from "./dom.js";
import * as state from "./state.js";

const next = latest();
const places = [];
let review = { problems: {}, replaced: {}, unready: {} };

function removal() {
  const [key, name] = state.value("endWord") ? ["endWord", "end word"] : ["trailingSilence", "fixed wait"];
  return smallButton(`Remove the ${name}`, null, () => {
    state.set({ [key]: null });
    $("lanes").querySelector(":checked")?.focus();
  });
}

function draw() {
  for (const place of places) {
    const { note, control } = place;
    const key = place.key();
    const [problem, replaced, lack] = [review.problems[key], review.replaced[key], review.unready[key]];
    const source = state.saved.stronger[key];
    if (state.same(place.drawn, (place.drawn = [problem, replaced, lack, source]))) continue;
    if (control) control.ariaInvalid = problem ? "true" : null;
    if (problem) fail(note, { message: problem.error, fix: problem.fix });
    else warn(note, [replaced, lack, source && `${capital(source)} overrides what you save here.`].filter(Boolean));
    if (key === "pace" && replaced) note.append(el("div", {}, removal()));
  }
}

export async function update() {
  try {
    review = await post("review", { settings: state.changes }, next());
  } catch {
    return; // A newer review is on its way, or the footer says that the console is gone.
  }
  draw();
}

export function start() {
  for (const control of document.querySelectorAll("[data-key], #stt-model, #tts-model")) {
    const [label, field] = [control.closest("label"), el("div", { className: "field" })];
    const note = el("div", { id: `remark-${places.length}`, className: "note", role: "status" });
    label.replaceWith(field);
    field.append(label, note);
    control.setAttribute("aria-describedby", [control.getAttribute("aria-describedby"), note.id].filter(Boolean).join(" "));
    places.push({ note, control, key: () => control.dataset.key });
  }
  for (const note of document.querySelectorAll("[data-about]")) {
    const { about } = note.dataset;
    places.push({ note, key: () => state.keysOf("tts")[about] ?? about });
  }
  state.watch(() => [state.changes, state.saved.preferences, state.saved.stronger, state.returns], debounced(update));
  addEventListener("focus", update); // A key may have been put in ~/.env meanwhile.
}
