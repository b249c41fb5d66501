// The microphone, with the browser's processing off, and its level meter.

import { element, word } from "../../page.js";

const RAW = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
const QUIETEST_DB = -60;
const METER_MS = 80;
/** So long after its meter has left the screen, the microphone is let go. */
const UNSEEN_MS = 3000;

export class Microphone {
  meter = element("meter", {
    min: QUIETEST_DB,
    max: 0,
    high: -3,
    optimum: -18,
    value: QUIETEST_DB,
  });
  /** The meter with its label. The microphone stays open only while this is on the screen. */
  level = element("label", { className: "level" }, word("level"), this.meter);
  open = true;
  /** Called when it closes, as when it is unplugged. */
  onclose = () => {};
  /** @type {Float32Array<ArrayBuffer>[] | null} */
  #blocks = null;
  #peak = 0;

  /** @param {number} highestRate */
  static async request(highestRate) {
    if (navigator.audioSession) navigator.audioSession.type = "play-and-record";
    const stream = await navigator.mediaDevices.getUserMedia({ audio: RAW });
    const [track] = stream.getAudioTracks();
    try {
      // At the microphone's own rate, and not the study's, so that nothing is resampled.
      const { sampleRate: own } = track.getSettings();
      const context = new AudioContext({ sampleRate: own && Math.min(own, highestRate) });
      await context.audioWorklet.addModule(new URL("capture.js", import.meta.url));
      const capture = new AudioWorkletNode(context, "capture");
      context.createMediaStreamSource(stream).connect(capture).connect(context.destination);
      await context.resume();
      return new Microphone(track, context, capture.port);
    } catch (error) {
      track.stop();
      throw error;
    }
  }

  /**
   * @param {MediaStreamTrack} track
   * @param {AudioContext} context
   * @param {MessagePort} port
   */
  constructor(track, context, port) {
    this.rate = context.sampleRate;
    port.onmessage = ({ data }) => {
      this.#blocks?.push(data);
      for (const sample of data) this.#peak = Math.max(this.#peak, Math.abs(sample));
    };
    let seenAt = performance.now();
    const watching = setInterval(() => {
      this.meter.value = Math.max(QUIETEST_DB, 20 * Math.log10(this.#peak));
      this.#peak *= 0.6;
      if (this.level.isConnected) seenAt = performance.now();
      if (track.readyState === "live" && performance.now() - seenAt < UNSEEN_MS) return;
      clearInterval(watching);
      track.stop();
      context.close();
      if (navigator.audioSession) navigator.audioSession.type = "playback";
      this.open = false;
      this.onclose();
    }, METER_MS);
  }

  start() {
    this.#blocks = [];
  }

  /** @param {number} mostSeconds */
  stop(mostSeconds) {
    const blocks = this.#blocks ?? [];
    this.#blocks = null;
    const samples = new Float32Array(blocks.reduce((sum, block) => sum + block.length, 0));
    let filled = 0;
    for (const block of blocks) {
      samples.set(block, filled);
      filled += block.length;
    }
    return samples.subarray(0, Math.floor(mostSeconds * this.rate));
  }
}

/**
 * A mono WAV file of 32-bit floats, which holds the samples exactly.
 * @param {Float32Array<ArrayBuffer>} samples
 * @param {number} rate
 */
export function asWav(samples, rate) {
  const size = samples.byteLength;
  const [floatAndMono, fourBytesOf32Bits] = [3 | (1 << 16), 4 | (32 << 16)];
  const format = Uint32Array.of(16, floatAndMono, rate, 4 * rate, fourBytesOf32Bits);
  const riff = ["RIFF", Uint32Array.of(36 + size), "WAVEfmt ", format];
  return new Blob([...riff, "data", Uint32Array.of(size), samples], { type: "audio/wav" });
}
