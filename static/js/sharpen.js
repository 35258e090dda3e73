// "It depends": reads the editor's inputs as conditions, and redraws the sentence and its count as they change.

import { call } from "./connection.js";
import { warn, withdraw } from "./notices.js";

const TYPING_PAUSE = 200;
let refusal = "";

export async function part(card, name, conditions, more = {}) {
  const url = card.dataset.parts.replace("PART", name);
  const { ok, status, text } = await call({ url, form: { conditions: JSON.stringify(conditions), ...more } });
  if (!ok) {
    refusal = status === 400 ? text : `The server failed to show that (status ${status}).`;
    warn(refusal);
    return null;
  }
  withdraw(refusal);
  return text;
}

export function shownConditions(card) {
  return JSON.parse(card.querySelector("[data-conditions]").dataset.conditions);
}

// Returns null for a condition that is still blank.
function conditionOf(fields) {
  const given = JSON.parse(fields.dataset.given);
  const column = fields.dataset.column;
  const inputs = [...fields.querySelectorAll("input")];
  switch (fields.dataset.inputs) {
    case "range": {
      const bounds = inputs.filter((input) => input.value !== "").map((input) => [
        input.previousElementSibling.value,
        input.type === "date" ? input.value : input.valueAsNumber,
      ]);
      return bounds.length ? { column, ...Object.fromEntries(bounds) } : null;
    }
    case "values": {
      const negated = "not_in" in given;
      const values = inputs.filter((input) => input.checked !== negated).map((input) => input.value);
      return values.length ? { column, [negated ? "not_in" : "in"]: values } : null;
    }
    case "keyword":
      return inputs[0].value.trim() ? { column, contains: inputs[0].value.trim() } : null;
    default:
      return given;
  }
}

// Resolves to whether the sentence on the card is the one that the inputs spell.
function redraw(card, delay) {
  const edit = new Promise((resolve) => setTimeout(resolve, delay)).then(async () => {
    if (card.edit !== edit) return card.edit;
    const conditions = [...card.querySelectorAll("[data-inputs]")].map(conditionOf).filter(Boolean);
    const reading = await part(card, "reading", conditions);
    if (card.edit !== edit) return card.edit;
    if (reading === null) return false;
    card.querySelector("[data-reading]").innerHTML = reading;
    card.querySelector("[data-panel=examples]").hidden = true;
    card.querySelector("[data-opens=examples]").ariaExpanded = "false";
    return true;
  });
  card.edit = edit;
}

document.addEventListener("input", (event) => {
  if (event.target.closest("[data-inputs]")) redraw(event.target.closest("[data-card]"), TYPING_PAUSE);
});

document.addEventListener("click", async (event) => {
  const button = event.target.closest("[data-drop], [data-add]");
  if (!button) return;
  const card = button.closest("[data-card]");
  const list = card.querySelector("[data-editors]");
  const choice = card.querySelector("[data-column-choice]");
  if ("drop" in button.dataset) {
    button.closest("[data-inputs]").remove();
    choice.focus();
    redraw(card, 0);
    return;
  }
  list.insertAdjacentHTML("beforeend", (await part(card, "condition", [], { column: choice.value })) ?? "");
  list.lastElementChild?.querySelector("input")?.focus();
});
