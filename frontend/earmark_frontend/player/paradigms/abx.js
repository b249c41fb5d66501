import { chooseOne } from "../choices.js";
import { word } from "../page.js";
import { presentTrial } from "../trial.js";

export const describe = (/** @type {string} */ answer) => word(`x_is_${answer}`);

/** @param {Trial} trial */
export async function run(trial) {
  const choices = ["first", "second"].map((value) => ({ value, label: describe(value) }));
  const { row, chosen } = chooseOne(choices, { className: "across" });
  const timings = presentTrial(trial, [row], ["A", "B", "X"]);
  return { answer: await chosen, ...timings() };
}
