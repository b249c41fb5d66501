import { chooseOne } from "../choices.js";
import { presentTrial } from "../trial.js";
import { exampleRows, followUp, labelChoices } from "./shared/labels.js";

/** @param {Trial<LabelPart>} trial */
export async function run(trial) {
  const { part } = trial;
  const { row, chosen } = chooseOne(labelChoices(part), { className: "labels" });
  const timings = presentTrial(trial, [row, ...exampleRows(part)]);
  const answer = await chosen;
  return { answer, ...timings(), ...(await followUp(part, [answer], row)) };
}
