// The words that were taught by voice, each with its project.

import { get, post } from "./api.js";
import { $, el, fail, hint, smallButton, tell } from "./dom.js";
import * as state from "./state.js";

async function show(answer) {
  try {
    const { projects } = await answer;
    const rows = Object.entries(projects).flatMap(([project, terms]) => terms.map((term) => row(project, term)));
    $("learnt").replaceChildren(...rows);
    $("learnt").hidden = !rows.length;
    tell($("learnt-note"));
  } catch (error) {
    if (error.status) fail($("learnt-note"), error); // The page says elsewhere that the console is away.
  }
}

function row(project, term) {
  const name = project.split("/").at(-1) || "every project";
  const forget = smallButton("Forget", `Forget ${term} in ${name}`, () => show(post("learnt", { project, term })));
  return el("li", {}, el("code", {}, term), hint(`learnt in ${name}`), forget);
}

export function start() {
  state.watch(() => state.returns, () => show(get("learnt")));
}
