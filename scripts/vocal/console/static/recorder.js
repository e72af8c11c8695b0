// A record button with a level meter, which also takes a chosen or dropped file, and the job done on that.

import { Problem } from "./api.js";
import { el, fail, onPress, onStartOrCancel, tell } from "./dom.js";
import * as downloads from "./downloads.js";
import * as microphone from "./microphone.js";
import * as player from "./player.js";
import { job } from "./results.js";

const MAX_BYTES = 100e6;
const MAX_RECORDING_S = 119;

// A file dropped beside a recorder would replace the page, and its unsaved changes.
for (const name of ["dragover", "drop"]) {
  addEventListener(name, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
}

// `work` draws in `results` what it makes of a recording under the settings `keys`, and `clear` takes that
// away. Returns the function that does the work again.
export function recorder(box, results, { purpose, limits, doing, again }, { keys, work, clear, onState }) {
  const button = el("button", { className: "primary" }, "Record");
  const meter = el("meter", { className: "grow", ariaLabel: `Microphone level for ${purpose}` });
  const picker = el("input", { type: "file", hidden: true, onchange: () => take(picker.files[0]) });
  const note = el("div", { role: "status" });
  const audio = el("audio", { controls: true, hidden: true, ariaLabel: `The recording for ${purpose}` });
  const choose = el("button", { onclick: () => picker.click() }, "Choose a file");
  // It stays in the page as its words change, and so keeps the keyboard's focus.
  const repeat = el("button", { className: "small", hidden: true });
  box.append(el("div", { className: "inline" }, button, meter, choose, picker), el("div", { className: "between" }, note, repeat), audio);
  tell(note, `Or drop a file here: up to ${limits} and ${MAX_BYTES / 1e6} MB.`);
  let finish, file;
  const task = job(note, results, keys, (now) => {
    Object.assign(repeat, { hidden: !file || Boolean(finish), textContent: now.isRunning ? "Cancel" : again });
    onState?.(now);
  });

  function run({ unlessTried } = {}) {
    if (!file || finish || (unlessTried && task.wasTried)) return;
    task.run(doing, async (settings, signal) => {
      await downloads.ensure("stt", settings, note, signal);
      return work(file, settings, signal);
    });
  }

  // The recording before is kept, so that it need not be spoken again.
  function refuse(problem) {
    task.stop();
    task.outdate();
    fail(note, problem);
  }

  function take(given) {
    picker.value = "";
    if (!given) return;
    if (given.size > MAX_BYTES) {
      return refuse(new Problem(`${given.name} is over the limit of ${MAX_BYTES / 1e6} MB.`, "Use `vocal transcribe`, or a shorter file."));
    }
    file = given;
    URL.revokeObjectURL(audio.src);
    Object.assign(audio, { src: URL.createObjectURL(file), hidden: false });
    task.forget();
    clear();
    run();
  }

  async function record() {
    // Any sound that starts would be recorded, so it ends the recording.
    player.stop().addEventListener("abort", () => finish?.());
    task.stop();
    tell(note, "Waiting for the microphone…", "busy");
    const context = new AudioContext();
    const blocks = [];
    const onBlock = (block) => {
      if (blocks.push(block) === 1) tell(note, "Recording. Press Stop when you are done.");
      if (blocks.length * block.length > MAX_RECORDING_S * context.sampleRate) finish?.();
    };
    try {
      const close = await microphone.open(context, meter, { onBlock, onLost: () => finish?.() });
      Object.assign(button, { className: "live", textContent: "Stop" });
      repeat.hidden = true;
      finish = () => {
        finish = undefined;
        close();
        context.close();
        Object.assign(button, { className: "primary", textContent: "Record" });
        if (blocks.some((block) => block.some(Boolean))) take(microphone.wav(blocks, context.sampleRate));
        else refuse(new Problem("The microphone gave only silence.", "Unmute it, or choose another in the browser."));
      };
    } catch (error) {
      context.close();
      fail(note, error);
    }
  }

  onPress(button, () => (finish ? finish() : record()));
  onStartOrCancel(repeat, () => task.isRunning, run, task.cancel);
  // A format that the browser can't play may still be one that vocal can read.
  audio.onerror = () => (audio.hidden = true);
  box.ondragover = () => box.classList.add("over");
  box.ondragleave = () => box.classList.remove("over");
  box.ondrop = (event) => {
    box.classList.remove("over");
    take(event.dataTransfer.files[0]);
  };
  return run;
}
