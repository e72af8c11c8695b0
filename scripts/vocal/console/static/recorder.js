// A record button with a level meter, which also takes a chosen or dropped file, and the job done on that.

import { Problem } from "./api.js";
import { el, fail, onStartOrEnd, tell } from "./dom.js";
import * as downloads from "./downloads.js";
import * as player from "./player.js";
import { job } from "./results.js";
import { showLevel } from "./web/panel.js";
import { HEARD_RATE_HZ, peak, Sound } from "./web/sound.js";

const MAX_BYTES = 100e6;
const MAX_RECORDING_S = 119;

// A file dropped beside a recorder would replace the page, and its unsaved changes.
for (const name of ["dragover", "drop"]) {
  addEventListener(name, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
}

function wav(blocks) {
  const size = blocks.reduce((total, block) => total + block.byteLength, 0);
  const [u16, u32] = [Uint16Array, Uint32Array].map((kind) => (...values) => kind.of(...values));
  const format = [u32(16), u16(1, 1), u32(HEARD_RATE_HZ, HEARD_RATE_HZ * 2), u16(2, 16)];
  return new File(["RIFF", u32(36 + size), "WAVEfmt ", ...format, "data", u32(size), ...blocks], "The recording", { type: "audio/wav" });
}

// `work` draws in `results` what it makes of a recording under the settings `keys`. Returns the function that
// does the work again.
export function recorder(box, results, { purpose, limits, doing, again }, { keys, work, onState }) {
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
  let finish, file, isOpening;
  let kept; // The last one that is known to be sound, which a file that is not must never replace.
  const task = job(note, results, keys, (now) => {
    Object.assign(repeat, { hidden: !file || Boolean(finish), textContent: now.isRunning ? "Cancel" : again });
    onState?.(now);
  });

  function run({ unlessTried } = {}) {
    if (!file || finish || (unlessTried && task.wasTried)) return;
    task.run(doing, async (settings, signal) => {
      await downloads.ensure("stt", settings, note, signal);
      const tried = file;
      try {
        const line = await work(tried, settings, signal);
        kept = tried;
        return line;
      } catch (error) {
        // The server begins with a file's name where the fault is the file's, and not a setting's.
        if (kept && kept !== tried && file === tried && error.message.startsWith(`${tried.name} `)) {
          hold(kept);
          error.fix += ` ${kept.name} is kept.`;
        }
        throw error;
      }
    });
  }

  function hold(given) {
    file = given;
    URL.revokeObjectURL(audio.src);
    Object.assign(audio, { src: URL.createObjectURL(file), hidden: false });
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
    finish?.();
    if (given.size > MAX_BYTES) {
      return refuse(new Problem(`${given.name} is over the limit of ${MAX_BYTES / 1e6} MB.`, "Use `vocal transcribe`, or a shorter file."));
    }
    hold(given);
    task.outdate();
    run();
  }

  async function record() {
    // Any sound that starts would be recorded, so it ends the recording.
    player.stop().addEventListener("abort", () => finish?.());
    task.stop();
    tell(note, "Waiting for the microphone…", "busy");
    const blocks = [];
    const onBlock = ({ samples }) => {
      showLevel(meter, peak(samples), 0.03);
      if (blocks.push(samples) === 1) tell(note, "Recording. Press Stop when you are done.");
      if (blocks.length * samples.length > MAX_RECORDING_S * HEARD_RATE_HZ) finish?.();
    };
    const sound = new Sound({ onBlock, onLost: () => finish?.() });
    isOpening = true;
    try {
      await sound.openMicrophone();
      await sound.start();
      Object.assign(button, { className: "live", textContent: "Stop" });
      repeat.hidden = true;
      finish = () => {
        finish = undefined;
        sound.close();
        meter.value = 0;
        Object.assign(button, { className: "primary", textContent: "Record" });
        if (blocks.some((block) => block.some(Boolean))) take((kept = wav(blocks)));
        else refuse(new Problem("The microphone gave only silence.", "Unmute it, or choose another in the browser."));
      };
    } catch (error) {
      sound.close();
      fail(note, error);
    } finally {
      isOpening = false;
    }
  }

  onStartOrEnd(button, () => finish || isOpening, record, () => finish?.());
  onStartOrEnd(repeat, () => task.isRunning, run, task.cancel);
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
