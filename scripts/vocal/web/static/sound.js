// The browser's microphone and speaker, in the numbered blocks of worklet.js.

export const HEARD_RATE_HZ = 16000;
export const PLAYED_SAMPLES = 480;
const REFUSALS = {
  NotAllowedError: ["The microphone was refused.", "Allow it in this site's settings, beside the address, then try again."],
  NotFoundError: ["The browser found no microphone.", "Connect one, then try again."],
  NotReadableError: ["The microphone can't be opened.", "Close whatever holds it, and check the system's privacy settings."],
  insecure: ["Browsers give the microphone only to localhost or https.", "Forward the port with `ssh -L`."],
  blocked: ["The browser would not start the sound.", "Check its speaker, and allow this site to play audio."],
};
const START_MS = 3000;

const problem = ([message, fix]) => Object.assign(new Error(message), { fix });
const release = (stream) => stream?.getTracks().forEach((track) => track.stop());

export const peak = (samples) => samples.reduce((most, sample) => Math.max(most, Math.abs(sample)), 0) / 32768;

export class Sound {
  #context = new AudioContext();
  #node;
  #stream;
  #source;
  #switches = 0;
  #closing;

  // `onBlock` gets `{number, played, samples}`. `onLost` is called if the microphone is unplugged.
  constructor({ onBlock, onLost }) {
    Object.assign(this, { onBlock, onLost });
  }

  // Open the microphone first: a browser lets a page that listens play sound without a click.
  async start() {
    const context = this.#context;
    await Promise.race([context.resume(), new Promise((resolve) => setTimeout(resolve, START_MS))]);
    if (context.state !== "running") throw problem(REFUSALS.blocked);
    await context.audioWorklet.addModule(new URL("worklet.js", import.meta.url));
    this.#node = new AudioWorkletNode(context, "link", { channelCount: 1, channelCountMode: "explicit", outputChannelCount: [1] });
    this.#node.port.onmessage = ({ data }) => this.onBlock(data);
    this.#node.connect(context.destination);
    this.#source?.connect(this.#node);
  }

  get isListening() {
    return Boolean(this.#stream);
  }

  async openMicrophone() {
    if (!navigator.mediaDevices) throw problem(REFUSALS.insecure);
    const own = ++this.#switches;
    // Unprocessed, since vocal cancels its own echo and a second canceller would hide it from the first.
    const audio = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
    const stream = await navigator.mediaDevices.getUserMedia({ audio }).catch((error) => {
      throw problem(REFUSALS[error.name] ?? REFUSALS.NotReadableError);
    });
    if (own !== this.#switches) return release(stream);
    this.closeMicrophone();
    this.#stream = stream;
    stream.getTracks()[0].onended = () => this.onLost();
    this.#source = this.#context.createMediaStreamSource(stream);
    if (this.#node) this.#source.connect(this.#node);
  }

  closeMicrophone() {
    this.#switches++;
    this.#source?.disconnect();
    release(this.#stream);
    this.#stream = this.#source = undefined;
  }

  // `{number, samples, isLate}`: the answer to that block of the microphone. With no samples it is silence.
  play(answer) {
    this.#node?.port.postMessage(answer);
  }

  close() {
    this.closeMicrophone();
    if (this.#node) this.#node.port.onmessage = null;
    this.#closing ??= this.#context.close();
  }
}
