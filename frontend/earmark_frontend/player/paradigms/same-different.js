import { askBelow, chooseOne } from "../choices.js";
import { word } from "../page.js";
import { presentTrial } from "../trial.js";

/** @param {Trial<Part & {confidence: number | null}>} trial */
export async function run(trial) {
  const choices = ["same", "different"].map((value) => ({ value, label: word(value) }));
  const { row, chosen } = chooseOne(choices, { className: "across" });
  const timings = presentTrial(trial, [row], [word("first"), word("second")]);
  const answer = { answer: await chosen, ...timings() };
  const length = trial.part.confidence;
  if (!length) return answer;
  const points = Array.from({ length }, (_, index) => ({
    value: index + 1,
    label: String(index + 1),
    detail: index === 0 ? word("unsure") : index === length - 1 ? word("sure") : "",
  }));
  const confidence = await askBelow(row, word("confidence"), points, "scale worded");
  return { ...answer, confidence };
}

export const describe = (/** @type {string} */ expected) => word(expected);
