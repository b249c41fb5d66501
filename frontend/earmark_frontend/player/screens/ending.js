// The pages that end a visit. Each follows a reply from the server, so they are loaded only then.

import { otherListeners } from "../arrival.js";
import { button, element, study, tell, word } from "../page.js";

/** Long enough to read the page, and to choose to stay. */
const RETURN_MS = 6000;

/** @type {Record<string, string>} The word for a refusal, where that is not its code. */
const WORDS = { paused: "study_paused", unauthorized: "removed", not_found: "unknown" };
/** Refusals that another try may get past. */
const PASSING = ["full", "paused", "reworded"];
/** Those that leave a panel's worker with a task that they cannot do. */
const LEAVING = [
  "full",
  "paused",
  "closed",
  "took_part",
  "not_yet",
  "repeated",
  "insecure",
  "unauthorized",
  "not_found",
];

/** @param {string} name */
const paragraph = (name) => element("p", {}, word(name));

/** @param {string} code The server's own message is for programmers, and in English. */
export function turnAway(code) {
  const name = WORDS[code] ?? code;
  const retry = Object.assign(button(word("retry")), { onclick: () => location.reload() });
  tell(
    word(`${name}_text`) ? name : "refused",
    study.panel && LEAVING.includes(code) ? paragraph("panel_leave") : "",
    PASSING.includes(code) ? retry : "",
    ...otherListeners(),
  );
}

/** @param {string} code */
function codeBox(code) {
  const text = element("code", {}, code);
  const copy = Object.assign(button(word("copy"), "quiet"), { ariaLive: "polite" });
  copy.onclick = async () => {
    getSelection()?.selectAllChildren(text);
    try {
      await navigator.clipboard.writeText(code);
    } catch {
      // There is no clipboard over plain http, as on a lab's own network.
      if (!document.execCommand("copy")) return;
    }
    copy.style.minWidth = `${copy.offsetWidth}px`;
    copy.textContent = word("copied");
  };
  return element("p", { className: "code" }, word("code"), text, copy);
}

/**
 * Follows the link in a moment, unless the listener presses a button that keeps them here.
 * @param {string} href
 * @param {HTMLElement[]} others The page's other such buttons.
 */
function countdown(href, others) {
  const timer = setTimeout(() => location.assign(href), RETURN_MS);
  const stay = button(word("stay"), "quiet");
  const note = element("p", { className: "hint" }, word("returning"), element("br"), stay);
  for (const pressed of [stay, ...others]) {
    pressed.addEventListener("click", () => {
      clearTimeout(timer);
      // It keeps its room, or Withdraw would move under the finger.
      note.style.visibility = "hidden";
    });
  }
  return note;
}

/** @param {Status} status For an ending with no link to follow. */
function advice({ state, completion_code: code }) {
  if (!study.panel) return code ? "" : paragraph("may_close");
  if (code) return paragraph("panel_code");
  return paragraph(state === "finished" ? "panel_done" : "panel_leave");
}

/**
 * @param {Status} status The server's word, given only once it holds every answer.
 * @param {boolean} justEnded Someone who comes back later, as by the Back button, is not sent away.
 * @param {HTMLElement} [withdraw]
 */
export function thank(status, justEnded, withdraw) {
  const { state, completion_code: code, return_url: href } = status;
  const others = otherListeners();
  if (withdraw) others.push(withdraw);
  // Where the link does not carry the code, the listener needs time to copy it.
  const carried = !code || [code, encodeURIComponent(code)].some((form) => href?.includes(form));
  const back = element("a", { href, className: "primary" }, word("return"));
  back.dataset.key = "ENTER";
  tell(
    state,
    href ? back : advice(status),
    href && justEnded && carried && !study.preview ? countdown(href, others) : "",
    code ? codeBox(code) : "",
    element("div", {}, ...others),
  );
}
