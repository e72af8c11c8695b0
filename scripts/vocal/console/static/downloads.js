// No model is downloaded until the user has seen its size and agreed, and any download can be cancelled.

import { post } from "./api.js";
import { Cancelled } from "./jobs.js";
import { busy, hint, smallButton, warning } from "./parts.js";
import { state, update } from "./state.js";
import * as sync from "./sync.js";
import { $, draw, h } from "./view.js";
import { megabytes, seconds } from "./wording.js";

const label = (name) => name.replace(/^[^/]+\//, "");

// A download belongs to no one job, so that changing some other setting does not lose it.
export function install(name) {
  if (!state.downloads[name]) {
    const controller = new AbortController();
    const done = post("install", { name }, controller.signal).finally(() => {
      delete state.downloads[name];
      return sync.look();
    });
    state.downloads[name] = { done, cancel: () => controller.abort(new Cancelled("The download was cancelled.")) };
    update();
  }
  return state.downloads[name];
}

function ask(run, models) {
  const sized = models.map(({ name, bytes }) => `${label(name)} (${bytes ? `about ${megabytes(bytes)}` : "of unknown size, which may be gigabytes"})`);
  return new Promise((resolve, reject) => {
    const buttons = [smallButton("Download", undefined, resolve), smallButton("Not now", undefined, () => reject(new Cancelled("Nothing was downloaded.")))];
    run.say(warning([`This needs ${sized.join(" and ")}, which is not on this machine yet.`], buttons));
  });
}

// Resolves once the models for `kinds` ("tts", "stt" or both) are there. It asks in the note of a job's run.
export async function ensure(kinds, settings, run) {
  const [{ note: doing, signal }, { models }] = [run, await post("downloads", { kinds, settings }, run.signal)];
  if (!models.length) return;
  const ended = new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
  const unasked = models.filter(({ name }) => !state.downloads[name]);
  if (unasked.length) await Promise.race([ask(run, unasked), ended]);
  for (const { name } of models) {
    run.say(busy(`Downloading ${label(name)}…`));
    const download = install(name);
    // Only a run that the user cancelled has a message. One that newer work replaced leaves the download to that.
    ended.catch(({ message }) => message && download.cancel());
    await Promise.race([download.done, ended]);
  }
  run.say(doing);
}

function taskRow({ label, done, total, unit }) {
  const amount = { bytes: megabytes, seconds }[unit] ?? String;
  const bar = h("progress", { "aria-label": label, ...(total && { max: total, value: done }) });
  return h("li", {}, h("span", {}, label), hint(amount(done), total && ` of ${amount(total)}`), bar);
}

export function drawSection() {
  const rows = Object.entries(state.downloads).map(([name, { cancel }]) =>
    h("li", { key: name, class: "between" }, h("span", {}, `Installing ${label(name)}`), smallButton("Cancel", `Cancel the download of ${label(name)}`, cancel)),
  );
  draw($("downloads"), rows);
  draw($("tasks"), sync.isBusy() && state.host.tasks.map(taskRow));
}
