// Makes the page show the state. It runs after every change, and reads nothing else.

import * as parts from "./parts.js";
import { describe } from "./phases.js";
import { canMute, canTalk, isMuted, isOver, microphoneIsOpen, needsStart, phase, state } from "./state.js";
import { $, el, withCode } from "./web/dom.js";
import { Conversation, Glance } from "./web/panel.js";

// These are read out by a screen reader. The others are heard anyway, and it would talk into the microphone.
const ANNOUNCED = ["unpaired", "ended", "offline", "keeping", "lost", "away", "failed", "no signal", "muted"];

export const glance = new Glance($("glance"));
const conversation = new Conversation($("lines"), parts.lineWords);

// A live region is read out again whenever it is written.
function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

// An element stays for as long as its value does, so that it keeps its focus and its place in a long text.
function list(parent, values, make) {
  const wanted = new Map(values.map((value) => [JSON.stringify(value), value]));
  for (const child of [...parent.children]) if (!wanted.has(child.key)) child.remove();
  [...wanted].forEach(([key, value], index) => {
    const there = parent.children[index] ?? null;
    if (there?.key !== key) parent.insertBefore(Object.assign(make(value), { key }), there);
  });
  while (parent.children.length > wanted.size) parent.lastChild.remove();
}

function howToAnswer({ isAloud }) {
  if (!isAloud) return "Answer in the agent's window. This one can't be answered by voice.";
  if (isMuted()) return "You are muted. Unmute to answer aloud, or answer in the agent's window.";
  if (needsStart()) return "Press Start to answer aloud, or answer in the agent's window.";
  return `${state.sound && state.onlyWhileHeld ? "Hold the button and answer" : "Answer aloud"}, or in the agent's window.`;
}

function drawHeader(asked) {
  const { view, sound, onlyWhileHeld, notice } = state;
  const now = phase();
  const [title, hint] = describe(now, { ...view, onlyWhileHeld: sound && onlyWhileHeld, needsStart: needsStart() });
  glance.show(now, title, hint);
  write($("announced"), ANNOUNCED.includes(now) ? `${title}. ${hint}` : "");
  document.title = `${asked.length ? "Answer needed" : title} · vocal`;
  write($("project"), view.projects?.join(", ") ?? "");
  list($("notice"), notice ? [notice] : [], ({ text, fix }) => el("span", {}, el("strong", {}, text), " ", ...withCode(fix)));
  $("dismiss").hidden = !notice;
}

function drawConversation(live) {
  for (const line of state.lines.values()) {
    conversation.put(line.who === "permission" ? { ...line, name: line.options.length ? "Question" : "Permission" } : line);
  }
  write($("so-far"), live.wordsSoFar ?? "");
  write($("unfetched"), live.waiting ? `Waiting for ${live.name} to fetch that.` : "");
  $("empty").hidden = isOver() || state.lines.size > 0 || Boolean(live.wordsSoFar);
  $("newest").hidden = state.isAtNewest;
}

function drawCards(asked, { reading }) {
  const first = $("questions").firstChild;
  list($("questions"), asked, parts.question);
  if ($("questions").firstChild !== first) $("questions").scrollTop = 0;
  asked.forEach((question, index) => write($("questions").children[index].querySelector(".how"), howToAnswer(question)));
  $("question").hidden = !asked.length;
  write($("reading-place"), reading ? `Reading ${reading.place}` : "");
  list($("reading-step"), reading?.text ? [reading] : [], parts.step);
  $("reading").hidden = !reading;
  list($("left-out-list"), state.leftOut, parts.leftOut);
  $("left-out").hidden = !state.leftOut.length;
}

function drawControls() {
  const { view, trouble, sound } = state;
  const hadFocus = document.activeElement === $("start");
  $("start").hidden = canTalk() || Boolean(trouble) || view.link !== "browser";
  write($("start"), view.sound === "elsewhere" ? "Use this tab's microphone" : "Start");
  Object.assign($("hold"), { hidden: !canTalk(), ariaDisabled: String(!microphoneIsOpen()), ariaPressed: String(state.isHeld) });
  Object.assign($("mute"), { hidden: !canMute(), ariaPressed: String(isMuted()) });
  $("mode").hidden = !sound;
  $("only-held").checked = state.onlyWhileHeld;
  if (hadFocus && canTalk()) $("hold").focus();
}

export function draw() {
  const live = state.trouble ? {} : state.view;
  // A request stays through a short outage, so that it can still be read.
  const asked = isOver() || state.trouble === "lost" ? [] : (state.view.questions ?? []);
  drawHeader(asked);
  drawConversation(live);
  drawCards(asked, live);
  drawControls();
}
