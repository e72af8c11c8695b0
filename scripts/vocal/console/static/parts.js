// The small views that every section uses.

import { h } from "./view.js";
import { plain } from "./wording.js";

const DOUBLE_CLICK_MS = 500;
const DOUBLE_CLICK_PX = 6;

export const hint = (...children) => h("span", { class: "hint" }, ...children);
export const option = (value, text) => h("option", { key: value, value }, text);
export const empty = (text) => h("p", { class: "empty" }, text);
export const oldMark = (isOld, text = "Out of date") => isOld && h("span", { class: "old-mark" }, text);
export const smallButton = (text, label, onclick) => h("button", { class: "small", type: "button", "aria-label": label, onclick }, text);

export const withCode = (text) => plain(text).split(/`([^`]+)`/).map((piece, index) => (index % 2 ? h("code", {}, piece) : piece));

// A note is `{ kind, message, fix, buttons }`, and any of those may be missing.
export const busy = (message) => ({ kind: "busy", message });
export const failure = ({ message, fix }) => ({ kind: "bad", message, fix });
export const warning = (sentences, buttons) => ({ kind: "warn", message: sentences.filter(Boolean).join(" "), buttons });

export function note(given) {
  const { kind = "", message = "", fix = "", buttons } = given || {};
  const words = kind === "bad" ? [h("strong", {}, plain(message)), withCode(fix)] : withCode(message);
  return h("div", { class: `note ${kind}`, role: "status" }, words, buttons && h("div", {}, buttons));
}

// Between the clicks of a double click, a button may change what it does, or the page may move under the pointer.
// So the second does nothing wherever it lands, and leaves the focus where the first put it.
// Not every pointer counts its clicks, so a quick second one in the same place is known by that change too.
let first;
function ignoreSecondClick(event) {
  if (!event.detail) return;
  const button = event.target.closest("button");
  const click = { name: button?.ariaLabel ?? button?.textContent, x: event.pageX, y: event.pageY, at: event.timeStamp };
  const follows = first && click.at - first.at < DOUBLE_CLICK_MS && Math.hypot(click.x - first.x, click.y - first.y) < DOUBLE_CLICK_PX;
  if ((event.detail > 1 && (first || button)) || (follows && click.name !== first.name)) {
    event.preventDefault();
    event.stopPropagation();
  } else first = event.type === "click" && button && click;
}
for (const kind of ["mousedown", "click"]) addEventListener(kind, ignoreSecondClick, { capture: true });
