// The server adds and removes a form's rows and fields. This swaps its reply in, keeping the place.

import { pageIn } from "./live.js";

/**
 * @param {HTMLFormElement} form
 * @param {string} action
 * @param {FormData} [body] Other fields than the form holds now.
 */
export async function redraw(form, action, body = new FormData(form)) {
  body.set("do", action);
  const focused = document.activeElement?.id ?? "";
  // What was typed meanwhile would be lost with the old form.
  form.inert = true;
  try {
    const reply = await pageIn(await fetch(location.href, { method: "POST", body }));
    const fresh = reply.getElementById(form.id);
    if (!fresh) return location.reload();
    fresh.querySelector("details")?.toggleAttribute("open", form.querySelector("details")?.open);
    for (const chosen of form.querySelectorAll("[type=file]")) {
      reply.getElementById(chosen.id)?.replaceWith(chosen);
    }
    form.replaceWith(fresh);
    fresh.dispatchEvent(new Event("input", { bubbles: true }));
    document.getElementById(focused)?.focus({ preventScroll: true });
  } finally {
    form.inert = false;
  }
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
