// The loop of questions: show one, send what the expert decides, show the next.

import "./card.js";
import { call, deliver, pause, unsent } from "./delivery.js";
import { announce, say } from "./outcome.js";

const desk = document.getElementById("desk");
const undoButton = document.getElementById("undo");
const undoable = [];
let busy = false;

async function showNext() {
  for (let tries = 0; ; tries++) {
    const response = await call({ url: location.href });
    if (!response.ok) return location.reload();
    const card = await response.text();
    // A short wait passes unseen.
    if (response.status === 200 || tries >= 4) desk.innerHTML = card;
    if (response.status === 200) return desk.querySelector("[data-card]")?.focus({ preventScroll: true });
    await pause(Math.min(25 * 1.5 ** tries, 1000));
  }
}

// One step at a time, so that a key pressed too soon can't answer a question that nobody has seen.
async function step(action) {
  if (busy) return;
  busy = true;
  desk.ariaBusy = "true";
  try {
    await action();
  } finally {
    busy = false;
    desk.ariaBusy = "false";
    undoButton.hidden = !undoable.length;
  }
}

async function send(request) {
  const reply = await deliver(request);
  const card = desk.querySelector("[data-card]");
  if (!reply && card?.edit) return; // the expert's own conditions were refused, and they can mend them
  if (reply && request.undo) undoable.push(request.undo);
  if (reply?.id) announce(reply);
  else say(reply?.detail ?? "");
  await showNext();
}

document.addEventListener("decided", (event) => step(() => send(event.detail)));
undoButton.addEventListener("click", () => undoable.length && step(() => send({ url: undoable.pop() })));
step(() => (unsent() ? send(unsent()) : showNext()));
