// A row of answer buttons, each with its key.

import { element, word } from "./page.js";

// R is for listening again.
const KEYS = "1234567890ABCDEFGHIJKLMNOPQSTUVWXYZ";

/**
 * The row is locked while its fieldset is disabled.
 * @template T
 * @param {Choice<T>[]} choices
 * @param {{legend?: string, className?: string}} [options]
 */
export function choiceRow(choices, { legend = "", className = "" } = {}) {
  const buttons = choices.map(({ label, detail, key }, index) => {
    const shortcut = key ?? KEYS[index] ?? "";
    const text = element("span", {}, label);
    if (detail) text.append(element("small", {}, detail));
    const choice = element("button", { className: "choice", ariaKeyShortcuts: shortcut }, text);
    choice.dataset.key = shortcut;
    return choice;
  });
  const row = element("fieldset", { className: `choices ${className}` }, ...buttons);
  if (legend) row.prepend(element("legend", { dir: "auto", tabIndex: -1 }, legend));
  else row.ariaLabel = word("your_answer");
  return { row, buttons };
}

/**
 * @template T
 * @param {Choice<T>[]} choices
 * @param {{legend?: string, className?: string}} [options]
 */
export function chooseOne(choices, options) {
  const { row, buttons } = choiceRow(choices, options);
  /** @type {Promise<T>} */
  const chosen = new Promise((resolve) => {
    for (const [index, choice] of buttons.entries()) {
      choice.onclick = () => {
        choice.ariaPressed = "true";
        row.disabled = true;
        resolve(choices[index].value);
      };
    }
  });
  return { row, chosen };
}

/**
 * Asks a second question under the first one's row.
 * @template T
 * @param {HTMLElement} above
 * @param {string} legend
 * @param {Choice<T>[]} choices
 */
export function askBelow(above, legend, choices, className = "across") {
  const { row, chosen } = chooseOne(choices, { legend, className });
  above.after(row);
  row.querySelector("legend")?.focus();
  row.scrollIntoView({ block: "nearest" });
  return chosen;
}
