// The elements for one line, question, step of a reading or left-out utterance. Each is made from its value alone.

import { el } from "./web/dom.js";
import { revealed, words } from "./web/panel.js";

const OUTCOMES = {
  allowed: "Allowed",
  refused: "Refused",
  overtaken: "Refused, since you said something else",
  keyboard: "Closed in the agent's window",
  abandoned: "Abandoned: the agent went on to something else",
  ended: "Still open when the session ended",
};
const DIFF_LINES = { "+": "added", "-": "removed" };

const part = (tag, className, ...children) => el(tag, { className }, ...children);
const scrolling = (tag, ariaLabel, ...children) => el(tag, { role: "group", ariaLabel, tabIndex: 0 }, ...children);

const listed = (options) =>
  options.length && part("ol", "options", ...options.map(({ label, description }) => el("li", {}, revealed(label), description && el("p", {}, revealed(description)))));

export function lineWords(line) {
  const { who, text, outcome, options, choice } = line;
  if (outcome === "scratched") return el("p", { className: "words", title: "Taken back" }, el("s", {}, text));
  if (who !== "permission") return words(line);
  const told = { ...OUTCOMES, answered: `You chose: ${revealed(choice)}`, ran: options.length ? "Answered by key" : "Allowed by key" }[outcome];
  return part("div", "words", scrolling("pre", "The request", revealed(text)), listed(options), part("p", `outcome ${outcome}`, told));
}

export function question({ text, options }) {
  const request = scrolling("div", "The whole request", el("pre", {}, revealed(text)), listed(options));
  request.className = "request";
  const card = part("div", "asked", request, el("p", {}, part("span", "more", "Scroll for the rest. "), part("span", "how")));
  // Some systems show no scroll bar until there is scrolling, and the end of a command matters too.
  const markMore = () => card.classList.toggle("has-more", request.scrollHeight - request.scrollTop - request.clientHeight > 4);
  request.onscroll = markMore;
  new ResizeObserver(() => requestAnimationFrame(markMore)).observe(request);
  return card;
}

export function step({ text }) {
  const lines = text.split("\n");
  const isDiff = lines.every((line) => line[0] in DIFF_LINES);
  return scrolling("pre", "What is being read", ...lines.map((line) => part("span", isDiff ? DIFF_LINES[line[0]] : "", revealed(line))));
}

// `text` is null until it has been recognised, which another person's speech never is.
export function leftOut({ place, why, isUsers, text }) {
  const instead = !isUsers ? "Speech that may be someone else's" : text === null ? "Finding the words…" : "No words could be made out";
  const id = `left-out-${place.join("-")}`;
  const send = el("button", { className: "small", value: JSON.stringify(place) }, "Send");
  send.setAttribute("aria-describedby", id);
  return el("li", {}, el("div", { id }, text ? el("p", {}, text) : part("p", "wordless", instead), part("p", "why", `Because ${why}.`)), send);
}
