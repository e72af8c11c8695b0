// A record button with a level meter, which also takes a chosen or dropped file, and the job done on that.

import { Problem, upload } from "./api.js";
import * as downloads from "./downloads.js";
import { Job } from "./jobs.js";
import { busy, note } from "./parts.js";
import * as player from "./player.js";
import { pick } from "./settings.js";
import { state, update } from "./state.js";
import { $, draw, h } from "./view.js";
import { showLevel } from "./web/panel.js";
import { HEARD_RATE_HZ, peak, Sound } from "./web/sound.js";

const MAX_BYTES = 100e6;
const MAX_RECORDING_S = 119;
const WHILE = { opening: busy("Waiting for the microphone…"), recording: { message: "Recording. Press Stop when you are done." } };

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

export class Recorder {
  // It sends the recording to `route` with the settings that `keys` gives. `words` are its labels.
  constructor(id, route, keys, words) {
    Object.assign(this, { id, route, words });
    this.job = new Job(route, () => ({ settings: pick(keys()), learnt: state.host.learnt.projects }));
  }

  // `file` is the recording in use. `kept` is the last one that is known to be sound, which a file that is not
  // must never replace. `phase` is a key of WHILE, and `finish` ends the recording.
  get now() {
    return (state.recordings[this.id] ??= {});
  }

  #change(patch) {
    Object.assign(this.now, patch);
    update();
  }

  run() {
    const { now, words } = this;
    if (!now.file || now.phase) return;
    this.job.run(words.doing, async (run) => {
      await downloads.ensure("stt", run.settings, run);
      const { file } = now;
      try {
        const result = await upload(this.route, file, run.settings, run.signal);
        now.kept = file;
        run.keep(result);
        return words.done(file, result);
      } catch (error) {
        // The server begins with a file's name where the fault is the file's, and not a setting's.
        if (now.kept && now.kept !== file && now.file === file && error.message.startsWith(`${file.name} `)) {
          this.#hold(now.kept);
          error.fix += ` ${now.kept.name} is kept.`;
        }
        throw error;
      }
    });
  }

  #hold(file) {
    URL.revokeObjectURL(this.now.url);
    this.#change({ file, url: URL.createObjectURL(file), isPlayable: true });
  }

  #take(file) {
    if (!file) return;
    this.now.finish?.();
    if (file.size > MAX_BYTES) {
      return this.job.fail(new Problem(`${file.name} is over the limit of ${MAX_BYTES / 1e6} MB.`, "Use `vocal transcribe`, or a shorter file."));
    }
    this.job.outdate();
    this.#hold(file);
    this.run();
  }

  async #record() {
    const [{ now }, blocks, meter] = [this, [], $(this.id).querySelector("meter")];
    const finish = () => now.finish?.();
    // Any sound that starts would be recorded, so it ends the recording.
    player.stop().addEventListener("abort", finish);
    this.job.drop();
    this.#change({ phase: "opening" });
    const onBlock = ({ samples }) => {
      showLevel(meter, peak(samples), 0.03);
      if (blocks.push(samples) === 1) this.#change({ phase: "recording" });
      if (blocks.length * samples.length > MAX_RECORDING_S * HEARD_RATE_HZ) finish();
    };
    const sound = new Sound({ onBlock, onLost: finish });
    const close = () => {
      sound.close();
      meter.value = 0;
      this.#change({ phase: undefined, finish: undefined });
    };
    try {
      await sound.openMicrophone();
      await sound.start();
    } catch (error) {
      close();
      return this.job.fail(error, { outdates: false });
    }
    this.#change({
      finish: () => {
        close();
        if (blocks.some((block) => block.some(Boolean))) this.#take((now.kept = wav(blocks)));
        else this.job.fail(new Problem("The microphone gave only silence.", "Unmute it, or choose another in the browser."));
      },
    });
  }

  start() {
    const box = $(this.id);
    box.ondragover = () => this.now.isOver || this.#change({ isOver: true });
    box.ondragleave = () => this.#change({ isOver: false });
    box.ondrop = (event) => {
      this.#change({ isOver: false });
      this.#take(event.dataTransfer.files[0]);
    };
  }

  draw() {
    const [{ phase, finish, file, url, isPlayable, isOver }, { purpose, limits, again }, job] = [this.now, this.words, this.job.dropIfChanged()];
    const onchange = ({ target }) => {
      this.#take(target.files[0]);
      target.value = "";
    };
    const record = () => (phase ? finish?.() : this.#record());
    const repeat = () => (job.isRunning ? job.cancel() : this.run());
    const invitation = { message: `Or drop a file here: up to ${limits} and ${MAX_BYTES / 1e6} MB.` };
    $(this.id).classList.toggle("over", Boolean(isOver));
    draw(
      $(this.id),
      h(
        "div",
        { class: "inline" },
        h("button", { class: finish ? "live" : "primary", onclick: record }, finish ? "Stop" : "Record"),
        h("meter", { class: "grow", "aria-label": `Microphone level for ${purpose}` }),
        h("button", { onclick: () => $(this.id).querySelector("input").click() }, "Choose a file"),
        h("input", { type: "file", hidden: true, onchange }),
      ),
      h("div", { class: "between" }, note(WHILE[phase] ?? job.note ?? invitation), file && !phase && h("button", { class: "small", onclick: repeat }, job.isRunning ? "Cancel" : again)),
      // A format that the browser can't play may still be one that vocal can read.
      h("audio", { controls: true, src: url, hidden: !isPlayable, "aria-label": `The recording for ${purpose}`, onerror: () => this.#change({ isPlayable: false }) }),
    );
  }
}
