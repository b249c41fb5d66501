// Runs on the audio thread, and passes the microphone's samples on untouched.

/** @type {any} */
const scope = globalThis;

scope.registerProcessor(
  "capture",
  class extends scope.AudioWorkletProcessor {
    /** @param {Float32Array[][]} inputs */
    process([[samples]]) {
      if (samples) this.port.postMessage(samples);
      return true;
    }
  },
);
