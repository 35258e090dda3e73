// "Same kind?" runs in the workbench's loop, and adds only its two answers.

import "./workbench.js";

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-same]");
  // The second click of a double click would land on the next pair.
  if (!button || event.detail > 1) return;
  const card = button.closest("[data-card]");
  const detail = { url: card.dataset.answerUrl, body: { same: button.dataset.same === "true" }, undo: card.dataset.undo };
  card.dispatchEvent(new CustomEvent("decided", { bubbles: true, detail }));
});
