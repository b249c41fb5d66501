// Plays a dialogue's context while it shows the coming line, and then records the speaker.

import { button, clicked, element, show, tell, word } from "../page.js";
import { awaiting, interlude } from "../session.js";
import { context, latency, play, stop } from "../sound.js";
import { asWav, Microphone } from "./recording/microphone.js";
import { keep, recordedBefore } from "./recording/uploads.js";
import { until } from "./shared/clock.js";

/**
 * @typedef {Part & Record<"max_seconds" | "highest_rate" | "clipped_samples" | "clipped_level"
 *   | "silent_level", number>} RecordingPart
 */

/** The least time in which to read the line. */
const LEAD_SECONDS = 3;
const TICK_MS = 100;

/** @type {Microphone | undefined} */
let microphone;

/** @param {Trial<RecordingPart>} trial */
export async function run({ step, part, clips: [clip], token }) {
  const before = await recordedBefore(step.id);
  if (before) return before;
  let heard = 0;
  let withContext = true;
  for (let retakes = 0; ; retakes++) {
    const input = await openMicrophone(part);
    const cue = element("p", { className: "cue", role: "status" });
    const line = element("p", { className: "shown", dir: "auto" }, step.text ?? "");
    const controls = element("div", { className: "takes" });
    const tag = step.practice ? element("p", { className: "tag" }, word("practice")) : "";
    const heardText = step.context
      ? element("p", { className: "tag", dir: "auto" }, step.context)
      : "";
    show(part.question, tag, heardText, line, cue, input.level, controls);

    heard += Number(withContext);
    await countDown(withContext ? clip : null, cue, controls);
    const { samples, cut } = await record(input, part, cue, controls);
    const wav = await asWav(samples, input.rate).arrayBuffer();
    const fault = faultOf(samples, part) || (cut ? "take_cut" : "");
    cue.textContent = word(fault || "take_done");
    cue.className = fault ? "cue fault" : "cue";
    const mayReplay = heard <= (part.replays ?? Infinity);
    const choice = await review(samples.length ? wav : null, !fault, mayReplay, controls);
    stop();
    if (choice === "keep") return awaiting(keep({ id: step.id, token, retakes, wav }), "saving");
    withContext = choice === "retake_context";
  }
}

/** @param {RecordingPart} part */
async function openMicrophone(part) {
  const first = !microphone;
  if (first) await interlude((go) => tell("microphone", go));
  while (!microphone?.open) {
    try {
      microphone = await Microphone.request(part.highest_rate);
    } catch (error) {
      console.warn(error);
      await interlude((go) => tell("no_microphone", go));
    }
  }
  const { level } = microphone;
  if (first) await interlude((go) => tell("microphone_level", level, go));
  return microphone;
}

/**
 * Ends as the context's last sound reaches the ear, which is when the speaker's turn comes.
 * @param {AudioBuffer | null} clip
 * @param {HTMLElement} cue
 * @param {HTMLElement} controls
 */
async function countDown(clip, cue, controls) {
  const seconds = Math.max(LEAD_SECONDS, clip?.duration ?? 0);
  const turn = context.currentTime + seconds + latency();
  const timer = element("p", { role: "timer" });
  const tick = () => {
    const left = Math.max(1, Math.ceil(turn - latency() - context.currentTime));
    timer.textContent = word("countdown", { seconds: left });
  };
  tick();
  const ticking = setInterval(tick, TICK_MS);
  cue.textContent = word(clip ? "listen" : "get_ready");
  controls.replaceChildren(timer);
  if (clip) play([clip], 0, undefined, seconds - clip.duration);
  await until(turn);
  clearInterval(ticking);
}

/**
 * `cut` says that something other than the speaker ended the take.
 * @param {Microphone} input
 * @param {RecordingPart} part
 * @param {HTMLElement} cue
 * @param {HTMLElement} controls
 */
async function record(input, part, cue, controls) {
  input.start();
  const done = action("take_stop", "ENTER", true);
  controls.replaceChildren(done);
  cue.textContent = word("speak");
  cue.classList.add("live");
  const over = new AbortController();
  /** @type {boolean} */
  const cut = await new Promise((resolve) => {
    const interrupt = () => resolve(true);
    clicked(done).then(() => resolve(false));
    until(context.currentTime + part.max_seconds).then(interrupt);
    // Nobody expects to be recorded during a pause.
    context.addEventListener("statechange", interrupt, { signal: over.signal });
    input.onclose = interrupt;
    if (!input.open) interrupt();
  });
  over.abort();
  return { samples: input.stop(part.max_seconds), cut };
}

/**
 * @param {Float32Array} samples
 * @param {RecordingPart} part
 */
function faultOf(samples, part) {
  const reaching = (/** @type {number} */ level) =>
    samples.reduce((count, sample) => count + Number(Math.abs(sample) >= level), 0);
  if (!reaching(part.silent_level)) return "take_silent";
  return reaching(part.clipped_level) >= part.clipped_samples ? "take_clipped" : "";
}

/**
 * Enter keeps a sound take, and records a faulty one again.
 * @param {ArrayBuffer | null} wav
 * @param {boolean} sound
 * @param {boolean} mayReplay
 * @param {HTMLElement} controls
 * @returns {Promise<string>}
 */
function review(wav, sound, mayReplay, controls) {
  const listen = Object.assign(button(word("take_play"), "clip"), { hidden: !wav });
  listen.onclick = async () => {
    if (!wav) return;
    const take = await context.decodeAudioData(wav.slice(0));
    if (listen.isConnected) play([take], 0, (_, on) => listen.classList.toggle("playing", on));
  };
  const choices = {
    keep: action("take_keep", sound ? "ENTER" : "", sound),
    retake: action("retake", sound ? "R" : "ENTER", !sound),
    retake_context: action("retake_context", "", false),
  };
  choices.keep.hidden = !wav;
  choices.retake_context.hidden = !mayReplay;
  // The Stop button may have had the focus.
  controls.replaceChildren(listen, ...Object.values(choices));
  Object.assign(controls, { tabIndex: -1 }).focus({ preventScroll: true });
  const chosen = Object.entries(choices).map(([name, one]) => clicked(one).then(() => name));
  return Promise.race(chosen).finally(() => controls.replaceChildren());
}

/**
 * @param {string} name
 * @param {string} key
 * @param {boolean} primary
 */
function action(name, key, primary) {
  const pressed = button(word(name), primary ? "primary" : "quiet");
  pressed.dataset.key = key;
  pressed.ariaKeyShortcuts = key === "ENTER" ? "Enter" : key;
  return pressed;
}
