// The requests that wait for an answer, each in full and as it was written.

import { $, el } from "./web/dom.js";
import { revealed } from "./web/panel.js";

const HOW = {
  aloud: "Answer aloud, or in the agent's window.",
  keyboard: "Answer in the agent's window. This one can't be answered by voice.",
  unmute: "You are muted. Unmute to answer aloud, or answer in the agent's window.",
  start: "Press Start to answer aloud, or answer in the agent's window.",
};
const cards = new Map();

function card({ text, options }) {
  const list = options?.length && el("ol", {}, ...options.map((label) => el("li", {}, revealed(label))));
  const request = el("div", { className: "request", role: "group", ariaLabel: "The whole request", tabIndex: 0 }, el("pre", {}, revealed(text)), list);
  const how = el("span");
  const root = el("div", { className: "asked" }, request, el("p", {}, el("span", { className: "more" }, "Scroll for the rest. "), how));
  // Some systems show no scroll bar until there is scrolling, and the end of a command matters too.
  const markMore = () => root.classList.toggle("has-more", request.scrollHeight - request.scrollTop - request.clientHeight > 4);
  const resized = new ResizeObserver(() => requestAnimationFrame(markMore));
  request.onscroll = markMore;
  resized.observe(request);
  return { root, how, resized };
}

// Each request gets a card of its own, which therefore opens at its top. `instead` is how to answer where the
// page knows that a spoken answer would not arrive.
export function show(questions, instead) {
  const wanted = new Map(questions.map((question) => [JSON.stringify([question.id, question.text, question.options]), question]));
  for (const [key, { root, resized }] of cards) {
    if (wanted.has(key)) continue;
    resized.disconnect();
    root.remove();
    cards.delete(key);
    $("questions").scrollTop = 0;
  }
  for (const [key, question] of wanted) {
    if (!cards.has(key)) $("questions").append(cards.set(key, card(question)).get(key).root);
    cards.get(key).how.textContent = HOW[(question.answer !== "keyboard" && instead) || question.answer];
  }
  $("question").hidden = !cards.size;
}
