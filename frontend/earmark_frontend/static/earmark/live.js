// Keeps each element with `data-live="SECONDS"` up to date, and reloads when the page's phase ends.

/** @param {Response} response */
export const pageIn = async (response) =>
  new DOMParser().parseFromString(await response.text(), "text/html");

const liveElements = () => [...document.querySelectorAll("[data-live]")];

const fileInputs = () => [...document.querySelectorAll("input")].filter((one) => one.files);
let isChoosing = false;
for (const type of ["click", "change", "cancel"]) {
  addEventListener(type, ({ target }) => {
    if (target instanceof HTMLInputElement && target.files) isChoosing = type === "click";
  });
}

/** A reload would drop a file that is being chosen or sent, without a word. */
const holdsFiles = () => isChoosing || fileInputs().some((one) => one.files?.length);

async function refresh() {
  const response = await fetch(location.href);
  if (!response.ok) return;
  const fresh = await pageIn(response);
  if (holdsFiles()) return;
  if (fresh.body.dataset.phase !== document.body.dataset.phase) return location.reload();
  for (const old of liveElements()) {
    const next = fresh.getElementById(old.id);
    if (next && !next.isEqualNode(old)) old.replaceWith(next);
  }
}

function wait() {
  const seconds = liveElements().map((element) => Number(element.getAttribute("data-live")));
  if (!seconds.length) return;
  const again = () => (document.hidden ? wait() : refresh().then(wait, wait));
  setTimeout(again, 1000 * Math.min(...seconds));
}

wait();
