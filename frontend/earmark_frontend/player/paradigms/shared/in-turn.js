// A trial of several questions, each of which appears once the one before is answered.

import { chooseOne } from "../../choices.js";
import { presentTrial } from "../../trial.js";

/**
 * @param {HTMLElement} above
 * @param {HTMLElement} row
 */
export function showBelow(above, row) {
  above.after(row);
  row.querySelector("legend")?.focus({ preventScroll: true });
  row.scrollIntoView({ block: "nearest" });
}

/**
 * Earlier choices can be changed until the last is given, but for a speeded one, whose reaction
 * time would no longer be its own.
 * @param {Trial} trial
 * @param {(values: any[]) => Asked | undefined} following The question after these answers.
 * @param {object} [options]
 * @param {string[]} [options.names] Of the clips.
 * @param {HTMLFieldSetElement[]} [options.beside] Further controls.
 * @param {"first" | "last"} [options.timed] The answer to which `rt_ms` runs.
 * @param {boolean} [options.anew] Whether the trial is played for each question.
 * @returns {Promise<{values: any[], rt_ms: unknown, plays: number[]}>}
 */
export function askInTurn(trial, following, { names, beside = [], timed = "first", anew } = {}) {
  const { state, pace } = trial;
  const before = state.draft;
  /** @type {any[]} */
  const values = [];
  /** @type {{choices: Choice<any>[], row: HTMLFieldSetElement, buttons: HTMLElement[]}[]} */
  const turns = [];
  let rt_ms = before?.rt_ms;

  return new Promise((resolve) => {
    /** @param {Asked} asked */
    function ask({ choices, ...look }) {
      const turn = turns.length;
      const onchoose = (/** @type {unknown} */ value) => {
        if (turn === 0 || timed === "last") ({ rt_ms } = timings());
        if (!advance(turn, value, anew)) {
          resolve({ values: values.slice(0, turn + 1), rt_ms, plays: state.plays });
        }
      };
      turns.push({ choices, ...chooseOne(choices, { ...look, onchoose }) });
      return turns[turn].row;
    }

    /**
     * Whether a question follows.
     * @param {number} turn
     * @param {unknown} value
     * @param {boolean} [playing] Whether the trial is played for it.
     */
    function advance(turn, value, playing = false) {
      values[turn] = value;
      const next = following(values.slice(0, turn + 1));
      if (!next) return false;
      state.draft = { values: values.slice(0, Math.max(turn + 1, turns.length - 1)), rt_ms };
      if (pace) turns[0].row.disabled = true;
      if (turns[turn + 1]) return true;
      const row = ask(next);
      showBelow(turns[turn].row, row);
      if (anew) trial.extend?.(row, playing);
      return true;
    }

    const first = ask(/** @type {Asked} */ (following([])));
    const timings = presentTrial(trial, [first, ...beside], names);
    for (const [turn, value] of (before?.values ?? []).entries()) {
      const { choices, buttons } = turns[turn];
      buttons[choices.findIndex((choice) => choice.value === value)].ariaPressed = "true";
      advance(turn, value);
    }
  });
}
