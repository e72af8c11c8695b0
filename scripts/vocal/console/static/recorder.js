// A record button with a level meter, which also takes a chosen or dropped file.

import { Problem } from "./api.js";
import { el, fail, onPress, tell } from "./dom.js";
import * as microphone from "./microphone.js";
import * as player from "./player.js";

const MAX_BYTES = 100e6;
const MAX_RECORDING_S = 119;

// A file dropped beside a recorder would replace the page, and its unsaved changes.
for (const name of ["dragover", "drop"]) {
  addEventListener(name, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
}

// Calls `onFile` with each recording. Returns the element for notes about it.
export function recorder(box, purpose, limits, onFile) {
  const button = el("button", { className: "primary" }, "Record");
  const meter = el("meter", { className: "grow", ariaLabel: `Microphone level for ${purpose}` });
  const picker = el("input", { type: "file", hidden: true, onchange: () => take(picker.files[0]) });
  const note = el("div", { role: "status" });
  const audio = el("audio", { controls: true, hidden: true, ariaLabel: `The recording for ${purpose}` });
  const choose = el("button", { onclick: () => picker.click() }, "Choose a file");
  box.append(el("div", { className: "inline" }, button, meter, choose, picker), note, audio);
  tell(note, `Or drop a file here: up to ${limits} and ${MAX_BYTES / 1e6} MB.`);
  let finish;

  function take(file) {
    picker.value = "";
    if (!file) return;
    if (file.size > MAX_BYTES) {
      return fail(note, new Problem(`${file.name} is over the limit of ${MAX_BYTES / 1e6} MB.`, "Use `vocal transcribe`, or a shorter file."));
    }
    URL.revokeObjectURL(audio.src);
    Object.assign(audio, { src: URL.createObjectURL(file), hidden: false });
    onFile(file);
  }

  async function record() {
    player.stop();
    audio.pause();
    tell(note, "Waiting for the microphone…", "busy");
    const context = new AudioContext();
    const blocks = [];
    const onBlock = (block) => {
      if (blocks.push(block) === 1) tell(note, "Recording. Press Stop when you are done.");
      if (blocks.length * block.length > MAX_RECORDING_S * context.sampleRate) finish();
    };
    try {
      const close = await microphone.open(context, meter, { onBlock, onLost: () => finish?.() });
      Object.assign(button, { className: "live", textContent: "Stop" });
      finish = () => {
        finish = undefined;
        close();
        context.close();
        Object.assign(button, { className: "primary", textContent: "Record" });
        if (blocks.some((block) => block.some(Boolean))) take(microphone.wav(blocks, context.sampleRate));
        else fail(note, new Problem("The microphone gave only silence.", "Unmute it, or choose another in the browser."));
      };
    } catch (error) {
      context.close();
      fail(note, error);
    }
  }

  onPress(button, () => (finish ? finish() : record()));
  // A format that the browser can't play may still be one that vocal can read.
  audio.onerror = () => (audio.hidden = true);
  box.ondragover = () => box.classList.add("over");
  box.ondragleave = () => box.classList.remove("over");
  box.ondrop = (event) => {
    box.classList.remove("over");
    take(event.dataTransfer.files[0]);
  };
  return note;
}
