import { chooseOne } from "../choices.js";
import { show, tell, word } from "../page.js";
import { interlude } from "../session.js";
import { context } from "../sound.js";
import { presentTrial } from "../trial.js";

const SOUNDS = [1, 2, 3];

/** @type {Set<number>} */
const tried = new Set();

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

/** @param {Trial<Part & {tests: string[]}>} trial */
export async function run({ step, part, clips, token }) {
  await interlude((go) => tell(tried.has(step.part) ? "headphones_again" : "headphones", go));
  tried.add(step.part);
  const answer = [];
  for (const [index, test] of part.tests.entries()) {
    const question = word(test);
    if (test !== part.tests[index - 1] && index) await interlude((go) => show(question, go));
    const choices = SOUNDS.map((value) => ({ value, label: String(value) }));
    const { row, chosen } = chooseOne(choices, { className: "scale" });
    const turn = {
      step: { ...step, id: `${step.id}/${index}` },
      part: { ...part, question, replays: 0, gap_ms: 500 },
      clips: thirds(clips[index]),
      token,
    };
    presentTrial(turn, [row], SOUNDS.map(String));
    answer.push(await chosen);
  }
  return { answer };
}
