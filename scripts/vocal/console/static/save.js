// Saving, resetting, and the command lines that match the page.

import { post } from "./api.js";
import { $, attempt, debounced, el, fail, hint, latest, smallButton, tell, warn } from "./dom.js";
import * as remarks from "./remarks.js";
import * as state from "./state.js";
import * as sync from "./sync.js";
import { named } from "./wording.js";

const COMMANDS = { turn: "Hold a turn with these settings", session: "Start a session with them", speak: "Say the sample" };
const nextCommands = latest();
const count = () => Object.keys(state.changes).length;
let isSaving = false;

async function copy(block) {
  getSelection().selectAllChildren(block);
  try {
    await navigator.clipboard.writeText(block.textContent);
    tell($("keep-note"), "Copied.");
  } catch {
    tell($("keep-note"), "The browser does not allow copying here. The command is selected for you.");
  }
}

function drawCommands() {
  attempt($("keep-note"), "", async () => {
    const { saveFirst, ...lines } = await post("commands", { settings: state.changes }, nextCommands()).catch((error) => {
      if (error.name !== "AbortError") $("commands").replaceChildren();
      throw error;
    });
    const blocks = Object.entries(lines).map(([name, line]) => {
      // A flag is kept in one piece, as a line may otherwise break between its dashes.
      const pieces = line.split(/(--[\w-]+=)/).map((piece, index) => (index % 2 ? el("span", {}, piece) : piece));
      const block = el("pre", {}, ...pieces);
      const button = smallButton("Copy", `Copy: ${COMMANDS[name]}`, () => copy(block));
      return el("div", {}, el("div", { className: "between" }, el("h3", {}, COMMANDS[name]), button), block);
    });
    const caveat = `A command line can't clear a saved value, so these still use your saved ${saveFirst.map(named).join(", ")}. Save first.`;
    $("commands").replaceChildren(...blocks, saveFirst.length ? hint(caveat) : "");
  });
}

function drawUnsaved() {
  $("unsaved").textContent = count() ? `${count()} unsaved change${count() > 1 ? "s" : ""}` : "Everything is saved";
  $("unsaved").classList.toggle("dirty", count() > 0);
  $("discard").hidden = !count();
  $("save").ariaDisabled = String(!count());
}

function drawOverridden() {
  const names = Object.entries(state.saved.stronger).map(([key, source]) => `${named(key)} (${source})`);
  warn($("overridden"), [names.length && `Saving has no effect on ${names.join(", ")}.`, ...state.saved.ignored].filter(Boolean));
}

async function showMistake() {
  await remarks.update();
  const control = document.querySelector("[aria-invalid=true]");
  control?.closest("details")?.setAttribute("open", "");
  control?.focus();
}

async function store(how) {
  if (isSaving) return;
  isSaving = true;
  $("unsaved").textContent = "Saving…";
  try {
    warn($("save-note"), await how());
  } catch (error) {
    fail($("save-note"), error);
    if (error.status === 400) showMistake();
  } finally {
    isSaving = false;
    drawUnsaved();
  }
}

export function start() {
  $("path").textContent = state.saved.path;
  state.watch(count, drawUnsaved);
  state.watch(() => [state.saved.stronger, state.saved.ignored], drawOverridden);
  state.watch(() => [state.changes, state.saved.preferences, state.returns], debounced(drawCommands));
  state.watch(() => state.changes, () => tell($("save-note")));
  $("save").onclick = () => count() && store(sync.save);
  $("discard").onclick = () => {
    state.discard();
    $("save").focus();
  };
  $("reset").onclick = () => $("confirm").showModal();
  $("confirm").onsubmit = ({ submitter }) => void (submitter.value === "reset" && store(sync.reset));
  addEventListener("beforeunload", (event) => count() && event.preventDefault());
}
