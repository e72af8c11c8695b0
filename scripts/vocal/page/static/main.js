import { Hold } from "./hold.js";
import { Line } from "./line.js";
import { dismiss, notify, review } from "./notice.js";
import * as questions from "./questions.js";
import * as reading from "./reading.js";
import { describe, KEEP_S } from "./states.js";
import { $ } from "./web/dom.js";
import { Conversation, Glance } from "./web/panel.js";
import { peak, Sound } from "./web/sound.js";
import { pair, remembered, rememberedInTab } from "./web/token.js";

const glance = new Glance($("glance"));
const conversation = new Conversation($("lines"));
const token = await pair("sessionToken");
const hold = new Hold($("hold"), () => view.link === "device" && line.tell({ hold: hold.isHeld }));
// These are read out by a screen reader. The others are heard anyway, and it would talk into the microphone.
const ANNOUNCED = ["unpaired", "ended", "offline", "keeping", "lost", "away", "failed", "muted"];

let view = {};
let own = "connecting"; // A state that the page knows better than the session does, if any.
let sound, starting, stream;
let outage; // From the loss of the connection until what was said meanwhile has arrived.
let isFirstView = true;
let wantsMicrophone; // Set from a press of Mute until the session agrees.
let lastHeard = 0;

$("only-held").checked = remembered.onlyWhileHeld === "true";

const isOver = () => own === "ended" || own === "unpaired";
const microphoneIsOpen = () => wantsMicrophone ?? view.microphoneIsOpen;
const isMuted = () => !microphoneIsOpen() || (wantsMicrophone === undefined && view.isMutedByVoice);
const needsStart = () => view.link === "browser" && !sound && view.sound !== "elsewhere";

// For a notice of lost words, which stays until the user has been heard again.
function untilHeard() {
  const then = lastHeard;
  return () => lastHeard === then;
}

function state() {
  if (own || view.state !== "away") return own ?? view.state;
  if (!microphoneIsOpen()) return "muted";
  return sound ? "connecting" : view.sound === "elsewhere" ? "stalled" : "away";
}

function draw() {
  const now = state();
  const [title, hint] = describe(now, { ...view, onlyWhileHeld: sound && $("only-held").checked, needsStart: needsStart() });
  if (glance.root.dataset.state !== now) $("announced").textContent = ANNOUNCED.includes(now) ? `${title}. ${hint}` : "";
  glance.show(now, title, hint);
  const asked = isOver() || own === "lost" ? [] : (view.questions ?? []);
  document.title = `${asked.length ? "Answer needed" : title} · vocal`;
  $("project").textContent = view.projects?.join(", ") ?? "";
  questions.show(asked, !own && !microphoneIsOpen() && "unmute");
  reading.show(own ? undefined : view.reading);
  $("so-far").textContent = own ? "" : (view.wordsSoFar ?? "");
  $("unfetched").textContent = !own && view.waiting ? `Waiting for ${view.name} to fetch that.` : "";
  $("empty").hidden = isOver() || $("lines").childElementCount > 0 || Boolean($("so-far").textContent);

  const canTalk = !isOver() && own !== "lost" && (Boolean(sound) || view.link === "device");
  const hadFocus = document.activeElement === $("start");
  $("start").hidden = canTalk || Boolean(own) || view.link !== "browser";
  $("start").textContent = view.sound === "elsewhere" ? "Use this tab's microphone" : "Start";
  $("hold").hidden = !canTalk;
  $("hold").ariaDisabled = String(!microphoneIsOpen());
  $("mute").hidden = isOver() || isFirstView || (!sound && (Boolean(own) || (needsStart() && !isMuted())));
  $("mute").ariaPressed = String(Boolean(isMuted()));
  $("mode").hidden = !sound;
  if (hadFocus && canTalk) $("hold").focus();
  review();
}

function stopSound() {
  hold.release();
  for (const open of [sound, starting]) open?.close();
  sound = starting = undefined;
  line.forgetSound();
  glance.level(0);
  delete rememberedInTab.hadSound;
}

function onBlock(block) {
  const isSent = sound.isListening && (hold.isHeld || !$("only-held").checked);
  if (outage && isSent) outage.hasSound = true;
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
    notify(error.message, error.fix, needsStart);
    draw();
    return false;
  }
}

async function onLost() {
  if (await openMicrophone()) notify("The microphone was unplugged.", "The browser's default one is in use now.");
}

async function start({ afterReload } = {}) {
  starting?.close();
  const attempt = (starting = new Sound({ onBlock: (block) => sound === attempt && onBlock(block), onLost }));
  const listens = microphoneIsOpen();
  try {
    if (listens) await attempt.openMicrophone();
    await attempt.start();
    if (starting !== attempt) return attempt.close();
    [sound, stream, rememberedInTab.hadSound] = [attempt, crypto.randomUUID(), token];
    line.tell({ take: stream });
    if (afterReload && listens) notify("The page was reloaded.", "Nothing was heard while it loaded.");
    else dismiss();
    followMute();
  } catch (error) {
    attempt.close();
    // A page that is not listening may play nothing before a click, which is no fault.
    if (starting === attempt && (listens || !afterReload)) notify(error.message, error.fix, () => !sound);
  } finally {
    if (starting === attempt) starting = undefined;
    draw();
  }
}

function followMute() {
  if (!microphoneIsOpen() || own === "lost") {
    hold.release();
    sound?.closeMicrophone();
  } else if (sound && !sound.isListening) openMicrophone();
}

// Says what became of the words that were spoken while there was no connection.
function endOutage(whyLost) {
  if (!outage) return;
  const { from, to = Date.now(), hasSound, wasClosed, timer } = outage;
  const lost = `The connection was lost for ${Math.ceil((to - from) / 1000)} s.`;
  clearTimeout(timer);
  if (hasSound && whyLost) notify(lost, `What you said meanwhile was not heard, since ${whyLost}.`, untilHeard());
  else if (hasSound && (wasClosed || line.hasDroppedSound)) {
    notify(lost, `What you said in the first ${KEEP_S} s has been sent, and nothing after that.`, () => true);
  } else notify(lost, hasSound ? "What you said meanwhile has been sent." : "");
  [outage, line.hasDroppedSound] = [undefined, false];
}

function displaced() {
  stopSound();
  notify("Another tab has the microphone now.", "This one only shows the conversation.", () => view.sound !== "nowhere" && !sound);
  endOutage("another tab has taken the microphone");
}

function adopt(next) {
  const before = view;
  view = next;
  // This tab had the sound until a reload, and could not take it back while it was muted.
  const isUnmutedElsewhere = before.microphoneIsOpen === false && view.microphoneIsOpen && !wantsMicrophone;
  if (isUnmutedElsewhere && needsStart() && rememberedInTab.hadSound === token) start();
  if (outage && !view.microphoneIsOpen && !outage.mutedHere && before.microphoneIsOpen) endOutage("the session had been muted");
  if (wantsMicrophone === view.microphoneIsOpen && !outage?.isResending) wantsMicrophone = undefined;
  if (before.microphoneIsOpen !== view.microphoneIsOpen || before.sound === undefined) followMute();
  if (sound && before.sound === "here" && view.sound !== "here") displaced();
  if (isFirstView && view.sound === "elsewhere") {
    notify("Another tab has the microphone.", "This one only shows the conversation.", () => view.sound === "elsewhere");
  }
  if (isFirstView && view.sound === "nowhere" && rememberedInTab.hadSound === token) start({ afterReload: true });
  isFirstView = false;
}

function finish(last) {
  own = last;
  stopSound();
  line.end();
  dismiss();
  if (outage?.hasSound) endOutage("the session had ended");
  clearTimeout(outage?.timer);
  draw();
}

// A session that was killed looks just like a tunnel that dropped, so the microphone can't wait for ever.
function giveUp() {
  outage.wasClosed = Boolean(sound?.isListening);
  own = "lost";
  followMute();
  draw();
}

const line = new Line(token, {
  open() {
    view = { ...view, sound: undefined };
    if (sound) line.tell({ resume: stream });
    else if (wantsMicrophone !== undefined) line.tell({ microphone: wantsMicrophone });
    if (!outage) return;
    clearTimeout(outage.timer);
    Object.assign(outage, { to: Date.now(), timer: undefined, isResending: Boolean(sound) });
    if (isFirstView) outage = undefined;
    else if (!sound) endOutage();
  },
  caughtUp() {
    // The view may not have come yet, and it may say that the session was muted meanwhile.
    if (outage) outage.isResending = false;
    settle();
  },
  down() {
    outage ??= { from: Date.now(), mutedHere: wantsMicrophone === false };
    outage.timer ??= setTimeout(giveUp, 1000 * KEEP_S);
    outage.to = undefined;
    if (own !== "lost") own = sound?.isListening ? "keeping" : "offline";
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
    for (const said of news.lines ?? []) {
      conversation.put(said);
      if (said.who === "you") lastHeard = Math.max(lastHeard, said.revision);
    }
    if (news.view) adopt(news.view);
    if (news.ended) finish("ended");
    settle();
    if (isAtEnd) scroller.scrollTop = scroller.scrollHeight;
  },
});

function settle() {
  if (outage?.to && !outage.isResending && !own) {
    endOutage();
    if (wantsMicrophone === view.microphoneIsOpen) wantsMicrophone = undefined;
  }
  draw();
}

function toggleMute() {
  wantsMicrophone = Boolean(isMuted());
  if (outage) outage.mutedHere = true;
  if (sound) line.tellInTurn({ microphone: wantsMicrophone });
  else line.tell({ microphone: wantsMicrophone });
  if (wantsMicrophone && needsStart()) start();
  followMute();
  draw();
}

$("start").onclick = () => start();
$("mute").onclick = toggleMute;
$("only-held").onchange = ({ target }) => {
  remembered.onlyWhileHeld = String(target.checked);
  draw();
};
addEventListener("keydown", ({ key, repeat, ctrlKey, metaKey, altKey }) => {
  if (key.toLowerCase() === "m" && !(repeat || ctrlKey || metaKey || altKey || $("mute").hidden)) toggleMute();
});
draw();
