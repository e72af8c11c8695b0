// The socket to the session. It reconnects by itself, and sends again every block that was not answered.

import { ask, openSocket } from "./web/token.js";

const HEADER_BYTES = 12;
const [HELD, LATE] = [1, 2];
const LATE_BLOCKS = 40;
const KEPT_BLOCKS = 1500; // 30 s: the page closes the microphone before that many are waiting.
const DEAD_MS = 5000;
const RETRY_MS = 500;

// `on` has `news(message)`, `answer(block)`, `open()`, `caughtUp()`, `down()` and `refused()`.
export class Line {
  #socket;
  #token;
  #on;
  #unanswered = [];
  #heardAt = 0;
  #resentUpTo;
  #watch;
  #isOver = false;
  hasDroppedSound = false;

  constructor(token, on) {
    this.#token = token;
    this.#on = on;
    this.#connect();
    // A tunnel that has died takes minutes to close a socket, and the session says something every second.
    this.#watch = setInterval(() => this.#socket && performance.now() - this.#heardAt > DEAD_MS && this.#drop(), 500);
  }

  get isOpen() {
    return this.#socket?.readyState === WebSocket.OPEN;
  }

  #connect() {
    if (this.#isOver) return;
    const socket = (this.#socket = openSocket("/socket", this.#token));
    this.#heardAt = performance.now();
    socket.onclose = () => this.#drop();
    socket.onopen = () => {
      this.#on.open();
      this.#resentUpTo = this.#unanswered.findLast(({ frame }) => frame)?.number ?? 0;
      for (const { frame, order } of this.#unanswered) {
        frame?.setUint32(8, frame.getUint32(8, true) | LATE, true);
        socket.send(frame ?? order);
      }
    };
    socket.onmessage = ({ data }) => {
      this.#heardAt = performance.now();
      if (typeof data === "string") this.#on.news(JSON.parse(data));
      else this.#answered(data);
    };
  }

  #answered(data) {
    const number = new DataView(data).getUint32(0, true);
    let isLate = true;
    while (this.#unanswered[0]?.number <= number) isLate = Boolean(this.#unanswered.shift().frame?.getUint32(8, true) & LATE);
    this.#on.answer({ number, isLate, samples: data.byteLength > 4 ? new Int16Array(data, 4) : undefined });
    if (number >= this.#resentUpTo) {
      this.#resentUpTo = undefined;
      this.#on.caughtUp();
    }
  }

  #hangUp() {
    if (!this.#socket) return;
    this.#socket.onclose = this.#socket.onmessage = this.#socket.onopen = null;
    this.#socket.close();
    this.#socket = undefined;
  }

  // A browser waits longer after each socket that fails, so the next is opened only once the server answers.
  async #drop() {
    this.#hangUp();
    this.#on.down();
    while (!this.#isOver) {
      const [response] = await Promise.all([ask(this.#token), new Promise((resolve) => setTimeout(resolve, RETRY_MS))]);
      if (response?.ok) return this.#connect();
      if (response?.status === 401) return this.#on.refused();
    }
  }

  tell(order) {
    if (this.isOpen) this.#socket.send(JSON.stringify(order));
  }

  // For an order whose place among the blocks matters: what was said before a mute must arrive before it.
  tellInTurn(order) {
    this.#unanswered.push({ number: (this.#unanswered.at(-1)?.number ?? 0) + 1e-3, order: JSON.stringify(order) });
    this.tell(order);
  }

  send({ number, played, samples }, isHeld) {
    if (this.#unanswered.length >= KEPT_BLOCKS) {
      this.hasDroppedSound ||= Boolean(samples);
      return;
    }
    const frame = new DataView(new ArrayBuffer(HEADER_BYTES + (samples?.byteLength ?? 0)));
    const flags = (isHeld ? HELD : 0) | (this.#unanswered.length > LATE_BLOCKS ? LATE : 0);
    [number, played, flags].forEach((value, index) => frame.setUint32(4 * index, value, true));
    if (samples) new Int16Array(frame.buffer, HEADER_BYTES).set(samples);
    this.#unanswered.push({ number, frame });
    if (this.isOpen) this.#socket.send(frame);
  }

  forgetSound() {
    this.#unanswered = [];
    this.#resentUpTo = undefined;
  }

  end() {
    this.#isOver = true;
    clearInterval(this.#watch);
    this.forgetSound();
    this.#hangUp();
  }
}
