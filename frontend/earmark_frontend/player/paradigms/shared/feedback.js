// Says how a trial went, beside the listener's own answer and the trial's clips.

import { byId, element, word } from "../../page.js";

const MARKS = { right: "✓", nearly_right: "≈", wrong: "✗" };

/**
 * A number within a quarter of its scale is near, as it is when a check is scored.
 * @param {[given: unknown, expected: string, span: number][]} pairs
 * @returns {Comparison["verdict"]}
 */
export function verdictOn(pairs) {
  const within = (/** @type {number} */ share) =>
    pairs.every(
      ([given, expected, span]) =>
        !expected || given === expected || Math.abs(Number(given) - +expected) <= share * span,
    );
  return within(0) ? "right" : within(1 / 4) ? "nearly_right" : "wrong";
}

/** @param {Point[]} scale */
export function spanOf(scale) {
  const values = scale.map(({ value }) => value);
  return Math.max(...values) - Math.min(...values);
}

/**
 * @param {unknown} given
 * @param {Trial} trial
 * @param {Paradigm} paradigm
 * @returns {Comparison}
 */
function comparison(given, { step, part }, { compare, describe = String }) {
  const { expected = "" } = step;
  if (compare) return compare(given, expected, part, step);
  const verdict = verdictOn([[given, expected, part.scale ? spanOf(part.scale) : 0]]);
  return { given: describe(String(given), part), expected: describe(expected, part), verdict };
}

/**
 * @param {Trial} trial
 * @param {Answer} answer
 * @param {Paradigm} paradigm
 * @param {HTMLElement} go
 */
export function tellResult(trial, { answer, missed }, paradigm, go) {
  const { given, expected, verdict } = comparison(answer ?? "", trial, paradigm);
  const mark = element("span", { ariaHidden: "true" }, `${MARKS[missed ? "wrong" : verdict]} `);
  const panel = element(
    "div",
    { className: "feedback", role: "group", tabIndex: -1 },
    element("h2", {}, mark, word(missed ? "missed" : verdict)),
    missed ? "" : element("p", {}, word("given", { given })),
    element("p", {}, word("feedback", { expected })),
    go,
  );
  panel.ariaLabel = [...panel.querySelectorAll("h2, p")].map((line) => line.textContent).join(". ");
  trial.review?.();
  // The hint said how to answer.
  byId("screen").lastElementChild?.replaceWith(panel);
  panel.focus({ preventScroll: true });
  panel.scrollIntoView({ block: "nearest" });
}
