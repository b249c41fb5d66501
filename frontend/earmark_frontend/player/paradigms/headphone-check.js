import { chooseOne } from "../choices.js";
import { button, element, show, tell, word } from "../page.js";
import { interlude } from "../session.js";
import { context, play, stop } from "../sound.js";
import { presentTrial } from "../trial.js";
import { stateOf } from "../trial-state.js";
import { keepAnswer, offerUndo } from "../undo.js";

const SOUNDS = [1, 2, 3];
const GAP_MS = 500;

/**
 * The three sounds come as one clip, so that their sizes cannot give the answer away.
 * @param {AudioBuffer} clip
 */
function thirds(clip) {
  const length = Math.floor(clip.length / SOUNDS.length);
  return SOUNDS.map((number) => {
    const sound = context.createBuffer(2, length, clip.sampleRate);
    for (const ear of [0, 1]) {
      sound.copyToChannel(clip.getChannelData(ear).subarray((number - 1) * length), ear);
    }
    return sound;
  });
}

/**
 * Says what to listen for. The Huggins pitch is too faint to find without having heard it once.
 * @param {string} test
 * @param {AudioBuffer} example
 */
async function explain(test, example) {
  await interlude((go) => {
    show(word(test), element("p", {}, word(`${test}_task`)), go);
    if (test !== "huggins") return;
    const listen = button(word("play_example"), "clip");
    listen.dataset.key = "ENTER";
    const number = element("b", { ariaHidden: "true" });
    listen.append(number);
    listen.onclick = async () => {
      const heard = await play(thirds(example), GAP_MS / 1000, (index, on) => {
        listen.classList.toggle("playing", on);
        if (on) number.textContent = String(SOUNDS[index]);
      });
      if (!heard) return;
      number.textContent = "";
      go.disabled = false;
    };
    go.disabled = true;
    const clips = element("div", { className: "clips" }, listen);
    go.before(element("p", {}, word("huggins_example")), clips);
  });
  stop();
}

/**
 * @param {Trial<Part & {tests: string[]}>} attempt
 * @param {number} index
 * @param {boolean} undone
 */
function askTurn({ step, part, clips, token }, index, undone) {
  const choices = SOUNDS.map((value) => ({ value, label: String(value) }));
  const { row, chosen } = chooseOne(choices, { className: "scale" });
  const turn = {
    step: { ...step, text: word("turn", { position: index + 1, total: part.tests.length }) },
    part: { ...part, question: word(part.tests[index]), replays: 0, gap_ms: GAP_MS },
    clips: thirds(clips[index]),
    token,
    state: stateOf(token, `${step.id}:${index}`),
    undone,
  };
  presentTrial(turn, [row], SOUNDS.map(String));
  return chosen.finally(() => {
    row.disabled = true;
  });
}

/** @param {Trial<Part & {tests: string[]}>} attempt */
export async function run(attempt) {
  const { step, part, clips, token, state } = attempt;
  const { tests } = part;
  // The part's own state outlasts an attempt's, and holds which attempt was the first.
  const attempts = stateOf(token, `part ${step.part}`);
  attempts.draft ??= step.id;
  const again = attempts.draft !== step.id;
  await interlude((go) => tell(again ? "headphones_again" : "headphones", go));

  /** @type {number[]} After a reload the attempt goes on, with the answers already given. */
  const answer = state.draft ?? [];
  let explained = "";
  let undone = false;
  /** Whether the last turn's answer stands. */
  let stands = Promise.resolve(true);

  /** Gives nothing once there are no more turns, and the last can no longer be taken back. */
  async function nextTurn() {
    const test = tests[answer.length];
    if (!test) return void (await stands);
    if (test !== explained && !undone) await explain(test, clips[tests.length]);
    explained = test;
    return askTurn(attempt, answer.length, undone);
  }

  for (;;) {
    const turn = nextTurn();
    const chosen = await Promise.race([turn, stands.then((kept) => (kept ? turn : undefined))]);
    keepAnswer();
    undone = !(await stands);
    stop();
    if (undone) answer.pop();
    else if (chosen) answer.push(chosen);
    else return { answer };
    state.draft = answer;
    stands = undone ? Promise.resolve(true) : offerUndo();
  }
}
