// The server adds and removes a form's rows and fields. This swaps its reply in, keeping the place.

import { pageIn } from "./live.js";

const TOKEN = "csrfmiddlewaretoken";

class LoggedOut extends Error {}

/** @type {Map<string, Element>} By id. They keep their files while they are out of the form. */
const fileFields = new Map();

/**
 * The server's reply to the fields. It throws if they were not read.
 * @param {HTMLFormElement} form
 * @param {FormData} body
 * @returns {Promise<Response>}
 */
export async function send(form, body, mayRetry = true) {
  const response = await fetch(location.href, { method: "POST", body });
  if (response.ok && response.headers.has("Earmark-Form-Read")) return response;
  const page = await pageIn(response);
  if (page.querySelector("#login-form")) throw new LoggedOut();
  // A new login has a new token, and the page that the old one leads to holds it.
  const token = page.querySelector(`#${form.id} [name=${TOKEN}]`)?.getAttribute("value");
  if (!token || !mayRetry) throw new Error(response.statusText);
  form.querySelector(`[name=${TOKEN}]`)?.setAttribute("value", token);
  body.set(TOKEN, token);
  return send(form, body, false);
}

/**
 * @param {HTMLFormElement} form
 * @param {unknown} error
 * @param {() => void} retry
 */
function explain(form, error, retry) {
  const note = Object.assign(document.createElement("p"), { className: "note error unsent" });
  const again = Object.assign(document.createElement("button"), { type: "button" });
  Object.assign(again, { className: "link", textContent: "Try again", onclick: retry });
  note.role = "alert";
  if (error instanceof LoggedOut) {
    const login = Object.assign(document.createElement("a"), { text: "Log in in a new tab" });
    Object.assign(login, { href: location.href, target: "_blank" });
    note.append("Your login has expired. Nothing you typed is lost. ", login, ", and come back. ");
  } else note.append("The server did not answer. Nothing you typed is lost. ");
  note.append(again);
  form.querySelector(".unsent")?.remove();
  form.querySelector(".save")?.prepend(note);
}

/**
 * If it fails, the form stays as it is.
 * @param {HTMLFormElement} form
 * @param {string} action
 * @param {FormData} [fields] Others than the form holds now.
 */
export async function redraw(form, action, fields) {
  const body = fields ?? new FormData(form);
  body.set("do", action);
  const focused = document.activeElement?.id ?? "";
  const before = new Set([...form.querySelectorAll("[id]")].map(({ id }) => id));
  // What was typed meanwhile would be lost with the old form.
  form.inert = true;
  let shown = form;
  try {
    const reply = await pageIn(await send(form, body));
    shown = /** @type {HTMLFormElement} */ (reply.getElementById(form.id));
    for (const { id } of form.querySelectorAll("details[id][open]")) {
      reply.getElementById(id)?.toggleAttribute("open", true);
    }
    for (const field of form.querySelectorAll("[type=file]")) fileFields.set(field.id, field);
    for (const [id, field] of fileFields) reply.getElementById(id)?.replaceWith(field);
    form.replaceWith(shown);
    shown.dispatchEvent(new Event("input", { bubbles: true }));
  } catch (error) {
    explain(form, error, () => redraw(form, action, fields));
  }
  form.inert = false;
  /** @type {HTMLElement[]} */
  const controls = [...shown.querySelectorAll("input"), ...shown.querySelectorAll("select")];
  const added = action.startsWith("add") && controls.find(({ id }) => id && !before.has(id));
  (added || document.getElementById(focused))?.focus({ preventScroll: !added });
}

addEventListener("submit", (event) => {
  const button = event.submitter;
  if (button instanceof HTMLButtonElement && button.name === "do" && button.form) {
    event.preventDefault();
    redraw(button.form, button.value);
  }
});

addEventListener("change", ({ target }) => {
  const form =
    target instanceof Element && target.matches("[data-redraw]") && target.closest("form");
  if (form) redraw(form, "");
});

// A fault is about the value that was sent. The live trial, or the next Save, judges the new one.
addEventListener("input", ({ target }) => {
  if (!(target instanceof Element && target.matches("#schema [aria-invalid=true]"))) return;
  target.ariaInvalid = null;
  const form = target.closest("form");
  target.closest(".field")?.querySelector(":scope > .errorlist")?.remove();
  if (!form?.querySelector(".errorlist")) form?.querySelector(".see-fields")?.remove();
});
