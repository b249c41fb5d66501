// Runs one part's first trials in a frame beside its form in the admin, over and over.
//
// The files in this folder take the place of the player's own of the same names. All the others are
// those that listeners get.

import { byId } from "./page.js";
import { takeSteps } from "./session.js";
import { hold } from "./sound.js";
import { Steps } from "./steps.js";

const { dataset } = /** @type {HTMLElement} */ (frameElement);
/** @type {Status} */
const status = JSON.parse(dataset.status ?? "");

/** Takes its steps from the page around it, and drops their answers. */
class Rehearsed extends Steps {
  #turns = 0;

  async refresh() {
    const turn = ++this.#turns;
    this.status = status;
    this.waiting = status.steps.map((step) => ({ ...step, id: `${turn}-${step.id}` }));
  }

  /** @param {Step} step */
  answer(step) {
    this.waiting = this.waiting.filter(({ id }) => id !== step.id);
  }
}

// A new frame is drawn as the experimenter types, and must take neither the keyboard nor their ears.
const { focus } = HTMLElement.prototype;
HTMLElement.prototype.focus = function (options) {
  if (document.hasFocus()) focus.call(this, options);
};
hold(true);
for (const gesture of ["pointerdown", "keydown", "play"]) {
  addEventListener(gesture, () => hold(false), { capture: true, once: true });
}
byId("pause").inert = true;

const [part] = Object.values(status.parts);
let skipping = dataset.from !== "instructions" && Boolean(part.instructions || part.speeded);
new MutationObserver((_, observer) => {
  if (!skipping) {
    observer.disconnect();
    frameElement?.dispatchEvent(new Event("drawn"));
  }
  /** @type {HTMLElement | null} */
  const go = byId("screen").querySelector("button.primary");
  if (skipping && go) {
    skipping = false;
    go.click();
  }
}).observe(byId("screen"), { childList: true });

const steps = new Rehearsed("");
steps.refresh().then(() => takeSteps(steps));
