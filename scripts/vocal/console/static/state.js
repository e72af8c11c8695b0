// The saved preferences, the changes on top of them, and the controls bound to both by `data-key`.

const NAMES = { local: "Local", elevenlabs: "ElevenLabs", mlx: "Qwen3-TTS on MLX", openai: "OpenAI-compatible" };
const watchers = [];
const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);

export let saved;
export const changes = {};

export const value = (key) => (key in changes ? changes[key] : saved.preferences[key]);
export const providerName = (name) => NAMES[name] ?? name;
export const chosen = (kind) => (kind === "tts" && value("ttsProvider")) || value("sttProvider");
// The provider's preference keys, as `voice`, `rate` and `model`.
export const keysOf = (kind) => saved.providers[kind][chosen(kind)] ?? {};

// Runs `work` now, and again whenever what `read` gives has changed.
export function watch(read, work) {
  let last;
  const check = () => {
    const now = JSON.stringify([read()]);
    if (now === last) return;
    last = now;
    work();
  };
  watchers.push(check);
  check();
}

function fill(control) {
  const { key } = control.dataset;
  const current = value(key);
  if (control.type === "checkbox") control.checked = current;
  else control.value = Array.isArray(current) ? current.join(", ") : (current ?? "");
  if (control.options?.length && control.selectedIndex < 0 && current) {
    // Part of a device's name, or one that is unplugged.
    control.append(new Option(current, current, false, true));
  }
}

function read(control) {
  if (control.type === "checkbox") return control.checked;
  const text = control.value.trim();
  if (control.dataset.key === "vocabulary") return text.split(/[,\n]/).map((term) => term.trim()).filter(Boolean);
  return text && control.type === "number" ? Number(text) : text || null;
}

export function refresh(except) {
  for (const watcher of watchers) watcher();
  for (const control of document.querySelectorAll("[data-key]")) {
    // What is being typed, or was mistyped, is left for the user to finish.
    if (control !== except && control.validity.valid) fill(control);
  }
}

export function set(values, source) {
  for (const [key, given] of Object.entries(values)) {
    changes[key] = given ?? saved.defaults[key];
    if (same(changes[key], saved.preferences[key])) delete changes[key];
  }
  refresh(source);
}

// Takes what the server holds. `kept` are the changes to lay over it again.
export function adopt(answer, kept = {}) {
  saved = answer;
  const again = { ...kept };
  for (const key of Object.keys(changes)) delete changes[key];
  set(again);
  document.querySelectorAll("[data-key]").forEach(fill);
}

export function bind(control, key) {
  if (key) control.dataset.key = key;
  else delete control.dataset.key;
}

document.addEventListener("input", ({ target }) => {
  if (saved && target.dataset.key && target.validity.valid) set({ [target.dataset.key]: read(target) }, target);
});
document.addEventListener("change", ({ target }) => target.dataset.key && target.reportValidity());
