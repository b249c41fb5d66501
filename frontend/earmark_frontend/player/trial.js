// The frame of a listening trial: its clips play in turn, and then the answers unlock.

import { browserMemory } from "./memory.js";
import { button, element, show, word } from "./page.js";
import { play } from "./sound.js";

const LAST_HEARD = "heard";

/**
 * @param {Trial} trial
 * @param {HTMLFieldSetElement[]} controls Locked until every clip has been heard.
 * @param {string[]} [names] Of the clips, the reference aside.
 */
export function presentTrial({ step, part, clips }, controls, names = [word("clip")]) {
  // Remembered, so that reloading the page does not get round a limit on replays.
  const before = browserMemory.get(LAST_HEARD);
  /** @type {{id: string, plays: number[], heard: boolean}} */
  const state = before?.id === step.id ? before : { id: step.id, plays: [], heard: false };
  const all = clips.map((_, index) => index);
  const left = (/** @type {number} */ index) =>
    (part.replays ?? Infinity) + 1 - (state.plays[index] ?? 0);

  const buttons = (part.reference ? [word("reference"), ...names] : names).map((name, index) => {
    const clip = button(name, "clip");
    clip.append(element("small"));
    clip.onclick = () => listen([index]);
    return clip;
  });
  const again = element("button", { hidden: true, onclick: () => listen(all) });
  again.dataset.key = "R";
  const hint = element("p", { className: "hint", role: "status" });
  let unlockedAt = 0;

  function update() {
    for (const [index, clip] of buttons.entries()) {
      clip.disabled = !unlockedAt || left(index) < 1;
      const count = Math.max(0, Math.min(left(index), part.replays ?? 0));
      if (part.replays) clip.children[0].textContent = word("replays_left", { count });
    }
    again.disabled = buttons.some((clip) => clip.disabled);
    hint.classList.toggle("keys", unlockedAt > 0);
    hint.textContent = word(!unlockedAt ? "listen" : again.disabled ? "keys_once" : "keys");
    browserMemory.set(LAST_HEARD, state);
  }

  /** @param {number[]} indexes */
  function listen(indexes) {
    for (const index of indexes) state.plays[index] = (state.plays[index] ?? 0) + 1;
    update();
    return play(
      indexes.map((index) => clips[index]),
      part.gap_ms / 1000,
      (turn, on) => buttons[indexes[turn]].classList.toggle("playing", on),
    );
  }

  function unlock() {
    state.heard = true;
    unlockedAt = performance.now();
    for (const control of controls) control.disabled = false;
    update();
  }

  for (const control of controls) control.disabled = true;
  const row = element("div", { className: "clips" }, ...buttons, again);
  show(part.question, row, ...controls, hint);
  if (step.practice) row.before(element("p", { className: "tag" }, word("practice")));
  if (state.heard && all.some((index) => left(index) < 1)) unlock();
  else listen(all).then((heard) => heard && unlock());

  /** Call it at the moment of answering. `plays` goes on counting until the answer is sent. */
  return () => ({ rt_ms: Math.round(performance.now() - unlockedAt), plays: state.plays });
}
