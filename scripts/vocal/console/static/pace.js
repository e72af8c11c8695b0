// Turn-taking by replay: the waveform, and under it where each pace ends the turn.

import { upload } from "./api.js";
import { $, attempt, capital, debounced, el, hint, latest, seconds, smallButton } from "./dom.js";
import { recorder } from "./recorder.js";
import * as state from "./state.js";

const PACES = {
  quick: "For short commands. It answers soonest.",
  normal: "For conversation. It lets you breathe and think.",
  patient: "For thinking aloud. It waits out long pauses.",
};
const LEGEND = { heard: "Speech", waited: "Waiting", lost: "Lost" };
const next = latest();
let note, file, replay;

const spanS = () => 1.03 * Math.max(replay.durationS, ...replay.lanes.map(({ endedS }) => endedS ?? 0));
const percent = (lengthS) => `${(100 * lengthS) / spanS()}%`;

function svg(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function drawWave() {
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
    { viewBox: `0 0 ${spanS()} 100`, preserveAspectRatio: "none", role: "img", "aria-label": label },
    ...speech.map(([from, to]) => svg("rect", { x: from, width: to - from, height: 100 })),
    ...Object.entries(paths).map(([kind, d]) => svg("path", { class: kind, d })),
    svg("line", { y2: 100, visibility: "hidden" }),
  );
  const stepS = [1, 2, 5, 10, 20, 30].find((step) => spanS() / step <= 8) ?? 60;
  const ticks = Array.from({ length: Math.ceil((0.93 * spanS()) / stepS) }, (_, index) =>
    el("span", { style: { left: percent(index * stepS) } }, `${index * stepS} s`),
  );
  const legend = Object.entries(LEGEND).map(([className, text]) => el("li", {}, el("i", { className }), text));
  const axis = el("div", { className: "axis", ariaHidden: "true" }, ...ticks);
  $("wave").replaceChildren(el("div", { className: "plot" }, el("ul", { className: "legend" }, ...legend), el("div", {}, picture, axis)));
}

function followPlayback({ target: audio }) {
  const line = $("wave").querySelector("line");
  line?.setAttribute("transform", `translate(${audio.currentTime})`);
  line?.setAttribute("visibility", audio.paused ? "hidden" : "visible");
  if (!audio.paused) requestAnimationFrame(() => followPlayback({ target: audio }));
}

function verdict({ reason, cutOff, endedS, speechEndS }) {
  if (!reason) return "Still listening: the end word was not the last thing said.";
  if (reason === "limit") return `Reaches the longest turn at ${seconds(endedS)}.`;
  return cutOff ? `Cuts you off at ${seconds(endedS)}.` : `Ends ${seconds(endedS - speechEndS)} after your last word.`;
}

function outcome(lane) {
  if (!lane.text) return [hint("No words were heard.")];
  const endedS = lane.endedS ?? spanS();
  const piece = (className, from, to) => to > from && el("i", { className, style: { left: percent(from), width: percent(to - from) } });
  const track = el(
    "span",
    { className: "track" },
    ...replay.speech.map(([from, to]) => piece("heard", Math.max(from, lane.startS), Math.min(to, lane.speechEndS))),
    piece("waited", lane.speechEndS, endedS),
    ...replay.speech.map(([from, to]) => lane.cutOff && piece("lost", Math.max(from, endedS), to)),
    lane.reason && el("i", { className: "ends", style: { left: percent(endedS) } }),
  );
  const words = lane.text.length > 90 ? `…${lane.text.slice(-80).replace(/^\S*\s/, "")}` : lane.text;
  return [track, hint(el("b", { className: lane.cutOff ? "cut" : "" }, verdict(lane)), ` “${words}”`)];
}

function drawLanes() {
  for (const [name, about] of Object.entries(PACES)) {
    const lane = replay?.lanes.find((one) => one.name === name);
    $(`lane-${name}`).replaceChildren(...(lane ? outcome(lane) : [hint(about)]));
  }
  $("own-lane")?.remove();
  const own = replay?.lanes.find(({ name }) => !(name in PACES));
  if (own) {
    const name = el("span", {}, el("span", { className: "name" }, capital(own.name)), hint("Replaces the pace"));
    $("lanes").append(el("div", { className: "lane", id: "own-lane" }, name, el("span", {}, ...outcome(own))));
  }
}

function drawAdvice() {
  if (!replay) return $("advice").replaceChildren();
  const { recommended, why } = replay;
  const use = () => {
    state.set({ pace: recommended, trailingSilence: null, endWord: null });
    $("lanes").querySelector(":checked").focus();
  };
  const inUse = recommended === state.value("pace") && !state.value("trailingSilence") && !state.value("endWord");
  $("advice").replaceChildren(
    el("p", {}, recommended && el("b", {}, `Recommended: ${recommended}. `), why),
    recommended && !inUse ? smallButton(`Use ${recommended}`, null, use) : "",
  );
}

function run() {
  if (!file) return;
  attempt(note, "Replaying at each pace…", async () => {
    replay = await upload("replay", file, state.changes, next());
    drawWave();
    drawLanes();
    drawAdvice();
    return `${file.name}, ${seconds(replay.durationS)}. Changing a setting replays it.`;
  });
}

export function start() {
  note = recorder($("pace-recorder"), "turn-taking", "2 minutes", (recorded) => {
    [file, replay] = [recorded, undefined];
    $("wave").replaceChildren();
    drawLanes();
    drawAdvice();
    run();
  });
  $("pace-recorder").querySelector("audio").onplay = followPlayback;
  for (const value of Object.keys(PACES)) {
    const radio = el("input", { type: "radio", name: "pace", value, onchange: () => state.set({ pace: value }) });
    const name = el("span", { className: "name" }, radio, capital(value));
    $("lanes").append(el("label", { className: "lane" }, name, el("span", { id: `lane-${value}` })));
  }
  drawLanes();
  state.watch(
    () => state.value("pace"),
    () => {
      $("lanes").querySelector(`[value=${state.value("pace")}]`).checked = true;
      drawAdvice();
    },
  );
  const keys = ["trailingSilence", "endWord", "maxDuration", "language", "vocabulary", "sttProvider"];
  const runSoon = debounced(run, 600);
  state.watch(() => [...keys, state.keysOf("stt").model].map(state.value), () => file && runSoon());
}
