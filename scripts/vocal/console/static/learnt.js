// The words that were taught by voice, by project. One that is forgotten stays in its place, to be put back.

import { post } from "./api.js";
import { Job } from "./jobs.js";
import { failure, hint, note } from "./parts.js";
import { same, state } from "./state.js";
import * as sync from "./sync.js";
import { $, draw, h, put } from "./view.js";

const changing = new Job("learnt", () => ({}));
const nameOf = (project) => project.split("/").at(-1) || "every project";

function change(word, isKnown) {
  if (isKnown && !state.forgotten.some((one) => same(one, word))) state.forgotten.push(word);
  changing.run("", () => post(`learnt/${isKnown ? "forget" : "restore"}`, word).then(sync.look));
}

function chip(project, term) {
  const isKnown = Boolean(state.host.learnt.projects[project]?.includes(term));
  const label = `${isKnown ? "Forget" : "Undo: keep"} ${term} in ${nameOf(project)}`;
  const button = h("button", { "aria-label": label, title: label, onclick: () => change({ project, term }, isKnown) }, isKnown ? "×" : "Undo");
  return h("li", { key: term }, h(isKnown ? "code" : "s", {}, term), button);
}

export function drawSection() {
  const { projects, problem } = state.host.learnt;
  const words = [...Object.entries(projects).flatMap(([project, terms]) => terms.map((term) => ({ project, term }))), ...state.forgotten];
  const groups = [...Map.groupBy(words, ({ project }) => project)].sort(([a], [b]) => a.localeCompare(b));
  const group = ([project, own]) => {
    const terms = [...new Set(own.map(({ term }) => term))].sort((a, b) => a.localeCompare(b));
    return h("div", { key: project }, hint(`Learnt by voice in ${nameOf(project)}`), h("ul", { class: "chips" }, terms.map((term) => chip(project, term))));
  };
  $("learnt").hidden = !words.length;
  draw($("learnt"), groups.map(group));
  put($("learnt-note"), note(problem ? failure(problem) : changing.note));
}
