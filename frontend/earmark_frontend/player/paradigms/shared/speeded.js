// Paces a speeded trial of any paradigm. Every time here is on the audio clock, in seconds.

import { KEYS } from "../../choices.js";
import { shortcuts } from "../../input.js";
import { element, word } from "../../page.js";
import { context, latency } from "../../sound.js";
import { buttonsOf } from "../rating.js";
import { until } from "./clock.js";

/** −80 dBFS: padding, and never a recording's own background. */
const SILENCE = 1e-4;

/** When the listener last acted, which is earlier than when a handler gets to run. */
let actedAt = 0;
for (const act of ["keydown", "click"]) {
  addEventListener(act, (event) => (actedAt = event.isTrusted ? event.timeStamp : actedAt), true);
}

/** The time of the sound that was reaching the ear as the listener acted. */
function heardOnActing() {
  const { contextTime = 0, performanceTime = 0 } = context.getOutputTimestamp();
  return contextTime + (actedAt - performanceTime) / 1000;
}

/** @param {AudioBuffer} clip */
function leadingSilence(clip) {
  const onsets = Array.from({ length: clip.numberOfChannels }, (_, channel) =>
    clip.getChannelData(channel).findIndex((sample) => Math.abs(sample) > SILENCE),
  ).filter((onset) => onset >= 0);
  return onsets.length ? Math.min(...onsets) / clip.sampleRate : 0;
}

/**
 * The paradigm's answer, or a miss if the deadline comes first.
 * @param {Trial} trial
 * @param {Paradigm["run"]} ask
 * @returns {Promise<Answer>}
 */
export function run(trial, ask) {
  const { answer_from: from, deadline_ms: deadline } = trial.part;
  return new Promise((resolve, reject) => {
    /** @type {number | undefined} */
    let zero;
    let answered = false;
    const miss = () => resolve({ answer: null, missed: true });

    /** @type {Pace} */
    const pace = {
      lastClip(clip, start, unlock) {
        if (zero !== undefined) return;
        zero = start + (from === "onset" ? leadingSilence(clip) : clip.duration);
        until(zero + latency()).then(unlock);
        if (deadline) until(zero + latency() + deadline / 1000).then(() => answered || miss());
      },
      heardBefore: () => deadline && miss(),
      reactionTime() {
        answered = true;
        if (zero === undefined) return null;
        const ms = Math.max(0, Math.round(1000 * (heardOnActing() - zero)));
        if (deadline && ms > deadline) miss();
        return ms;
      },
    };
    ask(Object.assign(trial, { pace })).then(resolve, reject);
  });
}

/**
 * The key of each answer, in the order shown. They also go on, so that fingers can stay on them.
 * @param {Part} part
 */
export function keysOf({ response_keys: own, scale, choices = [] }) {
  if (own?.length) return own;
  const keys = scale ? buttonsOf(scale).points.map(({ key }) => key) : [...KEYS];
  return keys.slice(0, choices.length).filter(Boolean);
}

/**
 * What a listener must know before the first trial, since there will be no time to read it then.
 * @param {Part} part
 * @param {Paradigm} paradigm
 */
export function rulesOf(part, { describe = String }) {
  const seconds = (part.deadline_ms ?? 0) / 1000;
  const deadline = part.deadline_ms ? word("deadline", { seconds }) : "";
  const rules = element("p", {}, `${word("speeded")} ${deadline}`);
  const keys = keysOf(part).map((key, index) =>
    element("li", {}, element("b", {}, key), `: ${describe(part.choices?.[index] ?? "", part)}`),
  );
  if (!keys.length || !shortcuts.on || matchMedia("(hover: none)").matches) return [rules];
  return [rules, element("p", {}, word("speeded_keys")), element("ul", {}, ...keys)];
}
