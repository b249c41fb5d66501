// What classification and tagging share: examples on view, and the follow-up question.

import { Download } from "../../download.js";
import { button, element, word } from "../../page.js";
import { play } from "../../sound.js";

/** @type {Map<string, Download>} */
const exampleClips = new Map();

/**
 * The step's own, or else the part's.
 * @param {{step: Step, part: LabelPart}} trial
 */
export const labelsOf = ({ step, part }) =>
  step.labels?.map((name) => ({ name, description: "", exclusive: false })) ?? part.labels;

/** @param {LabelPart["labels"]} labels */
export const labelChoices = (labels) =>
  labels.map(({ name, description }) => ({ value: name, label: name, detail: description }));

/**
 * None, or one row with a button for each example.
 * @param {LabelPart} part
 */
export function exampleRows(part) {
  const buttons = part.examples.map(({ label, audio }) => {
    const example = button(label, "clip example");
    example.onclick = async () => {
      const download = exampleClips.get(audio) ?? new Download([audio]);
      exampleClips.set(audio, download);
      const [clip] = await download.finished(() => example.isConnected);
      // If it loaded slowly, the next trial may be playing by now.
      if (example.isConnected) play([clip], 0, (_, on) => example.classList.toggle("playing", on));
    };
    return example;
  });
  const legend = element("legend", {}, word("examples"));
  return buttons.length ? [element("fieldset", { className: "examples" }, legend, ...buttons)] : [];
}

/**
 * The question that these labels call for, if any.
 * @param {Trial<LabelPart>} trial
 * @param {string[]} chosen
 * @returns {Asked | undefined}
 */
export function followUp({ part: { follow_up: asked }, step }, chosen) {
  const due = asked?.when.some((on) =>
    on === "several" ? chosen.length > 1 : chosen.includes(on),
  );
  if (!asked || !due) return undefined;
  const choices = asked.labels.map((label) => ({ value: label, label }));
  const legend = step.further_questions?.[asked.question] ?? asked.question;
  return { choices, legend, className: "across" };
}

/**
 * The stimuli table may name labels in any order.
 * @param {string | string[]} answer
 * @param {string} cell
 * @param {LabelPart} part
 * @param {Step} step
 * @returns {Comparison}
 */
export function compareLabels(answer, cell, part, step) {
  const inOrder = (/** @type {string[]} */ names) =>
    labelsOf({ step, part })
      .map(({ name }) => name)
      .filter((name) => names.includes(name))
      .join(", ") || word("none_apply");
  const [given, expected] = [[answer].flat(), [cell, ...cell.split("|")]].map(inOrder);
  return { given, expected, verdict: given === expected ? "right" : "wrong" };
}
