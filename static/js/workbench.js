// The loop of questions: show one, send what the expert decides, show the next.

import "./card.js";
import { call, pause } from "./connection.js";
import { deliver, unsent } from "./delivery.js";
import { askToRetry } from "./notices.js";
import { announce } from "./outcome.js";
import { step } from "./presses.js";
import { onUndo, track } from "./undo.js";

const desk = document.getElementById("desk");

function put(card) {
  desk.innerHTML = card;
  scrollTo(0, 0);
  desk.querySelector("[data-card]")?.focus({ preventScroll: true });
}

async function showNext() {
  for (let tries = 0; ; tries++) {
    const { status, text } = await call({ url: location.href });
    if (status === 200) return put(text);
    if (status === 202) {
      if (tries >= 4) put(text); // a short wait passes unseen
      await pause(Math.min(25 * 1.5 ** tries, 1000));
    } else if (status >= 500) {
      await askToRetry(`The server failed to give the next question (status ${status}).`);
    } else {
      return location.reload(); // the page then says why
    }
  }
}

async function send(request) {
  const result = await deliver(request);
  track(request, result);
  announce(result.reply);
  return result;
}

async function sendAndGoOn(request) {
  const { status } = await send(request);
  const canMendConditions = status === 400 && desk.querySelector("[data-card]")?.edit;
  if (!canMendConditions) await showNext();
}

document.addEventListener("decided", (event) => step(() => sendAndGoOn(event.detail)));
onUndo((request) => step(() => sendAndGoOn(request)));

announce(null);
step(async () => {
  for (const request of unsent()) await send(request);
  await showNext();
});
