// The browser's microphone. It is open only between `open` and the function that returns.

import { Problem } from "./api.js";

const FLOOR_DB = 60;
const REFUSALS = {
  NotAllowedError: ["The microphone was refused.", "Allow it in this site's settings, beside the address, then try again."],
  NotFoundError: ["The browser found no microphone.", "Connect one, or choose a file."],
  NotReadableError: ["The microphone can't be opened.", "Close whatever holds it, and check the system's privacy settings."],
};

async function stream() {
  if (!navigator.mediaDevices) {
    throw new Problem("Browsers give the microphone only to localhost or https.", "Forward the console's port with `ssh -L`, or choose a file.");
  }
  // Unprocessed, as vocal hears the host's microphone.
  const audio = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
  return navigator.mediaDevices.getUserMedia({ audio }).catch((error) => {
    throw new Problem(...(REFUSALS[error.name] ?? REFUSALS.NotReadableError));
  });
}

const release = (source) => source.getTracks().forEach((track) => track.stop());

export async function open(context, meter, { onBlock, onLost }) {
  await context.audioWorklet.addModule("/static/capture.js");
  const source = await stream();
  const node = new AudioWorkletNode(context, "capture", { numberOfOutputs: 0, channelCount: 1, channelCountMode: "explicit" });
  node.port.onmessage = ({ data }) => {
    const peak = data.reduce((most, sample) => Math.max(most, Math.abs(sample)), 1) / 32768;
    meter.value = Math.max(1 + (20 * Math.log10(peak)) / FLOOR_DB, meter.value - 0.03);
    onBlock(data);
  };
  source.getTracks()[0].onended = onLost;
  context.createMediaStreamSource(source).connect(node);
  return () => {
    node.port.onmessage = null;
    release(source);
    meter.value = 0;
  };
}

export function wav(blocks, rateHz) {
  const size = blocks.reduce((total, block) => total + block.byteLength, 0);
  const [u16, u32] = [Uint16Array, Uint32Array].map((kind) => (...values) => kind.of(...values));
  const header = ["RIFF", u32(36 + size), "WAVEfmt ", u32(16), u16(1, 1), u32(rateHz, rateHz * 2), u16(2, 16), "data", u32(size)];
  return new File([...header, ...blocks], "The recording", { type: "audio/wav" });
}
