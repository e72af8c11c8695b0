// One line about something that happened. It goes with its cause, or when it is dismissed.

import { $, el, withCode } from "./web/dom.js";

const BRIEF_MS = 15000;
let lasts, timer;

// It stays while `holds()` is true. News that has no lasting cause gives none, and goes by itself.
export function notify(text, fix = "", holds = undefined) {
  clearTimeout(timer);
  lasts = holds;
  if (text && !holds) timer = setTimeout(dismiss, BRIEF_MS);
  $("notice").replaceChildren(...(text ? [el("strong", {}, text), " ", ...withCode(fix)] : []));
  $("dismiss").hidden = !text;
}

export const dismiss = () => notify("");

export function review() {
  if (lasts && !lasts()) dismiss();
}

$("dismiss").onclick = () => {
  dismiss();
  $("scroller").focus();
};
