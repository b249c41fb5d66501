// Reads what a form holds, and puts it back.

import { redraw } from "./redraw.js";

/** @typedef {[string, string][]} Fields */

/** These belong to one drawing of the form, or are to be typed afresh each time. */
const UNKEPT = ["csrfmiddlewaretoken", "ticket", "revision", "confirm"];

/** @param {HTMLFormElement} form */
export const controlsOf = (form) =>
  /** @type {HTMLInputElement[]} */ ([...form.querySelectorAll("input, textarea, select")]).filter(
    (one) =>
      one.name &&
      !UNKEPT.includes(one.name) &&
      !one.matches(":disabled, [readonly], [type=file], [type=submit], [data-unkept]"),
  );

/**
 * The server makes such a form's rows, so only the server can bring them back.
 * @param {HTMLFormElement} form
 */
export const isRedrawn = (form) => form.querySelector("[name=revision]") !== null;

/**
 * @param {HTMLFormElement} form
 * @param {string} name
 */
export const valueIn = (form, name) =>
  /** @type {HTMLInputElement | null} */ (form.querySelector(`[name=${name}]`))?.value ?? "";

/**
 * @param {HTMLFormElement} form
 * @returns {Fields}
 */
export const fieldsOf = (form) =>
  controlsOf(form).flatMap((one) => {
    const isOff = one.matches("[type=checkbox], [type=radio]") && !one.checked;
    const chosen = one instanceof HTMLSelectElement ? [...one.selectedOptions] : isOff ? [] : [one];
    return chosen.map(({ value }) => /** @type {[string, string]} */ ([one.name, value]));
  });

/**
 * As the server drew them, whatever the browser has filled in since.
 * @param {HTMLFormElement} form
 */
export function drawnFields(form) {
  const copy = /** @type {HTMLFormElement} */ (form.cloneNode(true));
  copy.reset();
  return JSON.stringify(fieldsOf(copy));
}

/**
 * @param {HTMLFormElement} form
 * @param {Fields} fields
 */
export async function fill(form, fields) {
  if (isRedrawn(form)) {
    const body = new FormData();
    for (const name of UNKEPT) body.set(name, valueIn(form, name));
    for (const [name, value] of fields) body.append(name, value);
    return redraw(form, "", body);
  }
  const left = new URLSearchParams(fields);
  for (const one of controlsOf(form).filter(({ type }) => type !== "hidden")) {
    const values = left.getAll(one.name);
    if (one instanceof HTMLSelectElement) {
      for (const option of one.options) option.selected = values.includes(option.value);
    } else if (one.matches("[type=checkbox], [type=radio]")) {
      one.checked = values.includes(one.value);
    } else {
      const namesakes = controlsOf(form).filter(({ name }) => name === one.name);
      one.value = values[namesakes.indexOf(one)] ?? one.value;
    }
    const isChanged = one.matches("input, textarea") && one.value !== one.defaultValue;
    if (isChanged || (one.checked && !one.defaultChecked)) {
      one.closest("details")?.setAttribute("open", "");
    }
  }
  form.dispatchEvent(new Event("input", { bubbles: true }));
}
