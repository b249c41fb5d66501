// MUSHRA: a row for each clip, whose slider opens once the clip has been heard.

import { button, clicked, element, word } from "../page.js";
import { showTrial } from "../trial.js";
import { stopwatch } from "../trial-state.js";
import { regionControls } from "./mushra/region.js";
import { Switcher } from "./mushra/switcher.js";
import { verdictOn } from "./shared/feedback.js";
import { sliderTrack } from "./shared/slider.js";

// Each is also its clip's key. R is the reference's.
const LETTERS = "ABCDEFGHIJKLMNOPQSTUVWXYZ";
const TICK_MS = 40;

let looping = false;

/**
 * @param {string} letter
 * @param {string[]} bands
 * @param {Parameters<typeof sliderTrack>[1]} read
 * @param {Parameters<typeof sliderTrack>[2]} write
 */
function ratingRow(letter, bands, read, write) {
  const play = button(letter, "clip");
  play.ariaLabel = word("play_version", { letter });
  const ariaLabel = word("rate_version", { letter });
  const slider = element("input", { type: "range", disabled: true, ariaLabel });
  const score = element("span", { className: "score", ariaHidden: "true" });
  const track = sliderTrack(slider, read, write);
  const line = element("div", { className: "line rating" }, play, track, score);

  /** @param {number | null} rating */
  function display(rating) {
    const band = bands[Math.floor((Math.min(rating ?? 0, 99) * bands.length) / 100)];
    slider.valueAsNumber = rating ?? 50;
    slider.ariaValueText = rating === null ? word("not_rated") : `${rating}, ${band}`;
    score.textContent = String(rating ?? "–");
    line.classList.toggle("rated", rating !== null);
  }
  return { letter, line, play, slider, display };
}

/** @param {Trial<Part & {bands: string[], heard_seconds: number}>} trial */
export async function run(trial) {
  const { step, part, clips, state, undone } = trial;
  const elapsed = stopwatch(state);
  const switcher = new Switcher(clips, "restart" in step && step.restart === true);
  Object.assign(switcher.plays, state.plays);
  const first = Number(part.reference);
  /** @type {(number | null)[]} */
  const ratings = state.draft ?? clips.slice(first).map(() => null);
  const rows = ratings.map((_, index) =>
    ratingRow(
      LETTERS[index],
      part.bands,
      () => ratings[index],
      (rating) => rate(index, rating),
    ),
  );
  let answered = false;
  const isHeard = (/** @type {number} */ index) =>
    switcher.secondsHeard(index) >= Math.min(part.heard_seconds, clips[index].duration);

  const reference = part.reference ? [button(word("reference"), "clip")] : [];
  const plays = [...reference, ...rows.map((row) => row.play)];
  const loop = button(word("loop"), "loop");
  const region = regionControls(switcher, part.reference ? clips[0] : undefined);
  const next = button(word("next"));
  const status = element("p", { className: "hint", role: "status" });
  /** The slider that takes the focus once it opens, because its clip's key was pressed. */
  let wanted = -1;

  function update() {
    for (const [index, play] of plays.entries()) {
      play.ariaPressed = String(index === switcher.current);
      play.classList.toggle("playing", index === switcher.current);
    }
    for (const [index, { slider }] of rows.entries()) {
      slider.disabled = answered || (ratings[index] === null && !isHeard(first + index));
      if (index === wanted && !slider.disabled) {
        wanted = -1;
        slider.focus();
      }
    }
    const left = rows.filter((_, index) => ratings[index] === null).map((row) => row.letter);
    if (part.reference && isHeard(0) && !state.heard) state.heard = true;
    if (part.reference && !state.heard) left.unshift(word("reference"));
    const counted = String(state.plays) === String(switcher.plays);
    if (!counted && !answered) state.plays = [...switcher.plays];
    const text = left.length
      ? word("versions_left", { names: left.join(", ") })
      : word("all_rated");
    if (status.textContent !== text) status.textContent = text;
    next.disabled = answered || left.length > 0;
    loop.ariaPressed = String(looping);
    region.advance();
  }

  for (const [index, play] of plays.entries()) {
    play.dataset.key = play.ariaKeyShortcuts = index < first ? "R" : LETTERS[index - first];
    play.onclick = ({ isTrusted }) => {
      wanted = isTrusted ? -1 : index - first;
      if (index === switcher.current) switcher.stop();
      else switcher.play(index);
      update();
    };
  }
  /**
   * @param {number} index
   * @param {number | null} rating
   */
  function rate(index, rating) {
    ratings[index] = rating;
    rows[index].display(rating);
    state.draft = ratings;
    // So that nobody rates one clip while hearing another.
    if (![-1, first + index].includes(switcher.current)) switcher.play(first + index);
    update();
  }
  for (const [index, { display }] of rows.entries()) display(ratings[index]);
  // A switch near the end would otherwise leave a slider locked, with nothing playing.
  switcher.onend = (index) => isHeard(index) || switcher.play(index);
  loop.onclick = () => {
    looping = !looping;
    switcher.setLoop(looping);
  };

  const task = part.reference ? "mushra" : "mushra_alone";
  const bands = part.bands.map((band) => element("span", { dir: "auto" }, band));
  const scale = element("div", { className: "bands" }, ...bands);
  const board = element(
    "div",
    { className: "mushra" },
    element("p", { className: "hint" }, word(task)),
    region.panel,
    element(
      "div",
      { className: "head" },
      element("div", { className: "clips" }, ...reference, loop),
      element("div", { className: "line", ariaHidden: "true" }, scale),
    ),
    ...rows.map((row) => row.line),
    next,
    element("p", { className: "hint keys" }, word(`${task}_keys`)),
  );
  board.style.setProperty("--bands", String(bands.length));
  showTrial(trial, [board], status);
  switcher.setLoop(looping);
  if (part.reference && !undone) switcher.play(0);
  update();
  // The board also goes when the listener withdraws, and a loop must not outlast it.
  const ticking = setInterval(() => (board.isConnected ? update() : finish()), TICK_MS);
  function finish() {
    clearInterval(ticking);
    switcher.stop();
  }

  await clicked(next);
  switcher.stop();
  update();
  // The clips can still be played, beside any feedback.
  answered = next.disabled = true;
  return { answer: ratings, rt_ms: elapsed(), plays: state.plays };
}

/**
 * @param {number[]} ratings
 * @param {string} cell
 * @returns {Comparison}
 */
export function compare(ratings, cell) {
  const cells = cell.split("|");
  const list = (/** @type {unknown[]} */ values) =>
    cells
      .flatMap((wanted, index) => (wanted ? `${LETTERS[index]} ${values[index]}` : []))
      .join(", ");
  const verdict = verdictOn(cells.map((wanted, index) => [ratings[index], wanted, 100]));
  return { given: list(ratings), expected: list(cells), verdict };
}
