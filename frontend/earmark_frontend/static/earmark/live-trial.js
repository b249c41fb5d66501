// The real trial screen beside a part's form, drawn afresh from the form's unsaved values.

import { send } from "./redraw.js";

/** Long enough for the next key of a word. */
const PAUSE_MS = 300;
const WIDTHS = { phone: 390, desktop: 1024 };
const UNREACHED = "The trial cannot be drawn just now. Check your connection, or log in again.";

/** @typedef {{label: string, id: string, message: string}} Fault */

/** @param {string} id Of a control, or of a group of them. */
function goTo(id) {
  const field = document.getElementById(id) ?? document.getElementById(`${id}:field`);
  field?.closest("details")?.toggleAttribute("open", true);
  field?.scrollIntoView({ block: "center" });
  /** @type {HTMLElement | null | undefined} */
  const first = field?.querySelector("input:not([type=hidden]), button");
  (first ?? field)?.focus();
  return false;
}

/** @param {HTMLElement} pane */
function follow(pane) {
  const find = (/** @type {string} */ selector) =>
    /** @type {HTMLElement} */ (pane.querySelector(selector));
  const [stage, missing] = [find(".stage"), find(".missing")];
  let from = "";
  let shown = "";
  let timer = 0;
  let [asking, changed] = [false, false];

  async function ask() {
    const form = /** @type {HTMLFormElement} */ (document.getElementById("schema"));
    const body = new FormData(form);
    body.set("do", "trial");
    // A viewer may not post, and has changed nothing.
    const saved = `${location.pathname}${location.search || "?"}&trial`;
    return (await ("editable" in pane.dataset ? send(form, body) : fetch(saved))).json();
  }

  /** @param {Fault[]} faults */
  function explain(faults) {
    const lines = faults.map(({ label, id, message }) => {
      const line = document.createElement("li");
      const link = Object.assign(document.createElement("a"), { href: "#", text: label });
      link.onclick = () => goTo(id);
      line.append(...(label ? [link, " "] : []), message);
      return line;
    });
    find(".missing ul").replaceChildren(...lines);
    missing.hidden = !faults.length;
    stage.hidden = find(".try").hidden = !missing.hidden;
    if (faults.length) stage.replaceChildren();
  }

  /** @param {{frame: string, status: unknown}} trial */
  function draw({ frame: src, status }) {
    const frame = Object.assign(document.createElement("iframe"), { src, title: "Trial screen" });
    Object.assign(frame.dataset, { status: JSON.stringify(status), from });
    // The last one stays until this one has something to show, so that nothing flickers.
    frame.className = "coming";
    frame.addEventListener("drawn", () => {
      stage.querySelector("iframe:not(.coming)")?.remove();
      frame.className = "";
    });
    stage.querySelector(".coming")?.remove();
    stage.append(frame);
  }

  /** One request at a time, since a large study takes a moment to deal. */
  async function update() {
    changed = asking;
    if (asking) return;
    asking = true;
    const reply = await ask().catch(() => ({ faults: [{ message: UNREACHED }] }));
    asking = false;
    const now = from + JSON.stringify(reply);
    if (now !== shown) {
      shown = now;
      explain(reply.faults ?? []);
      if (!reply.faults) draw(reply);
    }
    if (changed) update();
  }

  function fit() {
    const chosen = /** @type {HTMLInputElement} */ (find("[name=width]:checked")).value;
    const width = WIDTHS[/** @type {keyof typeof WIDTHS} */ (chosen)];
    stage.style.setProperty("--width", `${width}px`);
    stage.style.setProperty("--scale", String(Math.min(1, stage.clientWidth / width)));
  }

  /** @param {Event} event */
  function note({ target }) {
    if (!(target instanceof Element && target.closest("#schema"))) return;
    if (target.matches("input, select, textarea")) {
      from = target.id === "keys.instructions" ? "instructions" : "";
    }
    clearTimeout(timer);
    timer = setTimeout(update, PAUSE_MS);
  }

  addEventListener("input", note);
  addEventListener("online", update);
  pane.addEventListener("change", fit);
  new ResizeObserver(fit).observe(stage);
  find(".play-trial").onclick = () => {
    for (const frame of stage.querySelectorAll("iframe")) {
      frame.contentWindow?.dispatchEvent(new Event("play"));
      frame.focus();
    }
  };
  find(".restart-trial").onclick = () => {
    [from, shown] = ["instructions", ""];
    update();
  };
  pane.hidden = false;
  update();
}

const pane = document.getElementById("live-trial");
if (pane) follow(pane);
