import { chooseOne } from "../choices.js";
import { presentTrial } from "../trial.js";

/** @param {Point[]} scale */
export function buttonsOf(scale) {
  // A key that differed from the number on its button would invite slips.
  const keyed = scale.every(({ value }) => /^\d$/.test(String(value)));
  const points = scale.map(({ value, label }) => ({
    value,
    label: String(value),
    detail: label,
    key: keyed ? String(value) : "",
  }));
  return { points, className: scale.some(({ label }) => label) ? "scale worded" : "scale" };
}

/** @param {Trial<Part & {scale: Point[]}>} trial */
export async function run(trial) {
  const { points, className } = buttonsOf(trial.part.scale);
  const { row, chosen } = chooseOne(points, { className });
  const timings = presentTrial(trial, [row]);
  return { answer: await chosen, ...timings() };
}
