// Takes a listener through their steps, with instructions and breaks between them.

import { awaitClips } from "./loading.js";
import { loadModule } from "./network.js";
import { button, clicked, element, prose, show, showProgress, study, tell, word } from "./page.js";
import { stop } from "./sound.js";
import { forgetTrials, keptTrials, stateOf } from "./trial-state.js";
import { keepAnswer, offerUndo } from "./undo.js";

/** Long enough that a short wait does not flash a message. */
const PATIENCE_MS = 150;

/** @type {Map<string, Promise<any>>} */
const modules = new Map();

/** @param {string} paradigm */
function moduleOf(paradigm) {
  const loading = modules.get(paradigm) ?? loadModule(`paradigms/${paradigm}`);
  modules.set(paradigm, loading);
  return loading;
}

/**
 * The paradigm's module, and where the part needs them, those for pacing it and for comments.
 * @param {Part} part
 * @returns {Promise<[
 *   Paradigm,
 *   typeof import("./paradigms/shared/speeded.js") | null,
 *   typeof import("./paradigms/shared/comment.js") | null,
 * ]>}
 */
const modulesOf = (part) =>
  Promise.all([
    moduleOf(part.module),
    part.speeded ? moduleOf("shared/speeded") : null,
    part.comment ? moduleOf("shared/comment") : null,
  ]);

/** @param {import("./steps.js").Steps} steps Their modules are loaded, and then their clips. */
export const prepare = (steps) =>
  Promise.all(Object.values(steps.status.parts).map(modulesOf)).then(() => steps.fetchAhead());

/**
 * @template T
 * @param {Promise<T>} work
 * @param {string} name The word to show if it takes long.
 */
export function awaiting(work, name) {
  const telling = setTimeout(tell, PATIENCE_MS, name);
  return work.finally(() => clearTimeout(telling));
}

/**
 * Going on ends any offer to undo, which could otherwise cut into a speeded trial or a recording.
 * @param {(go: HTMLButtonElement) => void} display
 * @param {string[]} [keys] That go on, as Enter does.
 */
export function interlude(display, keys = []) {
  const go = button(word("continue"));
  go.dataset.key = ["ENTER", ...keys].join(" ");
  display(go);
  return clicked(go).then(keepAnswer);
}

/** @param {import("./steps.js").Steps} steps */
export async function takeSteps(steps) {
  const { token } = steps;
  const { minutes, trials } = study.breaks;
  let rested = performance.now();
  let sinceRest = 0;
  /** @type {Trial | undefined} The one answered last. */
  let last;
  /** @type {Promise<never> | undefined} Rejects with `last` if its answer is taken back. */
  let undone;

  /**
   * @template T
   * @param {Promise<T>} work
   */
  const unlessUndone = (work) => Promise.race([work, undone ?? work]);

  /** @param {Step} step */
  async function leadUpTo(step) {
    const part = { ...steps.status.parts[step.part] };
    part.question = step.question ?? part.question;
    prepare(steps);
    if (steps.waiting.some(({ expected }) => expected)) moduleOf("shared/feedback");
    showProgress(step.position, steps.status.total);
    const [paradigm, speeded] = await awaiting(unlessUndone(modulesOf(part)), "loading");
    const keys = speeded?.keysOf(part);

    const tired = performance.now() - rested > (minutes ?? Infinity) * 60000;
    if (tired || sinceRest >= (trials ?? Infinity)) {
      await unlessUndone(interlude((go) => tell("break", go), keys));
      [rested, sinceRest] = [performance.now(), 0];
    }
    const newPart = step.part !== last?.step.part;
    if (newPart && (part.instructions || speeded || (last && part.question))) {
      const text = part.instructions ? prose(part.instructions) : element("p", {}, part.question);
      const title = word(last ? "next_part" : "instructions");
      const rules = speeded?.rulesOf(part, paradigm) ?? [];
      await unlessUndone(interlude((go) => show(title, text, ...rules, go), keys));
    }
    const clips = await unlessUndone(awaitClips(steps, step));
    return { step, part, clips, token, state: stateOf(token, step.id) };
  }

  /** @param {Trial} trial */
  async function take(trial) {
    const { step, part } = trial;
    const [paradigm, speeded, comments] = await modulesOf(part);
    trial.commentBox = comments?.commentBox(trial);
    const answer = await unlessUndone(speeded?.run(trial, paradigm.run) ?? paradigm.run(trial));
    stop();
    for (const control of document.querySelectorAll("fieldset")) control.disabled = true;
    keepAnswer();
    const undoable = paradigm.undoable ?? "rt_ms" in answer;
    // Only where there is storage is a held answer safe.
    const mayUndo = undoable && !speeded && !step.expected && keptTrials(token).length;
    const meant = mayUndo ? offerUndo() : undefined;
    steps.answer(step, { ...answer, comment: trial.state.comment }, meant);
    last = trial;
    sinceRest++;

    const keys = speeded?.keysOf(part);
    if (step.expected) {
      const feedback = await moduleOf("shared/feedback");
      await interlude((go) => feedback.tellResult(trial, answer, paradigm, go), keys);
      stop();
    } else if (answer.missed) {
      // Waiting here keeps a listener who has left from missing the rest of their list.
      await interlude((go) => tell("missed", go), keys);
    }
    undone = new Promise((_, reject) => {
      const stands = meant ?? Promise.resolve(true);
      stands.then((kept) => (kept ? forgetTrials(token, step.id) : reject(trial)));
    });
  }

  for (;;) {
    try {
      if (last?.undone) await take({ ...last, state: stateOf(token, last.step.id) });
      else {
        if (!steps.waiting.length) await awaiting(unlessUndone(steps.settle()), "saving");
        if (!steps.waiting.length) return;
        await take(await leadUpTo(steps.waiting[0]));
      }
      if (last) last.undone = false;
    } catch (error) {
      if (!last || error !== last) throw error;
      stop();
      steps.takeBack(last.step);
      showProgress(last.step.position, steps.status.total);
      [last.undone, undone] = [true, undefined];
      sinceRest--;
    }
  }
}
