// All that the page knows. Whatever is on screen is drawn from this, and no part keeps a copy.

import { remembered } from "./web/token.js";

export const state = {
  view: {}, // The session's latest word on where it stands.
  lines: new Map(),
  leftOut: [],
  trouble: "connecting", // A state of the connection, which the page knows better than the session does.
  sound: undefined, // Set while this tab is the microphone and speaker.
  order: undefined, // The last press of Mute, until a view takes account of it.
  isHeld: false,
  onlyWhileHeld: remembered.onlyWhileHeld === "true",
  notice: undefined, // `{text, fix, holds}`. It is shown until `holds()` is false.
  isAtNewest: true,
};

let subscriber;
export const subscribe = (listener) => (subscriber = listener);

export function change(changes) {
  Object.assign(state, changes);
  if (state.notice && !state.notice.holds()) state.notice = undefined;
  subscriber();
}

export const isPaired = () => state.view.link !== undefined;
export const isOver = () => state.trouble === "ended" || state.trouble === "unpaired";
export const microphoneIsOpen = () => state.order?.microphone ?? state.view.microphoneIsOpen;
export const isMuted = () => Boolean(!microphoneIsOpen() || (!state.order && state.view.isMutedByVoice));
export const needsStart = () => state.view.link === "browser" && !state.sound && state.view.sound !== "elsewhere";
export const canTalk = () => !isOver() && state.trouble !== "lost" && (Boolean(state.sound) || state.view.link === "device");
export const canMute = () => !isOver() && isPaired() && (Boolean(state.sound) || !(state.trouble || (needsStart() && !isMuted())));

// One of the keys of phases.js.
export function phase() {
  const { trouble, view, sound, isHeld } = state;
  if (trouble) return trouble;
  if (view.state === "speaking" && isHeld) return "paused";
  if (view.state !== "away") return view.state;
  if (!microphoneIsOpen()) return "muted";
  return sound ? "connecting" : view.sound === "elsewhere" ? "stalled" : "away";
}
