// Ratings on several scales, or on sliders. A plain rating study never loads this.

import { button, clicked, element, word } from "../page.js";
import { presentTrial } from "../trial.js";
import { buttonsOf } from "./rating.js";
import { spanOf, verdictOn } from "./shared/feedback.js";
import { askInTurn } from "./shared/in-turn.js";
import { sliderTrack } from "./shared/slider.js";

/** @typedef {{name: string, question: string, scale: Point[]}} NamedScale */

const STEPS = 100;
const MOST_MARKS = 11;

/** @param {Trial<Part & {scale: Point[], scales?: NamedScale[], slider: boolean}>} trial */
export async function run(trial) {
  const { scale, slider } = trial.part;
  const scales = trial.part.scales?.map((one) => ({
    ...one,
    question: trial.step.further_questions?.[one.question] ?? one.question,
  }));
  const ask = slider ? onSliders : onButtons;
  const { values, ...timing } = await ask(trial, scales ?? [{ name: "", question: "", scale }]);
  if (!scales) return { answer: values[0], ...timing };
  const order = scales.map(({ name }) => name);
  const answer = Object.fromEntries(order.map((name, index) => [name, values[index]]));
  return { answer, order, ...timing };
}

/**
 * `cell` has one number for all scales, or one for each in the study's order, not the listener's.
 * @param {number | Record<string, number>} answer
 * @param {string} cell
 * @param {{scale: Point[], scales?: NamedScale[], scale_names: string[]}} part
 * @returns {Comparison}
 */
export function compare(answer, cell, { scale, scales = [], scale_names: names }) {
  const cells = cell.split("|");
  /** @type {[number, string, number][]} */
  const pairs =
    typeof answer === "number"
      ? [[answer, cell, spanOf(scale)]]
      : scales.map(({ name, scale }) => [
          answer[name],
          cells[names.indexOf(name)] ?? cell,
          spanOf(scale),
        ]);
  return {
    given: pairs.map(([given]) => given).join(", "),
    expected: pairs.map(([, expected]) => expected || "–").join(", "),
    verdict: verdictOn(pairs),
  };
}

/**
 * Each scale appears once the one before is answered, so that they are taken in their order.
 * @param {Trial<Part & {play_each_scale?: boolean}>} trial
 * @param {NamedScale[]} scales
 */
function onButtons(trial, scales) {
  const questions = scales.map(({ question, scale }) => {
    const { points, className } = buttonsOf(scale);
    return { choices: points, className, legend: question };
  });
  const anew = trial.part.play_each_scale;
  return askInTurn(trial, ({ length }) => questions[length], { timed: "last", anew });
}

/**
 * @param {Trial} trial
 * @param {NamedScale[]} scales
 */
async function onSliders(trial, scales) {
  const { state, part } = trial;
  const next = button(word("next"));
  /** @type {(number | null)[]} Each in steps from its slider's start. */
  const places = state.draft ?? scales.map(() => null);
  next.disabled = places.includes(null);
  const rows = scales.map((scale, index) =>
    sliderRow(scale, part.question, places[index], (place) => {
      places[index] = place;
      state.draft = places;
      next.disabled = places.includes(null);
    }),
  );
  const controls = [...rows, element("fieldset", { className: "choices" }, next)];
  const timings = presentTrial(trial, controls, undefined, "slide");
  await clicked(next);
  const values = scales.map(({ scale }, index) => valueAt(scale, places[index] ?? 0));
  return { values, ...timings() };
}

/**
 * @param {Point[]} scale
 * @param {number} place
 */
function valueAt(scale, place) {
  const values = scale.map(({ value }) => value);
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const exact = low + ((high - low) * place) / STEPS;
  return Math.min(high, Math.max(low, Number(exact.toPrecision(10))));
}

/**
 * It shows no thumb until it is touched, since a starting position would pull ratings toward it.
 * @param {NamedScale} named
 * @param {string} heading
 * @param {number | null} start
 * @param {(place: number | null) => void} onmove
 */
function sliderRow({ question, scale }, heading, start, onmove) {
  const points = scale.toSorted((a, b) => a.value - b.value);
  const [low, high] = [points[0].value, points[points.length - 1].value];
  const input = element("input", { type: "range", max: STEPS, ariaLabel: question || heading });

  /** @param {number | null} place */
  function display(place) {
    input.valueAsNumber = place ?? STEPS / 2;
    const value = valueAt(scale, input.valueAsNumber);
    const distance = (/** @type {Point} */ point) => Math.abs(point.value - value);
    const nearest = points.reduce((best, one) => (distance(one) < distance(best) ? one : best));
    input.className = place === null ? "untouched" : "";
    input.ariaValueText = place === null ? word("not_rated") : `${value} ${nearest.label}`.trim();
  }
  display(start);
  const read = () => (input.className ? null : input.valueAsNumber);
  const track = sliderTrack(input, read, (place) => {
    display(place);
    onmove(place);
  });

  const few = points.length <= MOST_MARKS;
  const shown = points.filter(({ value, label }) => few || label || [low, high].includes(value));
  const marks = shown.map(({ value, label }) => {
    const mark = element("span", {}, String(value), element("small", { dir: "auto" }, label));
    mark.style.setProperty("--at", String((value - low) / (high - low)));
    return mark;
  });
  const labels = shown.filter(({ label }) => label).map(({ value, label }) => `${value}: ${label}`);
  const row = element(
    "fieldset",
    { className: "sliding" },
    question && element("legend", { dir: "auto" }, question),
    track,
    element("div", { className: "marks" }, ...marks),
    element("small", { className: "labels" }, labels.join("\n")),
  );
  row.style.setProperty("--marks", String(Math.max(5, shown.length)));
  return row;
}
