import { prose, show, word } from "../page.js";
import { interlude } from "../session.js";

/** @param {Trial<Part & {title: string, text: string}>} trial */
export async function run({ part }) {
  await interlude((go) => show(part.title || word("instructions"), prose(part.text), go));
  return { answer: null };
}
