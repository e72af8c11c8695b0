// What happens to the state: the session's news, the connection, the microphone and the user's presses.

import { draw, glance } from "./draw.js";
import { Hold } from "./hold.js";
import { Line } from "./line.js";
import { KEEP_S } from "./phases.js";
import { canMute, canTalk, change, isMuted, isPaired, microphoneIsOpen, needsStart, state, subscribe } from "./state.js";
import { $ } from "./web/dom.js";
import { peak, Sound } from "./web/sound.js";
import { pair, remembered, rememberedInTab } from "./web/token.js";

const BRIEF_MS = 15000;
const MOST_LINES = 200;

subscribe(draw);
draw();
const token = await pair("sessionToken");
let starting, stream;
let outage; // From the loss of the connection until what was said meanwhile has arrived.
let presses = 0;

const hold = new Hold(
  $("hold"),
  () => canTalk() && microphoneIsOpen(),
  (isHeld) => {
    if (state.view.link === "device") line.tell({ hold: hold.isHeld });
    change({ isHeld });
  },
);

// For news that has no lasting cause.
function briefly() {
  let isFresh = true;
  setTimeout(() => {
    isFresh = false;
    change();
  }, BRIEF_MS);
  return () => isFresh;
}

// For a notice of lost words, which stays until the user has been heard again.
function untilHeard() {
  const lastHeard = () => [...state.lines.values()].findLast(({ who }) => who === "you")?.revision;
  const then = lastHeard();
  return () => lastHeard() === then;
}

const notify = (text, fix, holds = briefly()) => change({ notice: { text, fix, holds } });

function stopSound() {
  hold.release();
  for (const open of [state.sound, starting]) open?.close();
  starting = undefined;
  line.forgetSound();
  glance.level(0);
  delete rememberedInTab.hadSound;
  change({ sound: undefined });
}

function onBlock(block) {
  const isSent = state.sound.isListening && (hold.isHeld || !state.onlyWhileHeld);
  if (outage && isSent) outage.hasSound = true;
  line.send(isSent ? block : { ...block, samples: undefined }, hold.isHeld);
  if (!document.hidden && block.number % 3 === 0) glance.level(isSent ? peak(block.samples) : 0, 0.08);
}

async function openMicrophone() {
  const opening = state.sound;
  try {
    await opening.openMicrophone();
    return true;
  } catch (error) {
    if (opening !== state.sound) return false;
    stopSound();
    line.tell({ release: true });
    notify(error.message, error.fix, needsStart);
    return false;
  }
}

async function onLost() {
  if (await openMicrophone()) notify("The microphone was unplugged.", "The browser's default one is in use now.");
}

async function start({ afterReload } = {}) {
  starting?.close();
  const attempt = (starting = new Sound({ onBlock: (block) => state.sound === attempt && onBlock(block), onLost }));
  const listens = microphoneIsOpen();
  try {
    if (listens) await attempt.openMicrophone();
    await attempt.start();
    if (starting !== attempt) return attempt.close();
    [stream, rememberedInTab.hadSound] = [crypto.randomUUID(), token];
    line.tell({ take: stream });
    change({ sound: attempt, notice: undefined });
    if (afterReload && listens) notify("The page was reloaded.", "Nothing was heard while it loaded.");
    followMute();
  } catch (error) {
    attempt.close();
    // A page that is not listening may play nothing before a click, which is no fault.
    if (starting === attempt && (listens || !afterReload)) notify(error.message, error.fix, () => !state.sound);
  } finally {
    if (starting === attempt) starting = undefined;
  }
}

function followMute() {
  const { sound, trouble } = state;
  if (!microphoneIsOpen() || trouble === "lost") {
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

function settleOutage() {
  if (outage?.to && !outage.isResending && !state.trouble) endOutage();
}

function displaced() {
  stopSound();
  notify("Another tab has the microphone now.", "This one only shows the conversation.", () => state.view.sound !== "nowhere" && !state.sound);
  endOutage("another tab has taken the microphone");
}

function adopt(view) {
  const [before, isFirst, wasOpen, wasOrdered] = [state.view, !isPaired(), microphoneIsOpen(), Boolean(state.order)];
  change({ view, order: view.press >= state.order?.press ? undefined : state.order });
  const hadSound = rememberedInTab.hadSound === token;
  // This tab had the sound until a reload, and could not take it back while it was muted.
  if (wasOpen === false && view.microphoneIsOpen && !wasOrdered && needsStart() && hadSound) start();
  if (outage && !view.microphoneIsOpen && !outage.mutedHere && before.microphoneIsOpen) endOutage("the session had been muted");
  if (wasOpen !== microphoneIsOpen() || before.sound === undefined) followMute();
  if (state.sound && before.sound === "here" && view.sound !== "here") displaced();
  if (isFirst && view.sound === "elsewhere") {
    notify("Another tab has the microphone.", "This one only shows the conversation.", () => state.view.sound === "elsewhere");
  }
  if (isFirst && view.sound === "nowhere" && hadSound) start({ afterReload: true });
}

function finish(trouble) {
  change({ trouble, notice: undefined, leftOut: [] });
  stopSound();
  line.end();
  if (outage?.hasSound) endOutage("the session had ended");
  clearTimeout(outage?.timer);
}

// A session that was killed looks just like a tunnel that dropped, so the microphone can't wait for ever.
function giveUp() {
  outage.wasClosed = Boolean(state.sound?.isListening);
  change({ trouble: "lost" });
  followMute();
}

const line = new Line(token, {
  open() {
    const { view, sound, order } = state;
    change({ view: { ...view, sound: undefined } });
    if (sound) line.tell({ resume: stream });
    else if (order) line.tell(order);
    if (!outage) return;
    clearTimeout(outage.timer);
    Object.assign(outage, { to: Date.now(), timer: undefined, isResending: Boolean(sound) });
    if (!isPaired()) outage = undefined;
    else if (!sound) endOutage();
  },
  caughtUp() {
    if (state.order) line.tell(state.order); // Its answer may have been lost with the connection.
    // The view may not have come yet, and it may say that the session was muted meanwhile.
    if (outage) outage.isResending = false;
    settleOutage();
  },
  down() {
    outage ??= { from: Date.now(), mutedHere: state.order?.microphone === false };
    outage.timer ??= setTimeout(giveUp, 1000 * KEEP_S);
    outage.to = undefined;
    const trouble = state.trouble === "lost" ? "lost" : state.sound?.isListening ? "keeping" : "offline";
    change({ trouble, leftOut: [] }); // Only the session can say when left-out speech expires.
  },
  refused: () => finish(isPaired() ? "ended" : "unpaired"),
  answer: (block) => state.sound?.play(block),
  news(news) {
    if ("level" in news) glance.level(news.level, 0.2);
    if (news.displaced) displaced();
    for (const said of news.lines ?? []) state.lines.set(said.id, said);
    for (const old of [...state.lines.keys()].slice(0, -MOST_LINES)) state.lines.delete(old);
    if (news.view) {
      state.trouble = undefined;
      adopt(news.view);
    }
    if (news.lines || news.leftOut) change({ leftOut: news.leftOut ?? state.leftOut });
    if (news.ended) finish("ended");
    settleOutage();
  },
});

function toggleMute() {
  const order = { microphone: isMuted(), press: ++presses };
  change({ order });
  if (outage) outage.mutedHere = true;
  if (state.sound) line.tellInTurn(order);
  else line.tell(order);
  if (order.microphone && needsStart()) start();
  followMute();
}

$("start").onclick = () => start();
$("mute").onclick = toggleMute;
$("only-held").onchange = ({ target }) => {
  remembered.onlyWhileHeld = String(target.checked);
  change({ onlyWhileHeld: target.checked });
};
addEventListener("storage", () => change({ onlyWhileHeld: remembered.onlyWhileHeld === "true" }));
addEventListener("keydown", ({ key, code, repeat, ctrlKey, metaKey, altKey }) => {
  // A layout that has no Latin letters goes by the key's place.
  const isM = /^\P{ASCII}$/u.test(key) ? code === "KeyM" : key.toLowerCase() === "m";
  if (isM && canMute() && !(repeat || ctrlKey || metaKey || altKey)) toggleMute();
});
$("left-out-list").onclick = ({ target, detail }) => {
  // The second half of a double click would land on the row that has moved into the first one's place.
  if (target.matches("button") && detail < 2) line.tell({ send: JSON.parse(target.value) });
};
$("dismiss").onclick = () => {
  change({ notice: undefined });
  $("scroller").focus();
};
$("scroller").onscroll = ({ target }) => state.isAtNewest !== target.scrollTop > -1 && change({ isAtNewest: !state.isAtNewest });
$("newest").onclick = () => {
  $("scroller").scrollTop = 0;
  $("scroller").focus();
};
navigator.serviceWorker?.register("/static/stand-in.js", { scope: "/" }).catch(() => {}); // A browser may block storage.
