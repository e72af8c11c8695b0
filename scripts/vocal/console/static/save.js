// Saving, resetting, and the command lines that match the page.

import { get, post, request } from "./api.js";
import { $, attempt, debounced, el, fail, hint, latest, smallButton, tell } from "./dom.js";
import * as state from "./state.js";

const COMMANDS = { turn: "Hold a turn with these settings", speak: "Say the sample" };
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
    const lines = await post("commands", { settings: state.changes }, nextCommands());
    const blocks = Object.entries(lines).map(([name, line]) => {
      // A flag is kept in one piece, as a line may otherwise break between its dashes.
      const pieces = line.split(/(--[\w-]+=)/).map((piece, index) => (index % 2 ? el("span", {}, piece) : piece));
      const block = el("pre", {}, ...pieces);
      const button = smallButton("Copy", `Copy: ${COMMANDS[name]}`, () => copy(block));
      return el("div", {}, el("div", { className: "between" }, el("h3", {}, COMMANDS[name]), button), block);
    });
    const flagless = Object.entries(state.changes).some(([key, value]) => key === "pronunciations" || value === null || value.length === 0);
    $("commands").replaceChildren(...blocks, flagless ? hint("No flag sets a pronunciation or clears a saved value, so save those first.") : "");
  });
}

function drawUnsaved() {
  $("unsaved").textContent = count() ? `${count()} unsaved change${count() > 1 ? "s" : ""}` : "Everything is saved";
  $("unsaved").classList.toggle("dirty", count() > 0);
  $("discard").hidden = !count();
  $("save").ariaDisabled = String(!count());
}

function drawOverridden() {
  const names = Object.entries(state.saved.overridden).map(([key, variable]) => `${key} (${variable})`);
  const text = `The environment, ~/.env or the profile is stronger than what you save for: ${names.join(", ")}.`;
  tell($("overridden"), names.length ? text : "", "warn");
  $("path").textContent = state.saved.path;
}

// Another tab saved first. Its values are loaded, and these changes stay on top for the user to judge.
async function merge() {
  state.adopt(await get("preferences"), state.changes);
  const text = "The preferences were changed somewhere else, so nothing was saved. The page now shows them, with your changes on top. Check them, then try again.";
  tell($("save-note"), text, "warn");
}

async function store(method, sent) {
  if (isSaving) return;
  isSaving = true;
  const before = { ...state.changes };
  try {
    const answer = await (await request("preferences", { method, body: { ...sent, revision: state.saved.revision } })).json();
    const since = Object.entries(state.changes).filter(([key, value]) => value !== before[key]);
    state.adopt(answer, Object.fromEntries(since));
    const masked = Object.keys(sent).filter((key) => key in answer.overridden);
    tell($("save-note"), masked.length ? `Saved, but the environment or the profile still decides ${masked.join(", ")}.` : "", "warn");
  } catch (error) {
    if (error.status === 409) await merge().catch((other) => fail($("save-note"), other));
    else fail($("save-note"), error);
  } finally {
    isSaving = false;
  }
}

function save() {
  const mistyped = document.querySelector("[data-key]:invalid");
  if (mistyped) {
    mistyped.closest("details")?.setAttribute("open", "");
    mistyped.reportValidity();
  } else if (count()) store("POST", state.changes);
}

export function start() {
  state.watch(count, drawUnsaved);
  state.watch(() => state.saved.revision, drawOverridden);
  state.watch(() => [state.changes, state.saved.revision], debounced(drawCommands));
  $("save").onclick = save;
  $("discard").onclick = () => {
    state.adopt(state.saved);
    tell($("save-note"));
    $("save").focus();
  };
  $("reset").onclick = () => $("confirm").showModal();
  $("confirm").onsubmit = ({ submitter }) => void (submitter.value === "reset" && store("DELETE", {}));
  addEventListener("beforeunload", (event) => count() && event.preventDefault());
}
