// Scores a transcript as earmark_analysis.scoring.transcripts does, so that feedback needs no
// connection. A test holds the two to the same results.

const APOSTROPHES = /['’‘ʼ`´]/g;
const UNSPACED = /[\u3005\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\u{20000}-\u{3ffff}]/gu;

/**
 * JavaScript has no case folding. Going by way of capitals does the same, but to Turkish ı.
 * @param {string} text
 */
const folded = (text) =>
  text.replace(/[^ı]/gu, (letter) => letter.toLowerCase().toUpperCase().toLowerCase());

/**
 * The longest accepted spelling at each place is replaced by its standard one.
 * @param {string} text
 * @param {Record<string, string>} spellings Already normalized, with spaces between their words.
 */
export function wordsOf(text, spellings) {
  const given = folded(text.replace(APOSTROPHES, "").normalize("NFKC"))
    .replace(APOSTROPHES, "")
    .replace(/\p{Cf}/gu, "")
    .replace(UNSPACED, (letter) => (/\p{P}/u.test(letter) ? " " : ` ${letter} `))
    .split(/[\p{P}\p{Z}\p{Cc}]/u)
    .filter(Boolean);
  const variants = Object.keys(spellings)
    .map((variant) => variant.split(" "))
    .sort((one, other) => other.length - one.length);
  const words = [];
  while (given.length) {
    const found = variants.find((variant) => variant.every((one, index) => one === given[index]));
    const phrase = given.splice(0, found?.length ?? 1);
    words.push(...(found ? spellings[phrase.join(" ")].split(" ") : phrase));
  }
  return words;
}

/**
 * The fewest substitutions, deletions and insertions that turn one into the other.
 * @param {string[]} said
 * @param {string[]} heard
 */
export function errors(said, heard) {
  let row = [0, ...heard.map((_, index) => index + 1)];
  for (const one of said) {
    const next = [row[0] + 1];
    for (const [index, other] of heard.entries()) {
      next.push(Math.min(row[index] + Number(one !== other), row[index + 1] + 1, next[index] + 1));
    }
    row = next;
  }
  return row[heard.length];
}
