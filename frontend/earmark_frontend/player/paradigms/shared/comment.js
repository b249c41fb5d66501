// The listener's own remark on a trial. It is folded away, so that the answers keep their place.

import { element, word } from "../../page.js";

/**
 * What is typed is kept in the trial's state, and so outlives a reload and an undo.
 * @param {Trial} trial
 */
export function commentBox({ state, part }) {
  const field = element("textarea", {
    dir: "auto",
    rows: 2,
    maxLength: part.comment_length,
    ariaLabel: word("comment"),
    value: state.comment ?? "",
    oninput: () => (state.comment = field.value),
  });
  const summary = element("summary", {}, word("comment"));
  // Enter opens it, and must not also go on to the next trial.
  summary.onkeydown = (event) => {
    if (event.key === "Enter") event.stopPropagation();
  };
  const advice = element("small", {}, word("comment_text"));
  const box = element("details", { open: Boolean(state.comment) }, summary, field, advice);
  return element("fieldset", { className: "comment" }, box);
}
