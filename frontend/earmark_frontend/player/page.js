// The page's frame: its study, its words, and putting a screen into it.

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {Study} */
export const study = JSON.parse(byId("study").textContent ?? "");

/**
 * @param {string} name
 * @param {Record<string, string | number>} [values]
 */
export const word = (name, values = {}) =>
  (study.words[name] ?? "").replace(/\{(\w+)\}/g, (whole, key) => String(values[key] ?? whole));

/**
 * Children that are strings become text, never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, unknown>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties = {}, ...children) {
  const node = document.createElement(tag);
  Object.assign(node, properties);
  node.append(...children);
  return node;
}

/** @param {string} html Made by the server from Markdown, with any raw markup escaped. */
export const prose = (html) => element("div", { className: "prose", innerHTML: html, dir: "auto" });

/**
 * A primary button is the one that goes on, and so Enter presses it.
 * @param {string} label
 * @param {string} [className]
 */
export function button(label, className = "primary") {
  const node = element("button", { className }, label);
  if (className === "primary") node.dataset.key = "ENTER";
  return node;
}

/** @param {HTMLElement} target */
export const clicked = (target) =>
  new Promise((resolve) => target.addEventListener("click", resolve, { once: true }));

let ended = false;
export const hasEnded = () => ended;

/** Keeps the screen as it is, whatever is still under way. */
export function end() {
  showProgress(0);
  byId("notice").hidden = ended = true;
}

export const focusHeading = () => document.querySelector("h1")?.focus({ preventScroll: true });

const LINGER_MS = 300;

/** The answer just chosen fades where it was, so that it is seen and yet delays nothing. */
function linger() {
  const pressed = "#screen:not(:has(.feedback)) .choice[aria-pressed=true]";
  const chosen = [...document.querySelectorAll(pressed)].at(-1);
  if (!chosen) return;
  const { x, y, width, height } = chosen.getBoundingClientRect();
  const className = `${chosen.parentElement?.className} lingering`;
  const copy = element("fieldset", { className, disabled: true, ariaHidden: "true" });
  copy.style.cssText = `left:${x}px;top:${y}px;width:${width}px;height:${height}px`;
  copy.append(chosen.cloneNode(true));
  document.body.append(copy);
  copy.animate({ opacity: [1, 1, 0] }, LINGER_MS).onfinish = () => copy.remove();
}

/**
 * Replaces the screen, and moves the focus to its heading for screen readers and keyboards.
 * @param {string} title
 * @param {(Node | string)[]} children
 */
export function show(title, ...children) {
  if (ended) return;
  const heading = element("h1", { tabIndex: -1, dir: "auto" }, title);
  // Trial after trial has one heading, so the count is all that tells a screen reader of progress.
  if (!byId("top").hidden) heading.setAttribute("aria-describedby", "count");
  linger();
  byId("screen").replaceChildren(heading, ...children);
  focusHeading();
  scrollTo(0, 0);
}

/**
 * Shows the word `name` as a heading, with `name_text` under it.
 * @param {string} name
 * @param {(Node | string)[]} children
 */
export const tell = (name, ...children) =>
  show(word(name), element("p", {}, word(`${name}_text`)), ...children);

/**
 * @param {number} position 0 hides it.
 * @param {number} [total]
 */
export function showProgress(position, total = 1) {
  if (ended) return;
  byId("top").toggleAttribute("hidden", !position);
  byId("count").textContent = word("progress", { position, total });
  Object.assign(byId("progress"), { max: total, value: position - 1 });
}

/** @type {Set<string>} */
const notices = new Set();

/**
 * Turns a standing message on or off. The oldest is the one shown.
 * @param {string} name
 * @param {boolean} on
 */
export function notice(name, on) {
  notices[on ? "add" : "delete"](name);
  const [shown = ""] = notices;
  const text = word(shown);
  byId("notice").className = shown;
  if (byId("notice").textContent !== text) byId("notice").textContent = text;
}
