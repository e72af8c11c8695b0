// The sound card's side of the link. Every 20 ms it hands over a block of the microphone, and starts a block
// for the speaker. It runs on the audio thread, which a browser does not slow down in a background tab.

const HEARD = { rateHz: 16000, length: 320 };
const PLAYED = { rateHz: 24000, length: 480 };
const ZEROS = 8; // Of the resampler's kernel, on each side.
const STEPS = 128;
const KERNEL = Float32Array.from({ length: ZEROS * STEPS + 2 }, (_, step) => {
  const x = Math.min(step / STEPS, ZEROS);
  return x ? (Math.sin(Math.PI * x) / (Math.PI * x)) * Math.cos((Math.PI * x) / (2 * ZEROS)) ** 2 : 1;
});
const REMEMBERED_BLOCKS = 150;
const MOST_JITTER_BLOCKS = 12;

// A windowed sinc. Firefox can't connect a microphone to a context that runs at a rate of our choosing.
class Resampler {
  past = new Float32Array(1024);
  written = 0;

  constructor(fromHz, toHz) {
    this.stride = fromHz / toHz;
    this.cutoff = 0.92 * Math.min(1, toHz / fromHz);
    this.reach = ZEROS / this.cutoff;
    this.at = this.reach;
  }

  get isReady() {
    return this.at + this.reach < this.written;
  }

  push(sample) {
    this.past[this.written++ % 1024] = sample;
  }

  next() {
    let sum = 0;
    for (let index = Math.ceil(this.at - this.reach); index <= this.at + this.reach; index++) {
      const place = Math.abs(index - this.at) * this.cutoff * STEPS;
      const step = Math.floor(place);
      sum += this.past[index % 1024] * (KERNEL[step] + (place - step) * (KERNEL[step + 1] - KERNEL[step]));
    }
    this.at += this.stride;
    return sum * this.cutoff;
  }
}

// Holds each answer until nearly all of the recent ones would have come, so that speech has no gaps.
// It catches up by skipping silent blocks alone.
class JitterBuffer {
  waiting = [];
  delays = [];
  isSounding = false;

  add(answer, now) {
    this.waiting.push(answer);
    if (!answer.isLate && this.delays.push(now - answer.number) > REMEMBERED_BLOCKS) this.delays.shift();
  }

  next(now) {
    const delays = this.delays.toSorted((a, b) => a - b);
    const due = delays.length ? Math.min(delays[Math.floor(0.98 * delays.length)], delays[0] + MOST_JITTER_BLOCKS) + 1 : 0;
    const age = () => now - this.waiting[0].number;
    while (this.waiting.length && !this.waiting[0].samples && age() > due) {
      this.waiting.shift();
      this.isSounding = false;
    }
    if (!this.waiting.length || (!this.isSounding && age() < due)) return undefined;
    this.isSounding = Boolean(this.waiting[0].samples);
    return this.waiting.shift();
  }
}

registerProcessor(
  "link",
  class extends AudioWorkletProcessor {
    down = new Resampler(sampleRate, HEARD.rateHz);
    up = new Resampler(PLAYED.rateHz, sampleRate);
    buffer = new JitterBuffer();
    heard = new Int16Array(HEARD.length);
    filled = 0;
    number = 0;
    playing = undefined;
    position = PLAYED.length;
    started = 0;
    played = []; // The answers that were started, and whose block of the microphone is still to come.

    constructor() {
      super();
      this.port.onmessage = ({ data }) => this.buffer.add(data, this.started);
    }

    nextToPlay() {
      if (this.position === PLAYED.length) {
        this.playing = this.buffer.next(++this.started);
        this.played.push(this.playing?.number ?? 0);
        this.position = 0;
      }
      const position = this.position++;
      return (this.playing?.samples?.[position] ?? 0) / 32768;
    }

    hear(sample) {
      this.heard[this.filled++] = Math.max(-1, Math.min(1, sample)) * 32767;
      if (this.filled === HEARD.length) {
        this.port.postMessage({ number: ++this.number, played: this.played.shift() ?? 0, samples: this.heard });
        this.filled = 0;
      }
    }

    process([[microphone]], [[speaker]]) {
      for (let index = 0; index < speaker.length; index++) {
        while (!this.up.isReady) this.up.push(this.nextToPlay());
        speaker[index] = this.up.next();
        this.down.push(microphone?.[index] ?? 0);
        while (this.down.isReady) this.hear(this.down.next());
      }
      return true;
    }
  },
);
