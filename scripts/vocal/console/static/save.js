// Saving, resetting, and the command lines that match the page.

import { answer, failureOf } from "./answers.js";
import { post } from "./api.js";
import { failure, hint, note, smallButton, warning } from "./parts.js";
import { reviewing } from "./remarks.js";
import { same, state, update } from "./state.js";
import { processes } from "./status.js";
import * as sync from "./sync.js";
import { $, draw, h, put } from "./view.js";
import { named } from "./wording.js";

const count = () => Object.keys(state.changes).length;
const TITLES = {
  turn: () => "Hold a turn with these settings",
  session: () => (count() ? "Save them and start a session" : "Start a session with them"),
  speak: () => "Say the sample",
};
// What was said about a save holds only as long as all of this does.
const circumstances = () => [state.changes, state.host.revision, state.host.setup, state.renewals];

async function copy(name, line) {
  getSelection().selectAllChildren($(`line-${name}`));
  try {
    await navigator.clipboard.writeText(line);
    update({ copied: { line, message: "Copied." } });
  } catch {
    update({ copied: { line, message: "The browser does not allow copying here. The command is selected for you." } });
  }
}

function drawCommands() {
  const ask = (body, signal) => post("commands", body, signal);
  const commands = answer("commands", { settings: state.changes }, ask, { asOf: state.host.preferences, isTyped: true });
  const { saveFirst = [], ...lines } = commands.value ?? {};
  const block = ([name, line]) => {
    // A flag is kept in one piece, as a line may otherwise break between its dashes.
    const pieces = line.split(/(--[\w-]+=)/).map((piece, index) => (index % 2 ? h("span", {}, piece) : piece));
    const button = smallButton("Copy", `Copy: ${TITLES[name]()}`, () => commands.isPending || copy(name, line));
    button.props["aria-disabled"] = String(commands.isPending);
    return h("div", {}, h("div", { class: "between" }, h("h3", {}, TITLES[name]()), button), h("pre", { id: `line-${name}` }, pieces));
  };
  const caveat = `A flag can't clear a saved value, so the turn and the sample still use your saved ${saveFirst.map(named).join(", ")}. Save first.`;
  draw($("commands"), Object.entries(lines).map(block), saveFirst.length && hint(caveat));
  put($("keep-note"), note(failureOf(commands) || (Object.values(lines).includes(state.copied?.line) && state.copied)));
}

async function store(how) {
  if (state.isSaving) return;
  update({ isSaving: true });
  const [said, wasRefused] = await how().then(
    (warnings) => [warning(warnings)],
    (error) => [error.status !== 0 && failure(error), error.status === 400],
  );
  update({ isSaving: false, saveNote: { note: said, wasRefused, holdsFor: circumstances() } });
}

// Once the review says which control a refused save was about, that gets the focus.
function showMistake(saveNote) {
  if (!saveNote?.wasRefused || reviewing().isPending) return;
  saveNote.wasRefused = false;
  queueMicrotask(() => {
    const control = document.querySelector("[aria-invalid=true]");
    control?.closest("details")?.setAttribute("open", "");
    control?.focus();
  });
}

export function start() {
  $("save").onclick = () => count() && store(sync.save);
  $("discard").onclick = () => {
    $("save").focus();
    update({ changes: {} });
  };
  $("reset").onclick = () => $("confirm").showModal();
  $("confirm").onsubmit = ({ submitter }) => void (submitter.value === "reset" && store(sync.reset));
  addEventListener("beforeunload", (event) => count() && event.preventDefault());
}

export function drawSection() {
  const { path, stronger, ignored } = state.host;
  draw($("path"), path);
  const names = Object.entries(stronger).map(([key, source]) => `${named(key)} (${source})`);
  put($("overridden"), note(warning([names.length && `Saving has no effect on ${names.join(", ")}.`, ...ignored])));
  drawCommands();
  const saveNote = same(state.saveNote?.holdsFor, circumstances()) ? state.saveNote : undefined;
  put($("link-note"), note(state.lost ? failure(state.lost) : warning([processes().value?.warning])));
  put($("save-note"), note(saveNote?.note));
  showMistake(saveNote);
  const unsaved = count() ? `${count()} unsaved change${count() > 1 ? "s" : ""}` : "Everything is saved";
  draw($("unsaved"), state.isSaving ? "Saving…" : unsaved);
  $("unsaved").classList.toggle("dirty", count() > 0);
  $("discard").hidden = !count();
  $("save").ariaDisabled = String(!count());
}
