// A list's rows: Enter adds one, several lines can be pasted into one, and each can be dragged.
//
// The order of the rows in the form is their order in the list, so none of this needs the server.

import { redraw } from "./redraw.js";

/** @param {EventTarget | null} target */
function lineOf(target) {
  const isField = target instanceof HTMLInputElement && target.type !== "checkbox";
  const row = isField && target.closest(".item");
  const list = row ? row.parentElement : null;
  return row && list?.dataset.next ? { field: target, row, list } : null;
}

/** @param {Element} row */
const fieldsOf = (row) => [
  .../** @type {NodeListOf<HTMLInputElement>} */ (row.querySelectorAll("input:not([type=hidden])")),
];

/** @param {Element} element */
const announce = (element) => element.dispatchEvent(new Event("input", { bubbles: true }));

/**
 * A copy of the row, with a number of its own and nothing in it.
 * @param {Element} row
 * @param {HTMLElement} list
 */
function blankLike(row, list) {
  const copy = /** @type {Element} */ (row.cloneNode(true));
  const mark = /** @type {HTMLInputElement} */ (copy.querySelector("[type=hidden]"));
  const number = Number(list.dataset.next);
  list.dataset.next = String(number + 1);
  const [old, fresh] = [mark.value, number].map((one) => `${mark.name}.${one}`);
  for (const error of copy.querySelectorAll(".errorlist")) error.remove();
  for (const element of copy.querySelectorAll("*")) {
    for (const attribute of element.attributes) {
      attribute.value = attribute.value.replace(old, fresh);
    }
  }
  mark.value = String(number);
  for (const field of fieldsOf(copy)) {
    field.ariaInvalid = null;
    if (field.type === "checkbox") field.checked = false;
    else field.value = "";
  }
  return copy;
}

addEventListener("keydown", (event) => {
  const line = event.key === "Enter" && !event.isComposing && lineOf(event.target);
  if (!line) return;
  event.preventDefault();
  if (!fieldsOf(line.row).some((field) => field.type !== "checkbox" && field.value)) return;
  const fresh = blankLike(line.row, line.list);
  line.row.after(fresh);
  fieldsOf(fresh)[0].focus();
  announce(line.list);
});

addEventListener("paste", (event) => {
  const line = lineOf(event.target);
  const text = event.clipboardData?.getData("text/plain").trim() ?? "";
  const box = line?.list.querySelector("textarea");
  if (!box?.form || !text.includes("\n")) return;
  event.preventDefault();
  box.value = text;
  redraw(box.form, "");
});

/** @type {Element | null} */
let dragged = null;

addEventListener("dragstart", ({ target, dataTransfer }) => {
  dragged = target instanceof Element && target.matches(".handle") ? target.closest(".item") : null;
  if (dragged) dataTransfer?.setDragImage(dragged, 0, 0);
});

addEventListener("dragover", (event) => {
  const rows = [...(dragged?.parentElement?.querySelectorAll(":scope > .item") ?? [])];
  const over = rows.find((row) => event.target instanceof Node && row.contains(event.target));
  if (!dragged || !over) return;
  event.preventDefault();
  const { top, height } = over.getBoundingClientRect();
  const isBelow = event.clientY > top + height / 2;
  const isDown = rows.indexOf(over) > rows.indexOf(dragged);
  // Only once past its middle, or a short row would swap with a tall one to and fro.
  if (over !== dragged && isDown === isBelow) over[isDown ? "after" : "before"](dragged);
});

addEventListener("dragend", () => {
  if (dragged) announce(dragged);
  dragged = null;
});
