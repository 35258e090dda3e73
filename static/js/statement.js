// Pages with one card, such as a rule of one's own: send the verdict, then go on to the page that the card names.

import "./card.js";
import { deliver, unsent } from "./delivery.js";
import { announce } from "./outcome.js";
import { leaveFor, step } from "./presses.js";
import { recall, remember } from "./storage.js";
import { onUndo, track } from "./undo.js";

const here = location.pathname + location.search;

async function send(request) {
  // A request that another page left waiting must not lead away from this one.
  const next = (request.from === here && request.then) || here;
  const result = await deliver(request);
  track(request, result, new URL(next, location.href).pathname);
  announce(result.reply);
  if (!result.reply) return;
  remember("reply", result.reply);
  await leaveFor(next);
}

document.addEventListener("decided", (event) => {
  step(() => send({ ...event.detail, from: here, then: event.target.dataset.then }));
});
document.querySelector("[data-passes-to]")?.addEventListener("click", (event) => {
  step(() => leaveFor(event.currentTarget.dataset.passesTo));
});
onUndo((request) => step(() => send(request)));

announce(recall("reply"));
remember("reply", null);
step(async () => {
  for (const request of unsent()) await send(request);
});
