// Plays one of several clips, and switches between them without a click.
//
// As ITU-R BS.1534 asks, one clip fades out before the next fades in: two that overlapped would
// interfere. Times are counted in whole frames, since a start between two is interpolated.

import { context } from "../../sound.js";

const RATE = context.sampleRate;
const FADE = Math.round(0.005 * RATE);
/** Far enough ahead that the audio thread has not passed it. */
const LEAD = Math.round(0.03 * RATE);
const RISE = Float32Array.from(
  { length: FADE + 1 },
  (_, frame) => (1 - Math.cos((Math.PI * frame) / FADE)) / 2,
);
const FALL = RISE.map((gain) => 1 - gain);

const now = () => Math.round(context.currentTime * RATE);

/**
 * A stretch of a clip, with silence past its end, and faded so that it loops cleanly.
 * @param {AudioBuffer} clip
 * @param {number} first
 * @param {number} length
 */
function excerpt(clip, first, length) {
  const buffer = context.createBuffer(clip.numberOfChannels, length, RATE);
  for (let channel = 0; channel < clip.numberOfChannels; channel++) {
    const samples = buffer.getChannelData(channel);
    samples.set(clip.getChannelData(channel).subarray(first, first + length));
    for (let frame = 0; frame < Math.min(FADE, length / 2); frame++) {
      samples[frame] *= RISE[frame];
      samples[length - 1 - frame] *= RISE[frame];
    }
  }
  return buffer;
}

export class Switcher {
  /** The stretch that is played, as shares of a clip's length. */
  region = [0, 1];
  loops = false;
  /** @type {(index: number) => void} Told when a clip has played to the end of the region. */
  onend = () => {};
  /** @type {{index: number, source: AudioBufferSourceNode, gain: AudioParam, start: number,
   * offset: number, length: number} | null} */
  #voice = null;
  #free = 0;

  /**
   * @param {AudioBuffer[]} clips
   * @param {boolean} restarts Whether a switch goes back to the start of the region.
   */
  constructor(clips, restarts) {
    this.clips = clips;
    this.restarts = restarts;
    /** How often each clip was started, and for how many frames it played before this time. */
    this.plays = clips.map(() => 0);
    this.frames = clips.map(() => 0);
  }

  /** The clip that is playing, or -1. */
  get current() {
    return this.#voice?.index ?? -1;
  }

  /** As a share of the clip's length. */
  get position() {
    const [from, to] = this.region;
    return from + ((to - from) * this.#offsetAt(now())) / (this.#voice?.length ?? 1);
  }

  /** @param {number} index */
  secondsHeard(index) {
    const running = this.#voice?.index === index ? Math.max(0, now() - this.#voice.start) : 0;
    return (this.frames[index] + running) / RATE;
  }

  /** @param {number} frame */
  #offsetAt(frame) {
    if (!this.#voice) return 0;
    const { start, offset, length } = this.#voice;
    const reached = offset + Math.max(0, frame - start);
    return this.loops || reached < length ? reached % length : 0;
  }

  /** @param {number} index */
  play(index, restart = this.restarts) {
    const own = this.clips[index];
    const whole = this.restarts ? own.length : Math.max(...this.clips.map((clip) => clip.length));
    const [first, last] = this.region.map((share) => Math.round(share * whole));
    const length = Math.max(1, last - first);
    const buffer = excerpt(own, first, length);

    const fading = Math.max(now() + LEAD, this.#free);
    const start = fading + FADE;
    const offset = restart ? 0 : this.#offsetAt(start);
    this.stop(fading);
    const source = new AudioBufferSourceNode(context, { buffer, loop: this.loops });
    const level = new GainNode(context, { gain: 0 });
    level.gain.setValueCurveAtTime(RISE, start / RATE, FADE / RATE);
    source.connect(level).connect(context.destination);
    source.start(start / RATE, offset / RATE);
    source.onended = () => {
      level.disconnect();
      if (this.#voice?.source !== source) return;
      this.#forget(Math.max(now(), start + length - offset));
      this.onend(index);
    };
    this.#voice = { index, source, gain: level.gain, start, offset, length };
    // Two fades of one gain may not overlap.
    this.#free = start + FADE + 1;
    this.plays[index]++;
  }

  stop(fading = Math.max(now() + LEAD, this.#free)) {
    this.#voice?.gain.setValueCurveAtTime(FALL, fading / RATE, FADE / RATE);
    this.#voice?.source.stop((fading + FADE) / RATE);
    this.#forget(fading);
  }

  /** @param {number} frame */
  #forget(frame) {
    if (this.#voice) this.frames[this.#voice.index] += Math.max(0, frame - this.#voice.start);
    this.#voice = null;
  }

  /** @param {boolean} on */
  setLoop(on) {
    const voice = this.#voice;
    if (voice) {
      // So that the rounds already played do not count as being past the end.
      voice.offset = this.#offsetAt(now()) - Math.max(0, now() - voice.start);
      voice.source.loop = on;
    }
    this.loops = on;
  }

  /** @param {number[]} region */
  setRegion(region) {
    this.region = region;
    if (this.#voice) this.play(this.current, true);
  }
}
