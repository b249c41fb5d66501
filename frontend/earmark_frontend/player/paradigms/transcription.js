import { tabMemory } from "../memory.js";
import { button, element, word } from "../page.js";
import { presentTrial } from "../trial.js";

const DRAFT = "draft";

/** @param {Trial<Part & {most_characters: number}>} trial */
export async function run(trial) {
  const { step, part } = trial;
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

  // The clip may not be played again, so a reload must not cost what was typed.
  const draft = tabMemory.get(DRAFT);
  if (draft?.id === step.id) input.value = draft.text;
  function update() {
    next.disabled = !input.value.trim();
    nothing.disabled = !next.disabled;
    tabMemory.set(DRAFT, { id: step.id, text: input.value });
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
  tabMemory.remove(DRAFT);
  return { answer: input.value, ...timings() };
}
