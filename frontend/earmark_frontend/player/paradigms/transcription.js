import { button, element, word } from "../page.js";
import { presentTrial } from "../trial.js";
import { errors, wordsOf } from "./transcription/scoring.js";

/** @typedef {Part & {most_characters: number, near_enough: number}} TranscriptionPart */

/** @param {Trial<TranscriptionPart>} trial */
export async function run(trial) {
  const { part, state } = trial;
  // A keyboard that corrected or completed words would be doing the listener's work.
  const input = element("input", {
    type: "text",
    dir: "auto",
    maxLength: part.most_characters,
    autocomplete: "off",
    autocapitalize: "none",
    spellcheck: false,
  });
  input.setAttribute("autocorrect", "off");
  input.setAttribute("writingsuggestions", "false");
  const next = button(word("next"));
  const nothing = Object.assign(button(word("understood_nothing"), "quiet"), { type: "button" });

  input.value = state.draft ?? "";
  function update() {
    next.disabled = !input.value.trim();
    nothing.disabled = !next.disabled;
    state.draft = input.value.trim() && input.value;
  }
  input.oninput = update;
  update();

  const label = element("label", {}, word("transcript"), input);
  const form = element("form", {}, label, next, nothing);
  const timings = presentTrial(trial, [element("fieldset", {}, form)], undefined, "type");
  await new Promise((resolve) => {
    nothing.onclick = resolve;
    form.onsubmit = (event) => resolve(event.preventDefault());
  });
  return { answer: input.value, ...timings() };
}

/**
 * Right is without an error, and near is what would pass a check.
 * @param {string} given
 * @param {string} cell
 * @param {TranscriptionPart} part
 * @param {Step} step
 * @returns {Comparison}
 */
export function compare(given, cell, part, { spellings = {} }) {
  const expected = cell.replaceAll("|", " ");
  const [heard, said] = [given, expected].map((text) => wordsOf(text, spellings));
  const rate = errors(said, heard) / said.length;
  const verdict = rate === 0 ? "right" : rate <= part.near_enough ? "nearly_right" : "wrong";
  return { given: given || word("understood_nothing"), expected, verdict };
}
