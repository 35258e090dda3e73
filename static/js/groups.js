// "Same kind?" runs in the workbench's loop, and adds only its two answers.

import "./workbench.js";
import { decide } from "./card.js";
import { newKey } from "./delivery.js";

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-same]");
  if (!button) return;
  const card = button.closest("[data-card]");
  decide(card, { url: card.dataset.answerUrl, body: { same: button.dataset.same === "true", key: newKey() } });
});
