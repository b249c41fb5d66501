// Keeps what is typed into any form in this browser, until the server has accepted it.

import { controlsOf, drawnFields, fieldsOf, fill, isRedrawn, valueIn } from "./fields.js";

/**
 * @typedef {object} Kept
 * @property {import("./fields.js").Fields} fields
 * @property {string} saved What the form held before the typing began.
 * @property {number} at
 * @property {boolean} hadFiles
 * @property {string} [sent] The serial of the ticket that it was sent with.
 */

const PREFIX = "earmark-admin ";
const LIFETIME_MS = 7 * 24 * 3600 * 1000;
/** `.stock` holds Django's own forms, where a tick that came back could make an administrator. */
const FORMS =
  "main form[method=post]:not([data-unkept], [target], .stock *, :has([type=password]))";

const page = /** @type {HTMLMetaElement | null} */ (document.querySelector("meta[name=keeping]"));
/** @type {Map<string, string>} */
const savedByKey = new Map();

/**
 * Names the account, the study and the form. A part goes by its name, since its number can change.
 * @param {HTMLFormElement} form
 */
function keyOf(form) {
  const query = new URLSearchParams(location.search);
  query.delete("page");
  const here = `${location.pathname}?${query} ${form.getAttribute("action") ?? ""}`;
  const which = isRedrawn(form) ? "" : controlsOf(form)[0]?.name;
  const place = (isRedrawn(form) && valueIn(form, "part")) || `${here} ${which}`;
  return `${PREFIX}${page?.content} ${valueIn(form, "ticket").split(".")[1]} ${place}`;
}

/**
 * @param {string} key
 * @returns {Kept | null}
 */
const read = (key) => JSON.parse(localStorage.getItem(key) ?? "null");

/**
 * @param {HTMLFormElement} form
 * @param {boolean} [isSent]
 */
function keep(form, isSent = false) {
  if (!controlsOf(form).some((one) => one.type !== "hidden")) return;
  const key = keyOf(form);
  const [fields, saved] = [fieldsOf(form), savedByKey.get(key) ?? drawnFields(form)];
  if (JSON.stringify(fields) === saved) return localStorage.removeItem(key);
  const hadFiles = [...new FormData(form).values()].some((one) => one instanceof File && one.name);
  const sent = isSent ? valueIn(form, "ticket").split(".")[0] : undefined;
  localStorage.setItem(key, JSON.stringify({ fields, saved, at: Date.now(), hadFiles, sent }));
}

/**
 * Puts a note above the form, with a button for each action.
 * @param {HTMLFormElement} form
 * @param {string} text
 * @param {Record<string, () => void>} actions
 */
function tell(form, text, actions) {
  const note = Object.assign(document.createElement("p"), { className: "note warning kept" });
  note.role = "status";
  note.append(text);
  for (const [textContent, act] of Object.entries(actions)) {
    const button = Object.assign(document.createElement("button"), { textContent, type: "button" });
    button.className = "link";
    button.onclick = () => {
      note.remove();
      act();
    };
    note.append(" ", button);
  }
  (form.closest("main > *") ?? form).before(note);
}

/**
 * @param {string} key
 * @param {Kept} kept
 */
async function bringBack(key, kept) {
  // A form that has been redrawn meanwhile is another element.
  const form = forms().find((one) => keyOf(one) === key);
  if (!form) return;
  const files = kept.hadFiles ? " Files cannot be kept, so choose them again." : "";
  tell(form, `What you typed here earlier has been brought back. It is not saved yet.${files}`, {
    "Discard it": () => {
      localStorage.removeItem(key);
      location.replace(location.pathname + location.search);
    },
  });
  await fill(form, kept.fields);
}

/** @param {HTMLFormElement} form */
function greet(form) {
  const [key, drawn] = [keyOf(form), drawnFields(form)];
  const kept = read(key);
  // The reply to a refused form may show what was sent, which is not what is saved.
  const isReply = page?.dataset.method === "POST";
  savedByKey.set(key, isReply ? (kept?.saved ?? "") : drawn);
  if (!kept) return;
  if (JSON.stringify(kept.fields) === drawn) {
    if (!isReply) localStorage.removeItem(key);
  } else if (kept.saved === drawn) {
    bringBack(key, kept);
  } else if (!isReply) {
    const when = new Date(kept.at).toLocaleString("en-GB", {
      dateStyle: "medium",
      timeStyle: "short",
    });
    // The browser itself may have filled the old text in, after Back.
    addEventListener("pageshow", () => setTimeout(() => form.reset()), { once: true });
    tell(form, `You left unsaved text here on ${when}. The form shows a newer, saved version.`, {
      "Bring my text back in its place": () => bringBack(key, kept),
      "Discard my text": () => localStorage.removeItem(key),
    });
  }
}

const forms = () => /** @type {HTMLFormElement[]} */ ([...document.querySelectorAll(FORMS)]);

function sweep() {
  const accepted = page?.dataset.accepted?.split(" ") ?? [];
  for (const key of Object.keys(localStorage).filter((one) => one.startsWith(PREFIX))) {
    const { at = 0, sent } = read(key) ?? {};
    const isOver = Date.now() - at > LIFETIME_MS || (sent && accepted.includes(sent));
    if (isOver) localStorage.removeItem(key);
  }
}

/** @param {Event} event */
function onEdit({ target, type }) {
  const form = target instanceof Element && target.closest(FORMS);
  if (form instanceof HTMLFormElement) keep(form, type === "submit");
}

function start() {
  sweep();
  if (!page) return;
  forms().forEach(greet);
  for (const type of ["input", "change", "submit"]) addEventListener(type, onEdit, true);
  addEventListener("click", ({ target }) => {
    const form = target instanceof Element && target.closest("[data-discard]")?.closest("form");
    if (form) localStorage.removeItem(keyOf(form));
  });
}

try {
  start();
} catch (error) {
  // A browser may forbid storage, and the admin's other scripts must still run.
  console.warn("Unsaved text cannot be kept.", error);
}
