// The card's controls. Whatever the expert decides leaves it as one "decided" event that holds the call to make.

import "./keys.js";
import { pause } from "./connection.js";
import { newKey } from "./delivery.js";
import { noteIgnored } from "./notices.js";
import { part, shownConditions } from "./sharpen.js";

const READING_PATIENCE = 1500; // milliseconds that a verdict waits for edited conditions to be read back

function showLabel(card) {
  const chosen = card.querySelector("[name=label_id]:checked");
  for (const words of card.querySelectorAll("[data-label]")) words.hidden = words.dataset.label !== chosen.value;
}

function nextLabel(card) {
  const labels = [...card.querySelectorAll("[name=label_id]")];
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
  const request = JSON.parse(card.dataset.send);
  request.body = { ...request.body, key: newKey(), guess: card.querySelector("[name=guess]").checked, ...verdict };
  if (card.edit) {
    if (!(await Promise.race([card.edit, pause(READING_PATIENCE)]))) {
      noteIgnored("That press answered nothing: the sentence doesn't show your conditions yet.");
      return;
    }
    request.body.conditions = shownConditions(card);
  }
  decide(card, request);
}

function giveShare(card, share) {
  giveVerdict(card, { share, label_id: Number(card.querySelector("[name=label_id]:checked").value) });
}

function skip(card, reasons = {}) {
  decide(card, { url: card.dataset.skip, body: { ...reasons, turn: Number(card.dataset.turn) } });
}

export function decide(card, request) {
  card.dispatchEvent(new CustomEvent("decided", { bubbles: true, detail: request }));
}

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-card] button");
  if (!button) return;
  const card = button.closest("[data-card]");
  const { share, labelId, opens } = button.dataset;
  if (share) giveShare(card, share);
  if (labelId) giveVerdict(card, { label_id: Number(labelId) });
  if (opens && event.detail < 2) toggle(card, button);
  if ("nextLabel" in button.dataset) nextLabel(card);
  if ("skip" in button.dataset) skip(card);
});

document.addEventListener("change", (event) => {
  if (event.target.matches("[data-card] [name=label_id]")) showLabel(event.target.closest("[data-card]"));
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  const card = form.closest("[data-card]");
  if (!card) return;
  event.preventDefault();
  if (form.elements.percent) giveShare(card, form.elements.percent.valueAsNumber / 100);
  else skip(card, Object.fromEntries(new FormData(form)));
});

document.addEventListener("keydown", (event) => {
  // Out of an input, the number keys answer again.
  if (event.key === "Escape") event.target.closest("[data-card]")?.focus();
});
