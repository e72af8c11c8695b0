// Turn-taking by replay, and the choice of a pace.

import { followPlayback, outcome, ownLane, wave } from "./lanes.js";
import { empty, hint, oldMark, smallButton } from "./parts.js";
import { Recorder } from "./recorder.js";
import { behind, keysOf, pick, set, value } from "./settings.js";
import { same, state, whenChanged } from "./state.js";
import { $, draw, h } from "./view.js";
import { capital, seconds } from "./wording.js";

const TYPING_MS = 600;
const PACES = {
  quick: "For short commands. It answers soonest.",
  normal: "For conversation. It lets you breathe and think.",
  patient: "For thinking aloud. It waits out long pauses.",
};
const keys = () => ["trailingSilence", "endWord", "maxWait", "maxDuration", "agentName", ...behind("stt")];
const recorder = new Recorder("pace-recorder", "replay", keys, {
  purpose: "turn-taking",
  limits: "2 minutes",
  doing: "Replaying at each pace…",
  again: "Replay again",
  done: (file, { durationS }) => `${file.name}, ${seconds(durationS)}.`,
});
let timer;

// The button that was pressed is about to go.
export function choose(values) {
  set(values);
  $("lanes").querySelector(":checked")?.focus();
}

function paceLane([name, about], replay) {
  const lane = replay?.lanes.find((one) => one.name === name);
  const radio = h("input", { type: "radio", name: "pace", value: name, checked: name === value("pace"), onchange: () => set({ pace: name }) });
  return h("label", { class: "lane" }, h("span", { class: "name" }, radio, capital(name)), h("span", { id: `lane-${name}` }, lane ? outcome(replay, lane) : hint(about)));
}

function advice({ recommended, why, fixedWaitS }) {
  // The pace has no effect beside these, so the button says that it removes them.
  const own = [value("trailingSilence") && "the fixed wait", value("endWord") && "the end word"].filter(Boolean);
  const inPlace = own.length ? ` in place of ${own.join(" and ")}` : "";
  const isNew = recommended && (inPlace || recommended !== value("pace"));
  return [
    h("p", {}, recommended && h("b", {}, `Recommended: ${recommended}. `), why),
    isNew && smallButton(`Use ${recommended}${inPlace}`, undefined, () => choose({ pace: recommended, trailingSilence: null, endWord: null })),
    fixedWaitS && smallButton(`Use a fixed wait of ${fixedWaitS} s`, undefined, () => choose({ trailingSilence: fixedWaitS, endWord: null })),
  ];
}

// Sending the recording to a server anew costs credit, so that waits for the button.
function replayIfFree() {
  const { job } = recorder;
  const hearing = ({ settings, learnt }) => [behind("stt").map((key) => settings[key]), learnt];
  const isFree = !keysOf("stt").remote || (job.lastInputs && same(hearing(job.lastInputs), hearing(job.inputs())));
  if (isFree && !job.wasTried) recorder.run();
}

export function start() {
  recorder.start();
  $("pace-recorder").addEventListener("play", followPlayback, { capture: true });
}

export function drawSection() {
  recorder.draw();
  const { result: replay, isOld } = recorder.job;
  $("replayed").classList.toggle("old", isOld);
  draw($("wave"), oldMark(isOld), replay ? wave(replay) : empty("Try describing the last bug you fixed, and stop to think halfway."));
  draw($("lanes"), Object.entries(PACES).map((pace) => paceLane(pace, replay)));
  draw($("own-lanes"), replay?.lanes.map((lane) => !(lane.name in PACES) && ownLane(replay, lane)));
  draw($("advice"), replay && !isOld && advice(replay));
  whenChanged("replay", [pick(keys()), state.host.learnt], () => {
    clearTimeout(timer);
    timer = setTimeout(replayIfFree, TYPING_MS);
  });
}
