// The whole visit: arrival, the sound check, the steps, and thanks.

import { arrive, newcomerButton } from "./arrival.js";
import { Refusal } from "./network.js";
import { sendLeftovers } from "./outbox.js";
import { button, element, show, showProgress, tell, word } from "./page.js";
import { takeSteps } from "./session.js";
import { context, stop } from "./sound.js";
import { checkSound } from "./sound-check.js";

function reloadButton(label = "retry") {
  return Object.assign(button(word(label)), { onclick: () => location.reload() });
}

/**
 * Rejects once the same listener goes on in another tab, so that two never play at once.
 * @param {string} token
 */
function supersession(token) {
  const channel = new BroadcastChannel(`earmark:${token}`);
  channel.postMessage("here");
  return new Promise((_, reject) => {
    channel.onmessage = () => reject(new Refusal({ code: "elsewhere", message: "" }));
  });
}

/** @param {import("./steps.js").Steps} steps */
async function listen(steps) {
  if (steps.waiting.length) await checkSound();
  await takeSteps(steps);
}

/** @param {Standing} standing The server's word, given only once it holds every answer. */
function thank({ state, completion_code: code }) {
  const note = element("p", { className: "code" }, word("code"), element("code", {}, code ?? ""));
  tell(state, code ? note : "", newcomerButton());
}

async function visit() {
  sendLeftovers();
  const steps = await arrive();
  if (steps.standing.state === "listening") {
    await Promise.race([listen(steps), supersession(steps.token)]);
  }
  thank(steps.standing);
}

/** @param {unknown} error */
function explain(error) {
  stop();
  context.onstatechange = null;
  context.close();
  if (!(error instanceof Refusal)) {
    console.error(error);
    tell("failed", reloadButton());
  } else if (error.code === "elsewhere") tell(error.code, reloadButton("continue"));
  else if (word(`${error.code}_text`))
    tell(error.code, error.code === "full" ? reloadButton() : "");
  else show(word("refused"), element("p", {}, error.message));
}

// A personal link pasted over another changes only the fragment.
addEventListener("hashchange", () => location.reload());
visit()
  .catch(explain)
  .finally(() => showProgress(0));
