import { button, element, word } from "../page.js";
import { presentTrial } from "../trial.js";

// Broken over two lines, "well-lit" or "New York" would look like two words to mark.
const FITS_A_LINE = 18;

/**
 * @typedef {object} Sentence
 * @property {string[]} words
 * @property {[before: string, after: string][]} punctuation
 * @property {boolean} right_to_left
 */

/**
 * Words are labels in running text. Buttons would be laid out as boxes, which puts the words of a
 * Latin name in an Arabic sentence in the wrong order.
 * @param {Sentence} sentence
 */
function sentenceOf({ words, punctuation, right_to_left }) {
  const boxes = words.map((_, at) => element("input", { type: "checkbox", id: `word-${at + 1}` }));
  const line = element("fieldset", { className: "words", dir: right_to_left ? "rtl" : "ltr" });
  line.ariaLabel = word("your_answer");
  for (const [index, [before, after]] of punctuation.entries()) {
    const text = before + words[index] + after.trimEnd();
    const label = element("label", { htmlFor: boxes[index].id }, text);
    label.classList.toggle("short", text.length <= FITS_A_LINE);
    line.append(boxes[index], label, after.endsWith(" ") ? " " : element("wbr"));
  }
  const arrows = right_to_left ? ["ArrowRight", "ArrowLeft"] : ["ArrowLeft", "ArrowRight"];
  for (const [index, box] of boxes.entries()) {
    box.onkeydown = (event) => {
      if (!arrows.includes(event.key) || event.altKey || event.metaKey) return;
      event.preventDefault();
      boxes[index + (event.key === arrows[0] ? -1 : 1)]?.focus();
    };
  }
  return { line, boxes };
}

/** @param {Trial & {step: Sentence}} trial */
export function run(trial) {
  const { state } = trial;
  const { line, boxes } = sentenceOf(trial.step);
  // Marking nothing has a button and a key of its own, so that it is a decision and not a slip.
  const none = button(word("no_word"), "choice");
  none.dataset.key = none.ariaKeyShortcuts = "0";
  const next = button(word("next"));
  const onward = element("fieldset", { className: "after-words" }, none, next);
  const marked = () => boxes.flatMap((box, index) => (box.checked ? index + 1 : []));

  function update() {
    next.disabled = !marked().length;
    none.disabled = !next.disabled;
  }

  for (const [index, box] of boxes.entries()) box.checked = !!state.draft?.includes(index + 1);
  line.onchange = () => {
    state.draft = marked();
    update();
  };
  update();
  const timings = presentTrial(trial, [onward], undefined, "mark_words");
  // The words are not locked, since they are easiest to mark as they are heard.
  onward.before(line);
  return new Promise((resolve) => {
    next.onclick = none.onclick = () => resolve({ answer: marked(), ...timings() });
  });
}

/**
 * @param {number[]} given
 * @param {string} expected The words' numbers, as in "2|5", or "|" for none.
 * @param {{spare_marks: number}} part
 * @param {Sentence} step
 * @returns {Comparison}
 */
export function compare(given, expected, { spare_marks }, { words }) {
  const wanted = [...new Set(expected.split("|").map(Number).filter(Boolean))];
  const told = (/** @type {number[]} */ numbers) =>
    words.filter((_, index) => numbers.includes(index + 1)).join(", ") || word("no_word");
  // The same word may stand twice in a sentence, so its place is shown too.
  for (const [index, label] of document.querySelectorAll(".words label").entries()) {
    label.classList.toggle("expected", wanted.includes(index + 1));
  }
  const found = wanted.every((number) => given.includes(number));
  const spare = given.length - wanted.length;
  const near = found && wanted.length && spare <= spare_marks;
  const verdict = found && !spare ? "right" : near ? "nearly_right" : "wrong";
  return { given: told(given), expected: told(wanted), verdict };
}
