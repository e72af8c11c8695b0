// Turn-taking by replay, and the choice of a pace.

import { upload } from "./api.js";
import { $, capital, debounced, el, hint, seconds, smallButton } from "./dom.js";
import { drawWave, followPlayback, outcome, ownLane } from "./lanes.js";
import { recorder } from "./recorder.js";
import * as state from "./state.js";

const PACES = {
  quick: "For short commands. It answers soonest.",
  normal: "For conversation. It lets you breathe and think.",
  patient: "For thinking aloud. It waits out long pauses.",
};
const keys = () => ["trailingSilence", "endWord", "maxWait", "maxDuration", "agentName", ...state.behind("stt")];
const hearing = () => state.pick(state.behind("stt"));
let replay, sentWith;
let isOld = false;

function drawLanes() {
  for (const [name, about] of Object.entries(PACES)) {
    const lane = replay?.lanes.find((one) => one.name === name);
    $(`lane-${name}`).replaceChildren(...(lane ? outcome(replay, lane) : [hint(about)]));
  }
  const own = replay?.lanes.filter(({ name }) => !(name in PACES)) ?? [];
  $("own-lanes").replaceChildren(...own.map((lane) => ownLane(replay, lane)));
}

function drawAdvice() {
  if (!replay || isOld) return $("advice").replaceChildren();
  const { recommended, why, fixedWaitS } = replay;
  const use = () => {
    state.set({ pace: recommended, trailingSilence: null, endWord: null });
    $("lanes").querySelector(":checked").focus();
  };
  const useWait = () => {
    state.set({ trailingSilence: fixedWaitS, endWord: null });
    $("lanes").querySelector(":checked").focus();
  };
  // The pace has no effect beside these, so the button says that it removes them.
  const own = [state.value("trailingSilence") && "the fixed wait", state.value("endWord") && "the end word"].filter(Boolean);
  const inPlace = own.length ? ` in place of ${own.join(" and ")}` : "";
  $("advice").replaceChildren(
    el("p", {}, recommended && el("b", {}, `Recommended: ${recommended}. `), why),
    recommended && (inPlace || recommended !== state.value("pace")) ? smallButton(`Use ${recommended}${inPlace}`, null, use) : "",
    fixedWaitS ? smallButton(`Use a fixed wait of ${fixedWaitS} s`, null, useWait) : "",
  );
}

async function work(file, settings, signal) {
  sentWith = hearing();
  replay = await upload("replay", file, settings, signal);
  drawWave(replay);
  drawLanes();
  drawAdvice();
  return `${file.name}, ${seconds(replay.durationS)}.`;
}

function onState(job) {
  if (isOld === job.isOld) return;
  isOld = job.isOld;
  drawAdvice();
}

export function start() {
  for (const value of Object.keys(PACES)) {
    const radio = el("input", { type: "radio", name: "pace", value, onchange: () => state.set({ pace: value }) });
    const name = el("span", { className: "name" }, radio, capital(value));
    $("lanes").append(el("label", { className: "lane" }, name, el("span", { id: `lane-${value}` })));
  }
  drawLanes();
  const words = { purpose: "turn-taking", limits: "2 minutes", doing: "Replaying at each pace…", again: "Replay again" };
  const run = recorder($("pace-recorder"), $("replayed"), words, { keys, work, onState });
  $("pace-recorder").querySelector("audio").onplay = followPlayback;
  state.watch(
    () => state.value("pace"),
    () => {
      $("lanes").querySelector(`[value=${state.value("pace")}]`).checked = true;
      drawAdvice();
    },
  );
  // Sending the recording to a server anew costs credit, so that waits for the button.
  const runSoon = debounced(() => (!state.keysOf("stt").remote || state.same(sentWith, hearing())) && run({ unlessTried: true }), 600);
  state.watch(() => state.pick(keys()), runSoon);
}
