import { button, element, show, study, word } from "../page.js";

/**
 * @typedef {object} Question
 * @property {string} name
 * @property {string} question
 * @property {"choice" | "multiple" | "number" | "text" | "bipolar"} type
 * @property {boolean} optional
 * @property {string[]} choices
 * @property {number | null} min
 * @property {number | null} max
 * @property {string} left
 * @property {string} right
 * @property {number} points
 *
 * @typedef {object} Field
 * @property {HTMLElement} node
 * @property {() => unknown} read
 * @property {() => void} validate Words any fault itself, since a browser would use its own language.
 */

export const undoable = true;

/** @param {Question} asked */
const wording = (asked) => `${asked.question} ${asked.optional ? word("optional") : ""}`;

/**
 * @param {Question} asked
 * @param {unknown} before What was given before a reload.
 * @returns {Field}
 */
function typedField(asked, before) {
  const required = !asked.optional;
  const bounds = { min: asked.min ?? -1e14, max: asked.max ?? 1e14 };
  const input =
    asked.type === "number"
      ? element("input", { type: "number", step: "any", required, ...bounds })
      : element("textarea", { rows: 2, maxLength: 2000, dir: "auto", required });
  input.value = String(before ?? "");
  function fault() {
    const { badInput, rangeUnderflow, rangeOverflow } = input.validity;
    if (badInput) return word("not_a_number");
    if (rangeUnderflow || rangeOverflow)
      return word(rangeUnderflow ? "too_low" : "too_high", bounds);
    return required && !input.value.trim() ? word("unanswered") : "";
  }
  // The server takes blanks for no answer, and so must the form.
  input.onchange = () => {
    input.value = input.value.trim();
  };
  const read = () => (asked.type === "number" && input.value ? Number(input.value) : input.value);
  return {
    node: element("label", {}, element("span", { dir: "auto" }, wording(asked)), input),
    read,
    validate: () => input.setCustomValidity(fault()),
  };
}

/**
 * @param {Question} asked
 * @param {unknown} before What was given before a reload.
 * @returns {Field}
 */
function pickedField(asked, before) {
  const { name, type, optional } = asked;
  const points = Array.from({ length: asked.points }, (_, index) => index + 1);
  /** @type {(string | number)[]} */
  const values = type === "bipolar" ? points : asked.choices;
  const kind = type === "multiple" ? "checkbox" : "radio";
  const inputs = values.map((value) =>
    element("input", { name, type: kind, checked: [before].flat().includes(value) }),
  );
  const labels = inputs.map((input, index) => element("label", {}, input, String(values[index])));
  const picked = () => values.filter((_, index) => inputs[index].checked);
  const node = element("fieldset", {}, element("legend", { dir: "auto" }, wording(asked)));
  if (type === "bipolar") {
    const poles = [asked.left, asked.right].map((pole) => element("small", {}, pole));
    inputs[0].ariaLabel = `1, ${asked.left}`;
    inputs[asked.points - 1].ariaLabel = `${asked.points}, ${asked.right}`;
    node.append(...[poles, labels].map((row) => element("div", { className: "poles" }, ...row)));
  } else node.append(...labels);
  // A radio button cannot be unticked.
  const clear = Object.assign(button(word("clear"), "quiet"), { type: "button" });
  clear.onclick = () => {
    for (const input of inputs) input.checked = false;
    inputs[0].focus();
    node.dispatchEvent(new Event("input", { bubbles: true }));
  };
  if (optional && kind === "radio") node.append(clear);
  function validate() {
    clear.disabled = !picked().length;
    const fault = word(kind === "radio" ? "unanswered" : "pick_one");
    inputs[0].setCustomValidity(optional || picked().length ? "" : fault);
  }
  return { node, validate, read: () => (type === "multiple" ? picked() : picked()[0]) };
}

/** @param {Trial<Part & {title: string, questions: Question[]}>} trial */
export async function run({ part, state }) {
  const fields = part.questions.map((asked, index) =>
    (["number", "text"].includes(asked.type) ? typedField : pickedField)(
      asked,
      state.draft?.[index],
    ),
  );
  const form = element("form", {}, ...fields.map(({ node }) => node), button(word("continue")));
  function update() {
    for (const { validate } of fields) validate();
    state.draft = fields.map(({ read }) => read());
  }
  form.oninput = update;
  update();
  show(part.title || study.title, form);
  await new Promise((resolve) => {
    form.addEventListener("submit", (event) => resolve(event.preventDefault()));
  });
  const answers = part.questions.map(({ name }, index) => [name, fields[index].read()]);
  return { answer: Object.fromEntries(answers) };
}
