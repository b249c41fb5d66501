// From opening the link to holding a token: welcome, consent, and knowing a listener again.

import { browserMemory, tabMemory } from "./memory.js";
import { call, pause, Refusal } from "./network.js";
import { button, clicked, element, prose, show, study, tell, word } from "./page.js";
import { Steps } from "./steps.js";

const query = new URLSearchParams(location.search);
const participant = study.id_parameters.map((name) => query.get(name)?.trim()).find(Boolean) ?? "";
const invitation = new URLSearchParams(location.hash.slice(1)).get("invitation") ?? "";
const kept = study.kept_parameters.filter((name) => query.get(name));
const parameters = Object.fromEntries(kept.map((name) => [name, query.get(name)]));

/** Whether the link itself says who the listener is. */
export const linkIsPersonal = Boolean(participant || invitation);

const TOKEN = `token:${study.slug}:${invitation || participant}`;
const JOIN_KEY = `join:${TOKEN}`;
const RETRY_MS = 3000;

/**
 * Kept with the page's place in the history, which needs no storage.
 * @param {string} token Empty for a newcomer.
 * @param {string} [earlier] Of the listener who made way for this one.
 */
const pinToPage = (token, earlier = history.state?.earlier) =>
  history.replaceState({ [TOKEN]: token, earlier }, "");

/** The buttons that make way for the next person, and that undo it. */
export function otherListeners() {
  const { [TOKEN]: own, earlier } = history.state ?? {};
  const offer = (/** @type {string} */ name, /** @type {string} */ token) =>
    Object.assign(button(word(name), "quiet"), {
      onclick() {
        pinToPage(token, own);
        location.reload();
      },
    });
  const offers = [own && offer("newcomer", ""), earlier && offer("earlier", earlier)];
  return linkIsPersonal ? [] : offers.filter(Boolean);
}

/** Resolves with the listener's steps, or rejects with the Refusal of a newcomer. */
export async function arrive() {
  // The tab's own listener comes first, in case another has since begun in a second tab.
  const known = history.state?.[TOKEN] ?? tabMemory.get(TOKEN) ?? browserMemory.get(TOKEN);
  // The link may be that of another submission, which the server must know of.
  if (known && kept.length) await askToEnter("arrivals", {});
  let steps = known && (await comeBack(known));
  while (!steps) steps = await join();
  pinToPage(steps.token);
  tabMemory.set(TOKEN, steps.token);
  browserMemory.set(TOKEN, steps.token);
  browserMemory.remove(JOIN_KEY);
  if (!steps.status.state) await steps.refresh();
  return /** @type {Steps} */ (steps);
}

/** @param {string} token */
async function comeBack(token, text = "back_text") {
  const steps = new Steps(token);
  try {
    await steps.refresh();
  } catch {
    // The server no longer knows them: the study was replaced.
    return null;
  }
  if (steps.status.state === "listening") {
    pinToPage(token);
    const go = button(word("continue"));
    show(word("back"), element("p", {}, word(text)), go, ...otherListeners());
    await clicked(go);
    // They may have gone on elsewhere while this page waited.
    await steps.refresh();
  }
  return steps;
}

/**
 * Asks for a token, and between rounds waits for the next.
 * @param {"arrivals" | "listeners"} path The first only asks, and the second takes a list.
 * @param {object} fields
 * @returns {Promise<string>}
 */
async function askToEnter(path, fields) {
  const body = { participant, invitation, parameters, ...fields };
  for (;;) {
    try {
      return (await call("POST", `studies/${study.slug}/${path}`, "", body)).token;
    } catch (error) {
      if (!(error instanceof Refusal && error.code === "wait")) throw error;
    }
    if (document.querySelector("h1")?.textContent !== word("wait")) {
      tell("wait", ...otherListeners());
    }
    // At random, so that a crowd does not come back at the same moment.
    await pause(RETRY_MS * (1 + Math.random()));
  }
}

async function askForConsent() {
  const start = Object.assign(button(word("start")), { disabled: true });
  const agree = element("input", { type: "checkbox" });
  agree.onchange = () => {
    start.disabled = !agree.checked;
  };
  show(
    study.title,
    study.welcome ? prose(study.welcome) : element("p", {}, word("welcome")),
    element("p", {}, word("duration", { minutes: study.minutes })),
    element(
      "div",
      { className: "consent" },
      study.consent ? prose(study.consent) : element("p", {}, word("consent")),
      element("label", {}, agree, word("agree")),
    ),
    start,
    ...otherListeners(),
  );
  await clicked(start);
  start.disabled = agree.disabled = true;
}

async function join() {
  const before = browserMemory.get(TOKEN);
  const joinedInAnotherTab = () => browserMemory.get(TOKEN) !== before;
  if (linkIsPersonal || study.refusal) {
    const token = await askToEnter("arrivals", { join_key: browserMemory.get(JOIN_KEY) ?? "" });
    if (token) return comeBack(token, "back_elsewhere");
  }
  await askForConsent();
  if (!joinedInAnotherTab()) {
    // If the reply is lost, or two tabs join at once, the same key gives the same listener.
    const key = browserMemory.get(JOIN_KEY) ?? crypto.getRandomValues(new Uint32Array(5)).join("-");
    browserMemory.set(JOIN_KEY, key);
    const token = await askToEnter("listeners", {
      consent: true,
      consent_version: study.consent_version,
      join_key: key,
    });
    if (!joinedInAnotherTab()) return new Steps(token);
  }
  return comeBack(browserMemory.get(TOKEN));
}
