// The page's one state. Every change draws the whole page from it again, so no part can fall behind another.

const LONGEST_PRESS_MS = 2000;

export const state = {
  // What /api/state last said, and when it was asked: the preferences, models, keys and learnt words.
  host: undefined,
  lookedAt: 0,
  // Why the console can't be reached, while it can't.
  lost: undefined,
  // Counts the times that every answer had to be asked for again, as when the console came back.
  renewals: 0,
  // Whatever was typed, valid or not. The server judges it, as it does for the commands.
  changes: {},
  isSaving: false,
  saveNote: undefined,
  // By name: see answers.js, jobs.js, downloads.js and recorder.js.
  answers: {},
  jobs: {},
  downloads: {},
  recordings: {},
  search: "",
  rival: undefined,
  takes: [],
  markdown: "",
  forgotten: [],
  turn: undefined,
  copied: undefined,
};

export const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);

let drawPage = () => {};
let isDrawing = false;
let press;

export function update(patch) {
  Object.assign(state, patch);
  if (press) return;
  if (isDrawing) return queueMicrotask(update);
  isDrawing = true;
  try {
    drawPage();
  } finally {
    isDrawing = false;
  }
}

export function drawWith(draw) {
  drawPage = draw;
  update();
}

// For what a drawing can't say, such as a scroll: `act` runs whenever `value` differs from the last one of that name.
const seen = {};
export function whenChanged(name, value, act) {
  if (seen[name] !== (seen[name] = JSON.stringify([value]))) act();
}

// If a redraw moved a button while it is being pressed, the click would be lost.
function release() {
  press = clearTimeout(press);
  setTimeout(update);
}
addEventListener("pointerdown", ({ target }) => target.closest?.("button, label") && (press ??= setTimeout(release, LONGEST_PRESS_MS)));
for (const kind of ["pointerup", "pointercancel"]) addEventListener(kind, () => press && release(), { capture: true });
