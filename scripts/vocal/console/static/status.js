// Providers' checks, what `vocal doctor` finds, and the models.

import { answer, failureOf, renew } from "./answers.js";
import { get, post } from "./api.js";
import * as downloads from "./downloads.js";
import { Job } from "./jobs.js";
import { busy, failure, hint, note, smallButton } from "./parts.js";
import { chosen, keysOf, pick } from "./settings.js";
import { state } from "./state.js";
import { EVERY_MS } from "./sync.js";
import { $, draw, h, put } from "./view.js";
import { capital, megabytes, providerName } from "./wording.js";

const MODEL = { installed: "Installed", not_installed: "Not installed", incomplete: "Partly downloaded", damaged: "Damaged" };
const DIAGNOSED = ["inputDevice", "outputDevice", "sttProvider", "ttsProvider"];
const listening = new Job("listening", () => ({ settings: pick(["inputDevice"]) }));
const installing = new Job("installing", () => ({}));

function row(mood, title, detail, action) {
  return h("li", { key: title }, h("span", { class: `dot ${mood}` }), h("div", { class: "about" }, h("b", {}, title), detail), action);
}

function checking(kind, provider) {
  return new Job(`check ${kind} ${provider}`, () => {
    const { voice, model } = keysOf(kind, provider);
    const keys = [voice, model, kind === "stt" && "language"].filter(Boolean);
    return { settings: { ...pick(keys), [`${kind}Provider`]: provider }, setup: state.host.setup };
  });
}

function check(kind, provider) {
  checking(kind, provider).run("Checking…", async (run) => {
    await downloads.ensure(kind, run.settings, run);
    const found = await post("check", { kind, settings: run.settings }, run.signal);
    if (!found.ok) throw found;
    run.keep(found);
    return `${found.message}.`;
  });
}

function checkRow(kind, provider) {
  const [job, title] = [checking(kind, provider).dropIfChanged(), `${kind === "tts" ? "Speaking" : "Hearing"} · ${providerName(provider)}`];
  const where = keysOf(kind, provider).remote ? "It sends your words to a server." : "Nothing leaves this machine.";
  const shown = (job.wasTried && job.note) || { message: `Not checked yet. ${where}` };
  const mood = shown.kind === "bad" ? "bad" : job.result && !job.isOld && !job.isRunning ? "good" : "";
  return row(mood, title, note(shown), smallButton("Check", `Check ${title}`, () => job.isRunning || check(kind, provider)));
}

// The host's microphone is opened only when the user asks.
function checkAll() {
  for (const kind of Object.keys(state.host.providers)) check(kind, chosen(kind));
  listening.run("Listening to the host's microphone…", async (run) => {
    const { checks } = await post("doctor", { listen: true, settings: pick(DIAGNOSED) }, run.signal);
    run.keep(checks.find(({ name }) => name === "microphone"));
    renew();
  });
}

function findingRow({ name, ok, detail, fix }) {
  return row({ true: "good", false: "bad" }[ok] ?? "", capital(name), note(ok === false ? failure({ message: detail, fix }) : { message: detail }));
}

// The service and the session, which start, stop and change by themselves.
export const processes = () =>
  answer("processes", null, (_, signal) => get("processes", signal), { asOf: [state.host.revision, state.host.session, Math.floor(state.lookedAt / EVERY_MS)] });

function drawFindings() {
  const ask = (settings, signal) => post("doctor", { settings }, signal);
  const doctor = answer("doctor", pick(DIAGNOSED), ask, { asOf: state.host.session, isTyped: true });
  // Only finding the microphone says less than listening to it did, so that result stands until the next.
  const heard = !listening.dropIfChanged().isOld && listening.result;
  const found = (doctor.value?.checks ?? []).map((one) => (one.name === "microphone" && one.ok === null && heard) || one);
  draw($("findings"), [...found, ...(processes().value?.checks ?? [])].map(findingRow));
  const isFirst = doctor.isPending && !doctor.value;
  put($("doctor-note"), note(failureOf(doctor) || failureOf(processes()) || (isFirst ? busy("Looking…") : listening.note)));
  $("diagnose").ariaDisabled = String(listening.isRunning);
}

function modelRow(model) {
  const isHere = model.state === "installed";
  const size = isHere ? model.sizeBytes : model.downloadBytes;
  const facts = [MODEL[model.state], size && megabytes(size), model.progress, model.inUse && "in use", model.about];
  const verb = model.state === "damaged" ? "Repair" : "Install";
  const install = () => installing.run(`Installing ${model.name}…`, () => downloads.install(model.name).done.then(() => `Installed ${model.name}.`));
  const mood = isHere ? "good" : model.state === "damaged" ? "bad" : "";
  return row(mood, model.name, hint(facts.filter(Boolean).join(" · ")), !isHere && smallButton(verb, `${verb} ${model.name}`, install));
}

export function start() {
  $("diagnose").onclick = () => listening.isRunning || checkAll();
}

export function drawSection() {
  const { providers, keys, models, profile } = state.host;
  const rows = (isChosen) =>
    Object.entries(providers).map(([kind, all]) => Object.keys(all).map((name) => (name === chosen(kind)) === isChosen && checkRow(kind, name)));
  draw($("checks"), rows(true));
  draw($("other-checks"), rows(false));
  drawFindings();
  const { ELEVENLABS_API_KEY: _amongFindings, ...otherKeys } = keys;
  const keyRow = ([name, isSet]) => row(isSet ? "good" : "", name, note({ message: isSet ? "Set." : "Not set. To use that provider, put it in ~/.env." }));
  draw($("facts"), profile && row("good", "Profile", note({ message: profile })), Object.entries(otherKeys).map(keyRow));
  draw($("models"), models.map(modelRow));
  const lacking = models.filter((model) => model.inUse && model.state !== "installed").length;
  const installed = models.filter((model) => model.state === "installed").length;
  draw($("models-summary"), `${installed} installed${lacking ? `, ${lacking} to download on first use` : ""}`);
  put($("status-note"), note(installing.note));
}
