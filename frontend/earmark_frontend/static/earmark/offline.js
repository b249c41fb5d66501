// A form that is sent without a connection stays on its page, in place of the browser's error.

const UNSENT = "You are offline, so nothing was sent. Nothing you typed is lost. Try again later.";

/** @type {HTMLFormElement | null} */
let reachable = null;

addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  if (!(form instanceof HTMLFormElement)) return;
  form.parentElement?.querySelector(".offline")?.remove();
  if (navigator.onLine || event.defaultPrevented || form === reachable) return;
  event.preventDefault();
  // A server on this computer answers without any network.
  const asking = fetch(import.meta.url, { method: "HEAD", cache: "no-store" });
  if (await asking.catch(() => null)) {
    reachable = form;
    form.requestSubmit(submitter);
    reachable = null;
    return;
  }
  const note = Object.assign(document.createElement("p"), { textContent: UNSENT, role: "alert" });
  note.className = "note error unsent offline";
  const bar = form.querySelector(".save");
  if (bar) bar.prepend(note);
  else form.after(note);
});
