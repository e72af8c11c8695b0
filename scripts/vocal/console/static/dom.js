// The console's small elements, notes and buttons.

import { $, el, withCode } from "./web/dom.js";
import { plain } from "./wording.js";

export { $, el };
const DOUBLE_CLICK_MS = 500;

export const hint = (...children) => el("span", { className: "hint" }, ...children);
export const option = (value, text) => el("option", { value }, text);
export const capital = (text) => text[0].toUpperCase() + text.slice(1);
export const seconds = (value) => `${value.toFixed(1)}\u00a0s`;
export const megabytes = (bytes) => `${Math.round(bytes / 1e6).toLocaleString("en")} MB`;

export function smallButton(text, ariaLabel, onclick) {
  return el("button", { className: "small", type: "button", ariaLabel, onclick }, text);
}

export function tell(note, text = "", kind = "") {
  note.className = `note ${kind}`;
  note.textContent = text;
}

// The reason of an abort that the user asked for, where others come from newer work.
export const CANCELLED = new DOMException("The user cancelled it.", "AbortError");

export const warn = (note, sentences) => {
  tell(note, "", "warn");
  if (sentences.length) note.append(...withCode(plain(sentences.join(" "))));
};

export function fail(note, error, ...more) {
  note.className = error.status === 0 ? "note bad offline" : "note bad";
  note.replaceChildren(el("strong", {}, plain(error.message)), ...withCode(plain(error.fix ?? "")), ...more);
}

// Shows that `work` is under way, and why if it fails. Work that the user cancelled has not failed.
export async function attempt(note, doing, work) {
  tell(note, doing, "busy");
  try {
    tell(note, (await work()) ?? "");
  } catch (error) {
    if (error.name !== "AbortError") fail(note, error);
  }
}

// Ignores presses while one is being handled. Unlike `disabled`, that keeps the keyboard's focus.
export function onPress(button, work) {
  button.addEventListener("click", async () => {
    if (button.ariaDisabled === "true") return;
    button.ariaDisabled = "true";
    try {
      await work();
    } finally {
      button.ariaDisabled = "false";
    }
  });
  return button;
}

// For a button that starts and ends something, which a double click would do both of.
export function onStartOrEnd(button, isRunning, start, end) {
  let pressedAt = -Infinity;
  let wasRunning;
  button.addEventListener("click", ({ detail, timeStamp }) => {
    const running = Boolean(isRunning());
    // Not every pointer counts its clicks.
    if (detail > 1 || (running !== wasRunning && timeStamp - pressedAt < DOUBLE_CLICK_MS)) return;
    [pressedAt, wasRunning] = [timeStamp, running];
    (running ? end : start)();
  });
}

// Each call cancels the one before, and gives the signal for the next.
export function latest() {
  let controller;
  return () => {
    controller?.abort();
    controller = new AbortController();
    return controller.signal;
  };
}

export function debounced(work, waitMs = 250) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(work, waitMs);
  };
}
