// The server acts on a form once. This covers what it cannot tell from a second wish.

// A quick server has drawn the next page between the two clicks of a double click, and the second
// lands on whichever button has moved under the pointer.
addEventListener(
  "click",
  (event) => {
    const button = event.target instanceof Element && event.target.closest("form button");
    if (event.detail > 1 && button && !button.matches("[name=do][value^=add]")) {
      event.preventDefault();
      event.stopImmediatePropagation();
    }
  },
  true,
);

// A page that Back takes from memory has tickets that may have been used.
addEventListener("pageshow", (event) => event.persisted && location.reload());
