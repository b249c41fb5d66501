import { chooseOne } from "../choices.js";
import { presentTrial } from "../trial.js";

/** @param {Trial<Part & {scale: {value: number, label: string}[]}>} trial */
export async function run(trial) {
  const { scale } = trial.part;
  // A key that differed from the number on its button would invite slips.
  const keyed = scale.every(({ value }) => /^\d$/.test(String(value)));
  const points = scale.map(({ value, label }) => ({
    value,
    label: String(value),
    detail: label,
    key: keyed ? String(value) : "",
  }));
  const worded = scale.some(({ label }) => label);
  const { row, chosen } = chooseOne(points, { className: worded ? "scale worded" : "scale" });
  const timings = presentTrial(trial, [row]);
  return { answer: await chosen, ...timings() };
}
