// Providers' checks, what `vocal doctor` finds, models, and the progress of whatever is under way.

import { get, post, slow, watched } from "./api.js";
import { $, attempt, CANCELLED, capital, el, fail, hint, latest, megabytes, onPress, option, seconds, smallButton, tell } from "./dom.js";
import * as downloads from "./downloads.js";
import * as state from "./state.js";

const MODEL = { installed: "Installed", not_installed: "Not installed", incomplete: "Partly downloaded", damaged: "Damaged" };
const DIAGNOSED = ["inputDevice", "outputDevice", "sttProvider", "ttsProvider"];
const POLL_MS = 600;
const nextFindings = latest();
let timer, drawn, service;

function row(mood, title, detail, action) {
  const about = el("div", { className: "about" }, el("b", {}, title), detail);
  return el("li", {}, el("span", { className: `dot ${mood}` }), about, action);
}

function checkRow(kind, provider) {
  const title = `${kind === "tts" ? "Speaking" : "Hearing"} · ${state.providerName(provider)}`;
  const note = el("div", { role: "status" });
  const button = smallButton("Check", `Check ${title}`);
  const item = row("", title, note, button);
  const { remote, voice, model } = state.keysOf(kind, provider);
  const mark = (mood) => (item.firstChild.className = `dot ${mood}`);
  const settings = () => ({ ...state.pick([voice, model, kind === "stt" && "language"].filter(Boolean)), [`${kind}Provider`]: provider });
  const next = latest();
  state.watch(
    () => [settings(), state.returns],
    () => {
      next();
      mark("");
      tell(note, `Not checked yet. ${remote ? "It sends your words to a server." : "Nothing leaves this machine."}`);
    },
  );
  onPress(button, () =>
    attempt(note, "Checking…", async () => {
      const signal = next();
      mark("");
      try {
        await downloads.ensure(kind, settings(), note, signal);
        const answer = await watched(() => post("check", { kind, settings: settings() }, signal));
        if (!answer.ok) throw answer;
        mark("good");
        return `${answer.message}.`;
      } catch (error) {
        if (error.name !== "AbortError") mark("bad");
        throw error;
      }
    }),
  );
  return item;
}

function findingRow({ name, ok, detail, fix }) {
  const note = el("div", { className: "note" }, detail);
  if (ok === false) fail(note, { message: detail, fix });
  return row({ true: "good", false: "bad" }[ok] ?? "", capital(name), note);
}

// The host's microphone is opened only when the user asks.
function diagnose(listen) {
  return attempt($("doctor-note"), "Looking…", async () => {
    const body = { listen, settings: state.pick(DIAGNOSED) };
    const { checks } = await post("doctor", body, nextFindings()).catch((error) => {
      if (error.name !== "AbortError") $("findings").replaceChildren();
      throw error;
    });
    $("findings").replaceChildren(...checks.map(findingRow));
    if (listen) dispatchEvent(new Event("rescanned"));
  });
}

function install({ name }) {
  attempt($("status-note"), `Installing ${name}…`, async () => {
    try {
      await downloads.install(name).done;
    } catch (error) {
      if (error !== CANCELLED) throw error;
      return "The download was cancelled.";
    }
    return `Installed ${name}.`;
  });
}

function modelRow(model) {
  const here = model.state === "installed";
  const size = here ? model.sizeBytes : model.downloadBytes;
  const facts = [MODEL[model.state], size && megabytes(size), model.inUse && "in use", model.about];
  const verb = model.state === "damaged" ? "Repair" : "Install";
  const button = !here && smallButton(verb, `${verb} ${model.name}`, () => install(model));
  const mood = here ? "good" : model.state === "damaged" ? "bad" : "";
  return row(mood, model.name, hint(facts.filter(Boolean).join(" · ")), button);
}

function taskRow({ label, done, total, unit }) {
  const amount = { bytes: megabytes, seconds }[unit] ?? String;
  const bar = el("progress", { ariaLabel: label, ...(total && { max: total, value: done }) });
  return el("li", {}, el("span", {}, label), hint(amount(done), total && ` of ${amount(total)}`), bar);
}

function draw({ keys, models, profile }) {
  const { ELEVENLABS_API_KEY: _amongFindings, ...otherKeys } = keys;
  const note = (words) => el("div", { className: "note" }, words);
  $("facts").replaceChildren(
    ...(profile ? [row("good", "Profile", note(profile))] : []),
    ...Object.entries(otherKeys).map(([name, set]) =>
      row(set ? "good" : "", name, note(set ? "Set." : "Not set. To use that provider, put it in ~/.env.")),
    ),
  );
  $("models").replaceChildren(...models.map(modelRow));
  const lacking = models.filter((model) => model.inUse && model.state !== "installed").length;
  const installed = models.filter((model) => model.state === "installed").length;
  $("models-summary").textContent = `${installed} installed${lacking ? `, ${lacking} to download on first use` : ""}`;
  const recognizers = models.filter((model) => /whisper|parakeet/i.test(model.name));
  const valueOf = (name) => (/parakeet/.test(name) ? "parakeet" : name.replace(/^[^/]+\//, ""));
  $("stt-models").replaceChildren(...recognizers.map(({ name, about }) => option(valueOf(name), about)));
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
    // Using a model may have started the service.
    if (service && service !== status.service.state) diagnose(false);
    service = status.service.state;
    drawn = shown;
    if (tasks.length || wasBusy || status.service.state === "warming") pollSoon();
  } catch {
    $("tasks").replaceChildren(); // The footer says why.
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
  state.watch(() => [state.saved.revision, state.returns], poll);
  state.watch(() => [state.pick(DIAGNOSED), state.returns], () => diagnose(false));
  onPress($("diagnose"), () => diagnose(true));
  slow.addEventListener("change", pollSoon);
  slow.addEventListener("done", () => slow.count || $("tasks").replaceChildren());
  addEventListener("focus", pollSoon);
}
