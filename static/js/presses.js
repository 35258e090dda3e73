// Letting through only the presses that the expert meant: one step at a time, and none on a card that is still unseen.

import { noteIgnored } from "./notices.js";
import { recall, remember } from "./storage.js";

const GLANCE = 300; // milliseconds; nobody reads a card and reacts in less
const DOUBLE_CLICK = 500;

let isBusy = false;
let pressedAt = -Infinity;
let changedAt = -Infinity;
let lastWasUndo = false;

// A press that led to this page may have its twin land here.
const arrival = recall("press");
remember("press", null);
if (arrival) {
  changedAt = performance.now();
  lastWasUndo = arrival.wasUndo;
}

function isTooSoon(event, isUndo) {
  const now = performance.now();
  // Undo's key after an answer, or an answer's key after Undo, is about a card that was seen.
  if (event.detail === 0 && isUndo !== lastWasUndo) return false;
  if (event.detail > 1 && now - pressedAt < DOUBLE_CLICK) return true;
  return now - Math.max(pressedAt, changedAt) < GLANCE;
}

function objectionTo(event, isUndo) {
  if (isBusy) return "A press was ignored: the step before it wasn't finished.";
  if (!isTooSoon(event, isUndo)) return "";
  return isUndo ? "A press on Undo was ignored: it came too soon." : "A double press was ignored. It answered nothing.";
}

function guard(event) {
  const control = event.target.closest("[data-decides]");
  if (!control) return;
  const isUndo = control.id === "undo";
  const objection = objectionTo(event, isUndo);
  pressedAt = performance.now();
  noteIgnored(objection);
  if (objection) {
    event.preventDefault();
    event.stopImmediatePropagation();
  } else {
    lastWasUndo = isUndo;
  }
}
document.addEventListener("click", guard, { capture: true });

function setBusy(busy) {
  isBusy = busy;
  document.querySelector("main").dataset.busy = String(busy);
  document.getElementById("desk")?.setAttribute("aria-busy", String(busy));
  for (const control of document.querySelectorAll("[data-card] [data-decides]")) control.ariaDisabled = String(busy);
}

export async function step(action) {
  if (isBusy) return;
  setBusy(true);
  try {
    await action();
  } finally {
    setBusy(false);
    // A page's first card follows no press, so it can be answered at once.
    if (pressedAt > -Infinity) changedAt = performance.now();
  }
}

// Ends a step by loading a page, from its top. It never resolves, so no press counts meanwhile.
export function leaveFor(address) {
  remember("press", { wasUndo: lastWasUndo });
  scrollTo(0, 0);
  location.assign(address);
  return new Promise(() => {});
}

// The Back button can revive a page in the middle of a step.
window.addEventListener("pageshow", (event) => {
  if (event.persisted) location.reload();
});
