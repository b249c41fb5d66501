import { choiceRow } from "../choices.js";
import { button, element, word } from "../page.js";
import { presentTrial } from "../trial.js";

const ENDS = ["best", "worst"];
/** Two rows of the keyboard. R is for listening again. */
const KEYS = { best: "123456789", worst: "ASDFGHJKL" };

/** An answer counts the step's audio, in which any reference comes first. */
const skipped = (/** @type {Part} */ part) => Number(part.reference);

/** @param {Trial} trial */
export function run(trial) {
  const { part, state, clips } = trial;
  const names = clips.slice(skipped(part)).map((_, at) => word("version", { number: at + 1 }));
  const placeOf = (/** @type {number} */ index) => index + 1 + skipped(part);
  /** @type {Record<string, number>} */
  let chosen = state.draft ?? {};
  const next = button(word("next"));

  const columns = Object.entries(KEYS).map(([end, keys]) => {
    const choices = names.map((label, index) => ({ label, value: index, key: keys[index] }));
    const { row, buttons } = choiceRow(choices, { legend: word(end) });
    for (const [index, choice] of buttons.entries()) {
      choice.onclick = () => {
        // No clip is both, so the newer choice takes the place of the older.
        const kept = Object.entries(chosen).filter(([, place]) => place !== placeOf(index));
        state.draft = chosen = { ...Object.fromEntries(kept), [end]: placeOf(index) };
        update();
      };
    }
    return { end, row, buttons };
  });

  function update() {
    for (const { end, buttons } of columns) {
      for (const [index, choice] of buttons.entries()) {
        choice.ariaPressed = String(chosen[end] === placeOf(index));
      }
    }
    next.disabled = !ENDS.every((end) => chosen[end]);
  }

  const rows = columns.map(({ row }) => row);
  const both = element("fieldset", { className: "best-worst" }, ...rows, next);
  both.ariaLabel = word("your_answer");
  update();
  const timings = presentTrial(trial, [both], names, "best_and_worst");
  return new Promise((resolve) => {
    next.onclick = () => resolve({ answer: chosen, ...timings() });
  });
}

/**
 * @param {Record<string, number>} given
 * @param {string} expected The best version's number and the worst's, as in "1|3" or "|2".
 * @param {Part} part
 * @returns {Comparison}
 */
export function compare(given, expected, part) {
  const wanted = expected.split("|").map(Number);
  const numbers = ENDS.map((end) => given[end] - skipped(part));
  const told = (/** @type {number[]} */ own) =>
    own
      .flatMap((number, at) => (number ? `${word("version", { number })} (${word(ENDS[at])})` : []))
      .join(", ");
  const right = wanted.every((number, at) => !number || number === numbers[at]);
  return { given: told(numbers), expected: told(wanted), verdict: right ? "right" : "wrong" };
}
