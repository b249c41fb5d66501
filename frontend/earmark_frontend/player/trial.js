// The frame of a listening trial: its clips play in turn, and then the answers unlock.

import { shortcuts } from "./input.js";
import { button, element, show, word } from "./page.js";
import { play } from "./sound.js";
import { stopwatch } from "./trial-state.js";

const LEAST_LEAD_SECONDS = 0.05;

/**
 * The word that names the keys, if there are any to press.
 * @param {HTMLElement} row
 * @param {boolean} mayReplay
 */
function howToChoose(row, mayReplay) {
  const keyed = row.querySelector('.choice:not([data-key=""])');
  if (!keyed || !shortcuts.on || matchMedia("(hover: none)").matches) return "choose";
  return mayReplay ? "keys" : "keys_once";
}

/**
 * Puts a trial on the screen, with whatever its step adds around the paradigm's own controls.
 * @param {Trial} trial
 * @param {HTMLElement[]} controls
 * @param {HTMLElement} last Feedback takes its place.
 */
export function showTrial({ step, part, commentBox }, controls, last) {
  const tag = step.practice ? element("p", { className: "tag" }, word("practice")) : "";
  const text = step.text ? element("p", { className: "shown", dir: "auto" }, step.text) : "";
  show(part.question, tag, text, ...controls, commentBox ?? "", last);
}

/**
 * @param {Trial} trial
 * @param {HTMLFieldSetElement[]} controls Locked until every clip has been heard.
 * @param {string[]} [names] Of the clips, the reference aside.
 * @param {string} [how] The word that says how to answer, where that is not by choosing one.
 */
export function presentTrial(trial, controls, names = [word("clip")], how) {
  const { part, clips, pace, state } = trial;
  let { replays } = part;
  const all = clips.map((_, index) => index);
  const left = (/** @type {number} */ index) =>
    (replays ?? Infinity) + 1 + (state.anew ?? 0) - (state.plays[index] ?? 0);

  const buttons = (part.reference ? [word("reference"), ...names] : names).map((name, index) => {
    const clip = button(name, "clip");
    clip.append(element("small"));
    clip.onclick = () => listen([index]);
    return clip;
  });
  const again = element("button", { hidden: true, onclick: () => listen(all) });
  again.dataset.key = "R";
  const hint = element("p", { className: "hint", role: "status" });
  /** @type {(() => number) | undefined} Runs from when the answers open. */
  let elapsed;
  let open = false;

  function update() {
    for (const [index, clip] of buttons.entries()) {
      clip.disabled = !open || left(index) < 1;
      const count = Math.max(0, Math.min(left(index), replays ?? 0));
      clip.children[0].textContent = replays ? word("replays_left", { count }) : "";
    }
    again.disabled = buttons.some((clip) => clip.disabled);
    const text = word(open ? (how ?? howToChoose(controls[0], !again.disabled)) : "listen");
    // A screen reader would say even the same text again, over the clip.
    if (hint.textContent !== text) hint.textContent = text;
  }

  /** @param {number[]} indexes */
  function listen(indexes) {
    state.plays = all.map((index) => (state.plays[index] ?? 0) + Number(indexes.includes(index)));
    update();
    return play(
      indexes.map((index) => clips[index]),
      part.gap_ms / 1000,
      (turn, on, start) => {
        buttons[indexes[turn]].classList.toggle("playing", on);
        if (turn === clips.length - 1) pace?.lastClip(clips[turn], start, unlock);
      },
      // A start that is already past would be played late, and spoil the reaction time.
      pace ? Math.max(part.gap_ms / 1000, LEAST_LEAD_SECONDS) : 0,
    );
  }

  function unlock() {
    if (open) return;
    open = state.heard = true;
    elapsed ??= stopwatch(state);
    for (const control of controls) control.disabled = false;
    if (how && !trial.commentBox?.matches(":focus-within"))
      controls[0].querySelector("input")?.focus();
    update();
  }

  for (const control of controls) control.disabled = true;
  for (const [index, key] of (part.response_keys ?? []).entries()) {
    const choice = /** @type {HTMLElement} */ (controls[0].querySelectorAll(".choice")[index]);
    choice.dataset.key = choice.ariaKeyShortcuts = key;
    controls[0].classList.add("keyed");
  }
  if (pace) controls[0].classList.add("speeded");
  const row = element("div", { className: "clips" }, ...buttons, again);
  Object.assign(row, { role: "group", ariaLabel: word("listen_again") });
  showTrial(trial, [row, ...controls], hint);
  // Someone who left a trial that plays once, before they began to answer, has nothing to go on.
  // They hear it again, but only once, so that reloading does not get round the limit.
  if (state.heard && replays === 0 && !(pace || trial.undone || state.draft || state.repeated)) {
    Object.assign(state, { heard: false, repeated: true });
  }
  if (trial.undone || (state.heard && all.some((index) => left(index) < 1))) {
    unlock();
    if (!state.draft) pace?.heardBefore();
  } else listen(all).then((heard) => heard && unlock());

  trial.extend = (control, anew) => {
    controls.push(control);
    if (anew) {
      open = state.heard = false;
      state.anew = (state.anew ?? 0) + 1;
      for (const one of controls) one.disabled = true;
      listen(all).then((heard) => heard && unlock());
    } else control.disabled = !open;
  };

  trial.review = () => {
    replays = null;
    update();
  };

  /** Call it at the moment of answering. */
  return () => ({
    rt_ms: pace ? pace.reactionTime() : (elapsed?.() ?? state.ms),
    plays: state.plays,
  });
}
