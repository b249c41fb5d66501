import { askInTurn } from "./shared/in-turn.js";
import { compareLabels, exampleRows, followUp, labelChoices, labelsOf } from "./shared/labels.js";

export const compare = compareLabels;

/** @param {Trial<LabelPart>} trial */
export async function run(trial) {
  const { part } = trial;
  const labels = { choices: labelChoices(labelsOf(trial)), className: "labels" };
  const { values, ...timing } = await askInTurn(
    trial,
    (given) => [labels, followUp(trial, given)][given.length],
    { beside: exampleRows(part) },
  );
  return { answer: values[0], follow_up: values[1], ...timing };
}
