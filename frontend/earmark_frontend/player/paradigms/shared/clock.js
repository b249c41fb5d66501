import { context } from "../../sound.js";

/**
 * Waits on the audio clock, which stands still during a pause, and never slows in a hidden tab.
 * @param {number} time In seconds.
 */
export function until(time) {
  const silence = new ConstantSourceNode(context, { offset: 0 });
  silence.connect(context.destination);
  silence.start();
  silence.stop(time);
  return new Promise((resolve) => (silence.onended = resolve)).then(() => silence.disconnect());
}
