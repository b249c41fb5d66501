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
 * @typedef {{node: HTMLElement, read: () => unknown}} Field
 */

/** @param {Question} asked */
const wording = (asked) => `${asked.question} ${asked.optional ? word("optional") : ""}`;

/**
 * @param {Question} asked
 * @returns {Field}
 */
function typedField(asked) {
  const required = !asked.optional;
  const bounds = { min: asked.min ?? -1e14, max: asked.max ?? 1e14 };
  const input =
    asked.type === "number"
      ? element("input", { type: "number", step: "any", required, ...bounds })
      : element("textarea", { rows: 2, maxLength: 2000, dir: "auto", required });
  // The server takes blanks for no answer, and so must the form.
  input.onchange = () => {
    input.value = input.value.trim();
  };
  const read = () => (asked.type === "number" && input.value ? Number(input.value) : input.value);
  return {
    node: element("label", {}, element("span", { dir: "auto" }, wording(asked)), input),
    read,
  };
}

/**
 * @param {Question} asked
 * @returns {Field}
 */
function pickedField(asked) {
  const { name, type, optional } = asked;
  const points = Array.from({ length: asked.points }, (_, index) => index + 1);
  /** @type {(string | number)[]} */
  const values = type === "bipolar" ? points : asked.choices;
  const kind = type === "multiple" ? { type: "checkbox" } : { type: "radio", required: !optional };
  const inputs = values.map(() => element("input", { name, ...kind }));
  const labels = inputs.map((input, index) => element("label", {}, input, String(values[index])));
  const picked = () => values.filter((_, index) => inputs[index].checked);
  const node = element("fieldset", {}, element("legend", { dir: "auto" }, wording(asked)));
  if (type === "bipolar") {
    const poles = [asked.left, asked.right].map((pole) => element("small", {}, pole));
    inputs[0].ariaLabel = `1, ${asked.left}`;
    inputs[asked.points - 1].ariaLabel = `${asked.points}, ${asked.right}`;
    node.append(...[poles, labels].map((row) => element("div", { className: "poles" }, ...row)));
  } else node.append(...labels);
  if (type === "multiple" && !optional) {
    const validate = () => inputs[0].setCustomValidity(picked().length ? "" : word("pick_one"));
    node.onchange = validate;
    validate();
  }
  return { node, read: () => (type === "multiple" ? picked() : picked()[0]) };
}

/** @param {Trial<Part & {title: string, questions: Question[]}>} trial */
export async function run({ part }) {
  const fields = part.questions.map((asked) =>
    (["number", "text"].includes(asked.type) ? typedField : pickedField)(asked),
  );
  const form = element("form", {}, ...fields.map(({ node }) => node), button(word("continue")));
  show(part.title || study.title, form);
  await new Promise((resolve) => {
    form.addEventListener("submit", (event) => resolve(event.preventDefault()));
  });
  const answers = part.questions.map(({ name }, index) => [name, fields[index].read()]);
  return { answer: Object.fromEntries(answers) };
}
