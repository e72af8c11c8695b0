// No model is downloaded until the user has seen its size and agreed, and any download can be cancelled.

import { post, watched } from "./api.js";
import { $, CANCELLED, el, megabytes, smallButton, tell } from "./dom.js";

const underWay = new Map();
const label = (name) => name.replace(/^[^/]+\//, "");

function begin(name) {
  const controller = new AbortController();
  const cancel = () => controller.abort(CANCELLED);
  const row = el("li", { className: "between" }, el("span", {}, `Installing ${label(name)}`), smallButton("Cancel", `Cancel the download of ${label(name)}`, cancel));
  $("downloads").append(row);
  const done = watched(() => post("install", { name }, controller.signal)).finally(() => {
    underWay.delete(name);
    row.remove();
    dispatchEvent(new Event("modelschanged"));
  });
  return { done, cancel };
}

// A download belongs to no one job, so that changing some other setting does not lose it.
export function install(name) {
  if (!underWay.has(name)) underWay.set(name, begin(name));
  return underWay.get(name);
}

const whenAborted = (signal) =>
  new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason), { once: true }));

function ask(note, models) {
  const sized = models.map(({ name, bytes }) => `${label(name)} (${bytes ? `about ${megabytes(bytes)}` : "of unknown size, which may be gigabytes"})`);
  return new Promise((resolve, reject) => {
    const button = (text, settle) =>
      smallButton(text, null, () => {
        // The button is about to go, and would take the focus with it.
        Object.assign(note, { tabIndex: -1 }).focus();
        settle(CANCELLED);
      });
    tell(note, `This needs ${sized.join(" and ")}, which is not on this machine yet.`, "warn");
    note.append(el("div", {}, button("Download", resolve), button("Not now", reject)));
  });
}

// Resolves once the models for `kinds` ("tts", "stt" or both) are there. It asks in `note`.
export async function ensure(kinds, settings, note, signal) {
  const { models } = await post("downloads", { kinds, settings }, signal);
  if (!models.length) return;
  const [doing, aborted] = [note.textContent, whenAborted(signal)];
  const unasked = models.filter(({ name }) => !underWay.has(name));
  let download;
  try {
    if (unasked.length) await Promise.race([ask(note, unasked), aborted]);
    for (const { name } of models) {
      tell(note, `Downloading ${label(name)}…`, "busy");
      await Promise.race([(download = install(name)).done, aborted]);
    }
  } catch (error) {
    if (error === CANCELLED) {
      download?.cancel();
      tell(note, download ? "The download was cancelled." : "Nothing was downloaded.");
    }
    throw error;
  }
  tell(note, doing, "busy");
}
