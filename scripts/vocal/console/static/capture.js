// An audio worklet that hands the microphone over as 16-bit blocks of about 20 ms.

registerProcessor(
  "capture",
  class extends AudioWorkletProcessor {
    block = new Int16Array(1024);
    filled = 0;

    process([[channel = []]]) {
      for (const sample of channel) {
        this.block[this.filled++] = Math.max(-1, Math.min(1, sample)) * 32767;
        if (this.filled === this.block.length) {
          this.port.postMessage(this.block);
          this.filled = 0;
        }
      }
      return true;
    }
  },
);
