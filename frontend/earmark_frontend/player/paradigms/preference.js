import { chooseOne } from "../choices.js";
import { word } from "../page.js";
import { presentTrial } from "../trial.js";
import { verdictOn } from "./shared/feedback.js";

/** @type {Record<string, string>} */
const WORDS = {
  first: "prefer_first",
  second: "prefer_second",
  "-3": "first_much_better",
  "-2": "first_better",
  "-1": "first_slightly_better",
  0: "about_the_same",
  1: "second_slightly_better",
  2: "second_better",
  3: "second_much_better",
};

/**
 * `grades` are the labels of a scale of the study's own.
 * @typedef {Part & {answers: any[], graded: boolean, grades?: Record<string, string>}} Preference
 */

/**
 * @param {string | number} answer
 * @param {Preference} part
 */
export function describe(answer, { grades = {} }) {
  if (!(answer in grades)) return word(WORDS[answer] ?? answer);
  return grades[answer] || String(answer).replace("-", "−");
}

/** @param {Trial<Preference>} trial */
export async function run(trial) {
  const { answers, graded } = trial.part;
  const choices = answers.map((value) => ({ value, label: describe(value, trial.part) }));
  const { row, chosen } = chooseOne(choices, { className: graded ? "graded" : "across" });
  const timings = presentTrial(trial, [row], [word("first"), word("second")]);
  return { answer: await chosen, ...timings() };
}

/**
 * Of a graded answer, just the side may be expected.
 * @param {string | number} given
 * @param {string} expected
 * @param {Preference} part
 * @returns {Comparison}
 */
export function compare(given, expected, part) {
  const side = typeof given === "number" ? ["first", "", "second"][Math.sign(given) + 1] : given;
  const verdict =
    side === expected ? "right" : verdictOn([[given, expected, -2 * part.answers[0]]]);
  return { given: describe(given, part), expected: describe(expected, part), verdict };
}
