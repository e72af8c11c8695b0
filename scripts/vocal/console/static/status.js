// Providers' checks, the service, keys, models, and the progress of whatever is under way.

import { get, post, slow, watched } from "./api.js";
import { $, attempt, el, fail, hint, megabytes, onPress, option, seconds, smallButton, tell } from "./dom.js";
import * as state from "./state.js";

const SERVICE = {
  ready: ["good", "Running, with its models warm."],
  warming: ["", "Running, and loading its models."],
  stopped: ["", "Not running. It starts when it is first needed."],
  off: ["", "Turned off, so each command loads its own models."],
  unresponsive: ["bad", "Not answering. Run `vocal restart`."],
};
const MODEL = { installed: "Installed", not_installed: "Not installed", incomplete: "Partly downloaded", damaged: "Damaged" };
const POLL_MS = 600;
const installing = new Set();
let timer, drawn;

function row(mood, title, detail, action) {
  const about = el("div", { className: "about" }, el("b", {}, title), detail);
  return el("li", {}, el("span", { className: `dot ${mood}` }), about, action);
}

function checkRow(kind, provider) {
  const title = `${kind === "tts" ? "Speaking" : "Hearing"} · ${state.providerName(provider)}`;
  const note = el("div", { role: "status" });
  const button = smallButton("Check", `Check ${title}`);
  const item = row("", title, note, button);
  const keys = state.saved.providers[kind][provider];
  const mark = (mood) => (item.firstChild.className = `dot ${mood}`);
  state.watch(
    () => [keys.voice, keys.model, "language"].map((key) => key && state.value(key)),
    () => {
      mark("");
      tell(note, `Not checked yet. ${keys.remote ? "It sends your words to a server." : "Nothing leaves this machine."}`);
    },
  );
  onPress(button, () =>
    attempt(note, "Checking…", async () => {
      const answer = await watched(() => post("check", { kind, provider, settings: state.changes }));
      mark(answer.ok ? "good" : "bad");
      if (!answer.ok) throw answer;
      return `${answer.message}.`;
    }),
  );
  return item;
}

async function install(model) {
  installing.add(model.name);
  await attempt($("status-note"), `Installing ${model.name}…`, async () => {
    await watched(() => post("install", { name: model.name }));
    return `Installed ${model.name}.`;
  });
  installing.delete(model.name);
}

function modelRow(model) {
  const here = model.state === "installed";
  const size = here ? model.sizeBytes : model.downloadBytes;
  const facts = [MODEL[model.state], size && megabytes(size), model.inUse && "in use", model.about];
  const verb = model.state === "damaged" ? "Repair" : "Install";
  const button = !here && smallButton(verb, `${verb} ${model.name}`, () => installing.has(model.name) || install(model));
  const mood = here ? "good" : model.state === "damaged" ? "bad" : "";
  return row(mood, model.name, hint(facts.filter(Boolean).join(" · ")), button);
}

function taskRow({ label, done, total, unit }) {
  const amount = { bytes: megabytes, seconds }[unit] ?? String;
  const bar = el("progress", { ariaLabel: label, ...(total && { max: total, value: done }) });
  return el("li", {}, el("span", {}, label), hint(amount(done), total && ` of ${amount(total)}`), bar);
}

function draw({ service, keys, models, profile }) {
  const [mood, text] = SERVICE[service.state];
  const note = (words) => el("div", { className: "note" }, words);
  $("facts").replaceChildren(
    row(mood, "Service", note(text)),
    ...(profile ? [row("good", "Profile", note(profile))] : []),
    ...Object.entries(keys).map(([name, set]) =>
      row(set ? "good" : "", name, note(set ? "Set." : "Not set. To use that provider, put it in ~/.env.")),
    ),
  );
  $("models").replaceChildren(...models.map(modelRow));
  const lacking = models.filter((model) => model.inUse && model.state !== "installed").length;
  const installed = models.filter((model) => model.state === "installed").length;
  $("models-summary").textContent = `${installed} installed${lacking ? `, ${lacking} to download on first use` : ""}`;
  const whispers = models.filter((model) => /whisper/i.test(model.name));
  $("whisper-models").replaceChildren(...whispers.map(({ name, about }) => option(name.replace(/^[^/]+\//, ""), about)));
}

async function poll() {
  timer = undefined;
  const wasBusy = slow.count > 0;
  try {
    const { tasks, ...status } = await get("status");
    $("tasks").replaceChildren(...tasks.map(taskRow));
    // Drawn again only on a change, which would take the focus from an Install button.
    const shown = JSON.stringify(status, (key, value) => (key === "sizeBytes" ? undefined : value));
    if (shown !== drawn) draw(status);
    drawn = shown;
    if (tasks.length || wasBusy || status.service.state === "warming") pollSoon();
  } catch (error) {
    $("tasks").replaceChildren();
    fail($("status-note"), error);
  }
}

function pollSoon() {
  timer ??= setTimeout(poll, POLL_MS);
}

export function start() {
  const rows = Object.entries(state.saved.providers).flatMap(([kind, providers]) =>
    Object.keys(providers).map((provider) => ({ kind, provider, item: checkRow(kind, provider) })),
  );
  state.watch(
    () => [state.chosen("tts"), state.chosen("stt")],
    () => {
      for (const { kind, provider, item } of rows) $(state.chosen(kind) === provider ? "checks" : "other-checks").append(item);
    },
  );
  state.watch(() => state.saved.revision, poll);
  slow.addEventListener("change", pollSoon);
  addEventListener("focus", pollSoon);
}
