import { choiceRow, chooseOne } from "../choices.js";
import { button, element, word } from "../page.js";
import { presentTrial } from "../trial.js";
import { showBelow } from "./shared/in-turn.js";
import { compareLabels, exampleRows, followUp, labelChoices, labelsOf } from "./shared/labels.js";

export const compare = compareLabels;

/** @param {Trial<LabelPart>} trial */
export function run(trial) {
  const { part, state } = trial;
  const labels = labelsOf(trial);
  // Choosing nothing has a button and a key of its own, so that it is a decision and not a slip.
  const choices = [...labelChoices(labels), { value: "", label: word("none_apply") }];
  const { row, buttons } = choiceRow(choices, { className: "labels tags" });
  const none = buttons[labels.length];
  const next = button(word("next"));
  row.append(element("div", { className: "onward" }, none, next));
  let chosen = labels.filter(({ name }) => state.draft?.includes(name));
  /** @type {HTMLElement | undefined} The follow-up question, while it is shown. */
  let asking;

  function update() {
    for (const [index, label] of labels.entries()) {
      buttons[index].setAttribute("aria-checked", String(chosen.includes(label)));
    }
    // It was about the tags as they were.
    asking?.remove();
    next.disabled = !chosen.length;
    none.disabled = !next.disabled;
  }

  for (const [index, label] of labels.entries()) {
    buttons[index].setAttribute("role", "checkbox");
    // Space ticks a checkbox. Enter goes on.
    buttons[index].onkeydown = (event) => {
      if (event.key === "Enter") event.preventDefault();
    };
    buttons[index].onclick = () => {
      if (chosen.includes(label)) chosen = chosen.filter((other) => other !== label);
      else chosen = [...chosen.filter((other) => !other.exclusive && !label.exclusive), label];
      state.draft = chosen.map(({ name }) => name);
      update();
    };
  }
  update();
  const timings = presentTrial(trial, [row, ...exampleRows(part)], undefined, "tick");
  return new Promise((resolve) => {
    next.onclick = none.onclick = async () => {
      const answer = chosen.map(({ name }) => name);
      const given = { answer, ...timings() };
      const asked = followUp(trial, answer);
      if (!asked) return resolve(given);
      const question = chooseOne(asked.choices, asked);
      next.disabled = true;
      asking = question.row;
      showBelow(row, asking);
      resolve({ ...given, follow_up: await question.chosen, plays: state.plays });
    };
  });
}
