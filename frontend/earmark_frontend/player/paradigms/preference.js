import { chooseOne } from "../choices.js";
import { word } from "../page.js";
import { presentTrial } from "../trial.js";

/** @type {Record<string, string>} */
const WORDS = {
  "-3": "first_much_better",
  "-2": "first_better",
  "-1": "first_slightly_better",
  0: "about_the_same",
  1: "second_slightly_better",
  2: "second_better",
  3: "second_much_better",
};

export const describe = (/** @type {string | number} */ answer) => word(WORDS[answer] ?? answer);

/** @param {Trial<Part & {answers: (string | number)[], graded: boolean}>} trial */
export async function run(trial) {
  const { answers, graded } = trial.part;
  const choices = answers.map((value) => ({ value, label: describe(value) }));
  const { row, chosen } = chooseOne(choices, { className: graded ? "graded" : "across" });
  const timings = presentTrial(trial, [row], [word("first"), word("second")]);
  return { answer: await chosen, ...timings() };
}
