// Under each control, why its value is not valid or will have no effect. The server judges, as for the commands.

import { answer } from "./answers.js";
import { post } from "./api.js";
import { choose } from "./pace.js";
import { failure, note, smallButton, warning } from "./parts.js";
import { keysOf, value } from "./settings.js";
import { state } from "./state.js";
import { put } from "./view.js";
import { el } from "./web/dom.js";
import { capital } from "./wording.js";

const NOTHING = { problems: {}, replaced: {}, warnings: {} };

export const reviewing = () =>
  answer("review", { settings: state.changes }, (body, signal) => post("review", body, signal), {
    asOf: [state.host.preferences, state.host.models.map(({ state, progress }) => [state, progress])],
    isTyped: true,
  });
export const review = () => reviewing().value ?? NOTHING;

function removal() {
  const [key, name] = value("endWord") ? ["endWord", "end word"] : ["trailingSilence", "fixed wait"];
  return smallButton(`Remove the ${name}`, undefined, () => choose({ [key]: null }));
}

function remark(key) {
  const [{ problems, replaced, warnings }, source] = [review(), state.host.stronger[key]];
  if (problems[key]) return failure({ message: problems[key].error, fix: problems[key].fix });
  const overridden = source && `${capital(source)} overrides what you save here.`;
  return warning([replaced[key], warnings[key], overridden], key === "pace" && replaced.pace && [removal()]);
}

export function start() {
  document.querySelectorAll("[data-key], #stt-model, #tts-model").forEach((control, index) => {
    const [label, field] = [control.closest("label"), el("div", { className: "field" })];
    const help = label.nextElementSibling?.matches(".help") ? [label.nextElementSibling] : [];
    label.replaceWith(field);
    field.append(label, ...help, el("div", { id: `remark-${index}` }));
    control.setAttribute("aria-describedby", [control.getAttribute("aria-describedby"), `remark-${index}`].filter(Boolean).join(" "));
  });
}

export function drawSection() {
  for (const field of document.querySelectorAll(".field")) {
    const control = field.querySelector("input, select, textarea");
    const found = remark(control.dataset.key);
    control.ariaInvalid = found.kind === "bad" ? "true" : null;
    put(field.lastChild, note(found));
  }
  for (const place of document.querySelectorAll("[data-about]")) {
    const { about } = place.dataset;
    put(place, note(remark(keysOf("tts")[about] ?? about)));
  }
}
