// Small comforts on top of pages that the server draws.

import "./keep.js";
import "./live.js";
import "./once.js";
import "./live-trial.js";
import "./redraw.js";
import "./rows.js";
import "./upload.js";
// Last, so that it leaves alone the forms that those above send by themselves.
import "./offline.js";

/** @type {{audio: HTMLAudioElement, link: Element} | null} */
let playing = null;

/** @param {HTMLAnchorElement} link */
function toggleClip(link) {
  const before = playing;
  before?.audio.pause();
  before?.link.classList.remove("playing");
  playing = null;
  if (before?.link === link) return;
  const audio = new Audio(link.href);
  playing = { audio, link };
  link.classList.add("playing");
  audio.onended = () => toggleClip(link);
  audio.play().catch(() => link.classList.remove("playing"));
}

addEventListener("click", (event) => {
  const target = event.target;
  if (target instanceof HTMLAnchorElement && target.matches(".play")) {
    event.preventDefault();
    toggleClip(target);
  } else if (target instanceof HTMLElement && target.dataset.copy) {
    const field = /** @type {HTMLInputElement} */ (document.getElementById(target.dataset.copy));
    field.select();
    // Without HTTPS there is no clipboard, and the selection is left to copy by hand.
    navigator.clipboard?.writeText(field.value).then(() => {
      target.textContent = "Copied";
    });
  }
});

addEventListener("change", ({ target }) => {
  if (target instanceof HTMLSelectElement && "submit" in target.dataset) {
    target.form?.requestSubmit();
  }
  // The server could only refuse the whole form, and so lose what was typed.
  if (target instanceof HTMLInputElement && target.dataset.mostFiles) {
    const most = Number(target.dataset.mostFiles);
    const cure = `Choose at most ${most} files, or else one zip of them all.`;
    target.setCustomValidity((target.files?.length ?? 0) > most ? cure : "");
    target.reportValidity();
  }
  if (target instanceof HTMLInputElement && "submit" in target.dataset && target.value) {
    target.form?.requestSubmit();
  }
});

// A long form opens at its first fault.
document.querySelector(":is(#schema, #analysis) .errorlist")?.scrollIntoView({ block: "center" });
