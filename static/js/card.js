// The card's controls. Whatever the expert decides leaves it as one "decided" event that holds the call to make.

import "./keys.js";
import { part, shownConditions } from "./sharpen.js";

function showLabel(card) {
  const chosen = card.querySelector("[name=label]:checked");
  for (const words of card.querySelectorAll("[data-label]")) words.hidden = words.dataset.label !== chosen.value;
}

function nextLabel(card) {
  const labels = [...card.querySelectorAll("[name=label]")];
  labels[(labels.findIndex((label) => label.checked) + 1) % labels.length].checked = true;
  showLabel(card);
}

async function toggle(card, button) {
  const name = button.dataset.opens;
  const panel = card.querySelector(`[data-panel=${name}]`);
  const opening = panel.hidden;
  if (opening && (name === "examples" || (name === "editor" && !panel.childElementCount))) {
    panel.innerHTML = (await part(card, name, shownConditions(card))) ?? "";
  }
  panel.hidden = !opening;
  button.ariaExpanded = String(opening);
  if (opening) panel.querySelector("input, select")?.focus();
}

async function giveVerdict(card, verdict) {
  if (card.edit && !(await card.edit)) return;
  const request = JSON.parse(card.dataset.send);
  request.body = {
    ...request.body,
    label: card.querySelector("[name=label]:checked")?.value,
    guess: card.querySelector("[name=guess]").checked,
    ...(card.edit && { conditions: shownConditions(card) }),
    ...verdict,
  };
  decide(card, request);
}

function decide(card, request) {
  card.dispatchEvent(new CustomEvent("decided", { bubbles: true, detail: { ...request, undo: card.dataset.undo } }));
}

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-card] button");
  // The second click of a double click would land on the next question.
  if (!button || event.detail > 1) return;
  const card = button.closest("[data-card]");
  const { share, answer, opens } = button.dataset;
  if (share) giveVerdict(card, { share });
  if (answer) giveVerdict(card, { label: answer });
  if (opens) toggle(card, button);
  if ("nextLabel" in button.dataset) nextLabel(card);
  if ("skip" in button.dataset) decide(card, { url: card.dataset.skip });
});

document.addEventListener("change", (event) => {
  if (event.target.matches("[data-card] [name=label]")) showLabel(event.target.closest("[data-card]"));
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  const card = form.closest("[data-card]");
  if (!card) return;
  event.preventDefault();
  if (form.elements.percent) giveVerdict(card, { share: form.elements.percent.valueAsNumber / 100 });
  else decide(card, { url: card.dataset.skip, body: Object.fromEntries(new FormData(form)) });
});

document.addEventListener("keydown", (event) => {
  // Out of an input, the number keys answer again.
  if (event.key === "Escape") event.target.closest("[data-card]")?.focus();
});
