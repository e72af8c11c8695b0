// A replay as a picture: the waveform, and under it how each pace treats the turn.

import { hint } from "./parts.js";
import { $, h, once } from "./view.js";
import { capital, seconds } from "./wording.js";

const LEGEND = { heard: "Speech", survived: "Pause heard out", waited: "Wait", careful: "Careful wait", lost: "Lost" };

const lastS = (lane) => Math.max(lane.endedS ?? 0, lane.session.at(-1)?.actsS ?? 0);
const spanS = (replay) => 1.03 * Math.max(replay.durationS, ...replay.lanes.map(lastS));
const percent = (replay, lengthS) => `${(100 * lengthS) / spanS(replay)}%`;

export const wave = once((replay) => {
  const { peaks, speech, durationS } = replay;
  const loudest = Math.max(0.02, ...peaks);
  const paths = { speech: "", quiet: "" };
  peaks.forEach((peak, index) => {
    const atS = ((index + 0.5) * durationS) / peaks.length;
    const half = 0.3 + 44 * (peak / loudest) ** 0.7;
    paths[speech.some(([from, to]) => from <= atS && atS <= to) ? "speech" : "quiet"] += `M${atS} ${50 - half}v${2 * half}`;
  });
  const label = `Waveform of ${seconds(durationS)}, with ${speech.length} stretches of speech`;
  const picture = h(
    "svg",
    { viewBox: `0 0 ${spanS(replay)} 100`, preserveAspectRatio: "none", role: "img", "aria-label": label },
    ...speech.map(([from, to]) => h("rect", { x: from, width: to - from, height: 100 })),
    ...Object.entries(paths).map(([kind, d]) => h("path", { class: kind, d })),
    h("line", { y2: 100, visibility: "hidden" }),
  );
  const stepS = [1, 2, 5, 10, 20, 30].find((step) => spanS(replay) / step <= 8) ?? 60;
  const ticks = Array.from({ length: Math.ceil((0.93 * spanS(replay)) / stepS) }, (_, index) =>
    h("span", { style: { left: percent(replay, index * stepS) } }, `${index * stepS} s`),
  );
  const legend = Object.entries(LEGEND).map(([className, text]) => h("li", {}, h("i", { class: className }), text));
  const axis = h("div", { class: "axis", "aria-hidden": "true" }, ...ticks);
  return h("div", { class: "plot" }, h("ul", { class: "legend" }, legend), h("div", {}, picture, axis));
});

export function followPlayback({ target: audio }) {
  const line = $("wave").querySelector("line");
  line?.setAttribute("transform", `translate(${audio.currentTime})`);
  line?.setAttribute("visibility", audio.paused ? "hidden" : "visible");
  if (!audio.paused) requestAnimationFrame(() => followPlayback({ target: audio }));
}

// Each piece is a class, a start and an end. A mark stands at `endS`.
function track(replay, pieces, endS) {
  const drawn = pieces
    .filter(([, from, to]) => to > from)
    .map(([className, from, to]) => h("i", { class: className, style: { left: percent(replay, from), width: percent(replay, to - from) } }));
  return h("span", { class: "track" }, ...drawn, endS && h("i", { class: "ends", style: { left: percent(replay, endS) } }));
}

// The speech between two times, and the pauses inside it.
function heardOut({ speech }, startS, endS) {
  const within = (className, from, to) => [className, Math.max(from, startS), Math.min(to, endS)];
  return speech.flatMap(([from, to], index) => [within("heard", from, to), within("survived", to, speech[index + 1]?.[0] ?? to)]);
}

const saying = (text, isBad, more = "") => hint(h("b", { class: isBad ? "cut" : "" }, text), more);

function verdict({ reason, cutOff, endedS, speechEndS }) {
  if (!reason) return "Still listening: the end word was not the last thing said.";
  if (reason === "timeout") return `Gives up at ${seconds(endedS)}, before you begin.`;
  if (reason === "limit") return `Reaches the longest turn at ${seconds(endedS)}.`;
  return cutOff ? `Cuts you off at ${seconds(endedS)}.` : `Ends ${seconds(endedS - speechEndS)} after your last word.`;
}

function singleTurn(replay, lane) {
  const endedS = lane.endedS ?? spanS(replay);
  const pieces = [
    ...(lane.text ? heardOut(replay, lane.startS, lane.speechEndS) : []),
    ["waited", lane.text ? lane.speechEndS : 0, endedS],
    ...(lane.cutOff ? replay.speech.map(([from, to]) => ["lost", Math.max(from, endedS), to]) : []),
  ];
  const words = lane.text.length > 90 ? `…${lane.text.slice(-80).replace(/^\S*\s/, "")}` : lane.text;
  return [track(replay, pieces, lane.endedS), saying(verdict(lane), lane.cutOff, words && ` “${words}”`)];
}

function inSession(replay, { session, startS }) {
  const { fromS, sendsS, actsS, untilS } = session.at(-1);
  const waits = session.flatMap((pause) => {
    const until = (atS) => Math.min(atS, pause.untilS ?? atS);
    // A gap between two words is no pause to speak of.
    const isSent = until(pause.sendsS) === pause.sendsS;
    return isSent ? [["waited", pause.fromS, pause.sendsS], ["careful", pause.sendsS, until(pause.actsS)]] : [];
  });
  const text = untilS
    ? `In a session, the agent may act at ${seconds(actsS)}, before you finish.`
    : `In a session, your words go out after ${seconds(sendsS - fromS)}, and the agent may act after ${seconds(actsS - fromS)}.`;
  const drawn = track(replay, [...heardOut(replay, startS, fromS), ...waits], actsS);
  return h("span", { class: "in-session" }, drawn, untilS ? saying(text, true) : hint(text));
}

export function outcome(replay, lane) {
  if (!lane.text && !(lane.reason === "timeout" && lane.cutOff)) return [hint("No words were heard.")];
  return [...singleTurn(replay, lane), ...(lane.session.length ? [inSession(replay, lane)] : [])];
}

// A fixed wait or an end word.
export function ownLane(replay, lane) {
  const replaces = lane === replay.lanes.at(-1) ? "Replaces the pace" : "Without the end word";
  const name = h("span", {}, h("span", { class: "name" }, capital(lane.name)), hint(replaces));
  return h("div", { class: "lane own" }, name, h("span", {}, ...outcome(replay, lane)));
}
