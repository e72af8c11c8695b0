// A replay as a picture: the waveform, and under it how each pace treats the turn.

import { $, capital, el, hint, seconds } from "./dom.js";

const LEGEND = { heard: "Speech", survived: "Pause heard out", waited: "Wait", careful: "Careful wait", lost: "Lost" };

const lastS = (lane) => Math.max(lane.endedS ?? 0, lane.session.at(-1)?.actsS ?? 0);
const spanS = (replay) => 1.03 * Math.max(replay.durationS, ...replay.lanes.map(lastS));
const percent = (replay, lengthS) => `${(100 * lengthS) / spanS(replay)}%`;

function svg(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

export function drawWave(replay) {
  const { peaks, speech, durationS } = replay;
  const loudest = Math.max(0.02, ...peaks);
  const paths = { speech: "", quiet: "" };
  peaks.forEach((peak, index) => {
    const atS = ((index + 0.5) * durationS) / peaks.length;
    const half = 0.3 + 44 * (peak / loudest) ** 0.7;
    paths[speech.some(([from, to]) => from <= atS && atS <= to) ? "speech" : "quiet"] += `M${atS} ${50 - half}v${2 * half}`;
  });
  const label = `Waveform of ${seconds(durationS)}, with ${speech.length} stretches of speech`;
  const picture = svg(
    "svg",
    { viewBox: `0 0 ${spanS(replay)} 100`, preserveAspectRatio: "none", role: "img", "aria-label": label },
    ...speech.map(([from, to]) => svg("rect", { x: from, width: to - from, height: 100 })),
    ...Object.entries(paths).map(([kind, d]) => svg("path", { class: kind, d })),
    svg("line", { y2: 100, visibility: "hidden" }),
  );
  const stepS = [1, 2, 5, 10, 20, 30].find((step) => spanS(replay) / step <= 8) ?? 60;
  const ticks = Array.from({ length: Math.ceil((0.93 * spanS(replay)) / stepS) }, (_, index) =>
    el("span", { style: { left: percent(replay, index * stepS) } }, `${index * stepS} s`),
  );
  const legend = Object.entries(LEGEND).map(([className, text]) => el("li", {}, el("i", { className }), text));
  const axis = el("div", { className: "axis", ariaHidden: "true" }, ...ticks);
  $("wave").replaceChildren(el("div", { className: "plot" }, el("ul", { className: "legend" }, ...legend), el("div", {}, picture, axis)));
}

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
    .map(([className, from, to]) => el("i", { className, style: { left: percent(replay, from), width: percent(replay, to - from) } }));
  return el("span", { className: "track" }, ...drawn, endS && el("i", { className: "ends", style: { left: percent(replay, endS) } }));
}

// The speech between two times, and the pauses inside it.
function heardOut({ speech }, startS, endS) {
  const within = (className, from, to) => [className, Math.max(from, startS), Math.min(to, endS)];
  return speech.flatMap(([from, to], index) => [within("heard", from, to), within("survived", to, speech[index + 1]?.[0] ?? to)]);
}

const saying = (text, isBad, more = "") => hint(el("b", { className: isBad ? "cut" : "" }, text), more);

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
  return el("span", { className: "in-session" }, drawn, untilS ? saying(text, true) : hint(text));
}

export function outcome(replay, lane) {
  if (!lane.text && !(lane.reason === "timeout" && lane.cutOff)) return [hint("No words were heard.")];
  return [...singleTurn(replay, lane), ...(lane.session.length ? [inSession(replay, lane)] : [])];
}

// A fixed wait or an end word.
export function ownLane(replay, lane) {
  const replaces = lane === replay.lanes.at(-1) ? "Replaces the pace" : "Without the end word";
  const name = el("span", {}, el("span", { className: "name" }, capital(lane.name)), hint(replaces));
  return el("div", { className: "lane own" }, name, el("span", {}, ...outcome(replay, lane)));
}
