import { Hold } from "./hold.js";
import { Line } from "./line.js";
import { Conversation, el, Glance, revealed } from "./panel.js";
import { peak, Sound } from "./sound.js";
import { describe } from "./states.js";

const $ = (id) => document.getElementById(id);
const glance = new Glance($("glance"));
const conversation = new Conversation($("lines"));
const hold = new Hold($("hold"), () => view.link === "device" && line.tell({ hold: hold.isHeld }));
// These are read out by a screen reader. The others are heard anyway, and it would talk into the microphone.
const ANNOUNCED = ["unpaired", "ended", "offline", "keeping", "away", "failed", "muted"];

let view = {};
let own = "connecting"; // A state that the page knows better than the session does, if any.
let sound, stream, downAt;
let isStarting = false;
let isFirstView = true;
let wantsMicrophone; // Set from a press of Mute until the session agrees.

// The token leaves the address bar, so that it is in no bookmark or shared screen.
const given = new URLSearchParams(location.hash.slice(1)).get("token");
if (given) localStorage.token = given;
history.replaceState(null, "", "/");
addEventListener("hashchange", () => location.reload());
const token = /^[\w-]+$/.test(localStorage.token ?? "") ? localStorage.token : "none";
$("only-held").checked = localStorage.onlyWhileHeld === "true";

function notify(text = "", fix = "") {
  $("notice").replaceChildren(...(text ? [el("strong", "", text), " ", fix] : []));
}

const microphoneIsOpen = () => wantsMicrophone ?? view.microphoneIsOpen;
const isMuted = () => !microphoneIsOpen() || (wantsMicrophone === undefined && view.isMutedByVoice);

function draw() {
  const isOver = own === "ended" || own === "unpaired";
  const isAway = view.state === "away";
  const state = own ?? (isAway && sound ? "connecting" : isAway && view.sound === "elsewhere" ? "stalled" : view.state);
  const [title, hint] = describe(state, { ...view, onlyWhileHeld: sound && $("only-held").checked });
  if (glance.root.dataset.state !== state) $("announced").textContent = ANNOUNCED.includes(state) ? `${title}. ${hint}` : "";
  glance.show(state, title, hint);
  const questions = isOver ? [] : (view.questions ?? []);
  document.title = `${questions.length ? "Answer needed" : title} · vocal`;
  $("project").textContent = view.projects?.join(", ") ?? "";
  $("question").hidden = !questions.length;
  const written = revealed(questions.join("\n\n\n"));
  if ($("question-text").textContent !== written) $("question-text").textContent = written;
  $("so-far").textContent = isOver ? "" : view.wordsSoFar || (view.waiting ? `Waiting for ${view.name} to fetch that.` : "");
  $("empty").hidden = isOver || $("lines").childElementCount > 0;

  const canTalk = !isOver && (Boolean(sound) || view.link === "device");
  const hadFocus = document.activeElement === $("start");
  $("start").hidden = canTalk || Boolean(own) || view.link !== "browser";
  $("start").textContent = view.sound === "elsewhere" ? "Use this tab's microphone" : "Start";
  $("hold").hidden = !canTalk;
  $("hold").ariaDisabled = String(!microphoneIsOpen());
  $("mute").hidden = !canTalk && (Boolean(own) || view.sound !== "elsewhere");
  $("mute").ariaPressed = String(Boolean(isMuted()));
  $("mode").hidden = !sound;
  if (hadFocus && canTalk) $("hold").focus();
}

function stopSound() {
  hold.release();
  sound?.close();
  sound = undefined;
  line.forgetSound();
  glance.level(0);
  delete sessionStorage.hadSound;
}

function onBlock(block) {
  const isSent = sound.isListening && (hold.isHeld || !$("only-held").checked);
  line.send(isSent ? block : { ...block, samples: undefined }, hold.isHeld);
  if (!document.hidden && block.number % 3 === 0) glance.level(isSent ? peak(block.samples) : 0, 0.08);
}

async function openMicrophone() {
  const opening = sound;
  try {
    await opening.openMicrophone();
    return true;
  } catch (error) {
    if (opening !== sound) return false;
    stopSound();
    line.tell({ release: true });
    notify(error.message, error.fix);
    draw();
    return false;
  }
}

async function onLost() {
  if (await openMicrophone()) notify("The microphone was unplugged.", "The browser's default one is in use now.");
}

async function start(said = []) {
  if (isStarting) return;
  isStarting = true;
  const starting = new Sound({ onBlock: (block) => sound === starting && onBlock(block), onLost });
  try {
    if (microphoneIsOpen()) await starting.openMicrophone();
    await starting.start();
    if (own === "ended" || own === "unpaired") return starting.close();
    [sound, stream, sessionStorage.hadSound] = [starting, crypto.randomUUID(), token];
    line.tell({ take: stream });
    notify(...said);
    followMute();
  } catch (error) {
    starting.close();
    notify(error.message, error.fix);
  } finally {
    isStarting = false;
    draw();
  }
}

function followMute() {
  if (!microphoneIsOpen()) {
    hold.release();
    sound?.closeMicrophone();
  } else if (sound && !sound.isListening) openMicrophone();
}

function displaced() {
  stopSound();
  notify("Another tab has the microphone now.", "This one only shows the conversation.");
}

function adopt(next) {
  const before = view;
  view = next;
  if (wantsMicrophone === view.microphoneIsOpen) wantsMicrophone = undefined;
  if (before.microphoneIsOpen !== view.microphoneIsOpen) followMute();
  if (sound && before.sound === "here" && view.sound !== "here") displaced();
  if (isFirstView && view.sound === "elsewhere") notify("Another tab has the microphone.", "This one only shows the conversation.");
  if (isFirstView && view.sound === "nowhere" && sessionStorage.hadSound === token) {
    start(["The page was reloaded.", "Nothing was heard while it loaded."]);
  }
  isFirstView = false;
}

function finish(state) {
  own = state;
  stopSound();
  line.end();
  notify();
  draw();
}

const line = new Line(token, {
  open() {
    view = { ...view, sound: undefined };
    if (sound) line.tell({ resume: stream });
    if (wantsMicrophone !== undefined) line.tell({ microphone: wantsMicrophone });
    if (downAt && !isFirstView) {
      const kept = line.hasDroppedSound ? "Only the last minute of what you said was kept." : "What you said meanwhile has been sent.";
      notify(`The connection was lost for ${Math.ceil((Date.now() - downAt) / 1000)} s.`, sound ? kept : "");
    }
    [downAt, line.hasDroppedSound] = [undefined, false];
  },
  down() {
    downAt ??= Date.now();
    own = sound ? "keeping" : "offline";
    draw();
  },
  refused: () => finish(isFirstView ? "unpaired" : "ended"),
  answer: (block) => sound?.play(block),
  news(news) {
    if ("level" in news) glance.level(news.level, 0.2);
    if (!(news.view || news.lines || news.displaced || news.ended)) return;
    const scroller = $("scroller");
    const isAtEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 40;
    own = undefined;
    if (news.displaced) displaced();
    if (news.view) adopt(news.view);
    for (const said of news.lines ?? []) conversation.put(said);
    if (news.ended) finish("ended");
    draw();
    if (isAtEnd) scroller.scrollTop = scroller.scrollHeight;
  },
});

function toggleMute() {
  wantsMicrophone = Boolean(isMuted());
  line.tell({ microphone: wantsMicrophone });
  followMute();
  draw();
}

$("start").onclick = () => start();
$("mute").onclick = toggleMute;
$("only-held").onchange = ({ target }) => {
  localStorage.onlyWhileHeld = target.checked;
  draw();
};
addEventListener("keydown", ({ key, repeat, ctrlKey, metaKey, altKey }) => {
  if (key.toLowerCase() === "m" && !(repeat || ctrlKey || metaKey || altKey || $("mute").hidden)) toggleMute();
});
draw();
