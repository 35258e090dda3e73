// Pages with one card, such as a rule of one's own: send the verdict, then go on to the page that the card names.

import "./card.js";
import { deliver, unsent } from "./delivery.js";
import { announce } from "./outcome.js";

const SAVED = "agq.saved";
let busy = false;

async function send(request) {
  if (busy) return;
  busy = true;
  const answer = await deliver(request);
  if (!answer?.id) {
    busy = false;
    return;
  }
  sessionStorage.setItem(SAVED, JSON.stringify(answer));
  location.assign(request.then ?? location.href);
}

document.addEventListener("decided", (event) => send({ ...event.detail, then: event.target.dataset.then }));

const saved = JSON.parse(sessionStorage.getItem(SAVED));
sessionStorage.removeItem(SAVED);
if (saved) {
  announce(saved);
  const button = document.getElementById("take-back");
  button.hidden = false;
  button.dataset.key = "u";
  button.addEventListener("click", async () => {
    if (await deliver({ method: "DELETE", url: `/api/answers/${saved.id}/` })) location.reload();
  });
}
if (unsent()) send(unsent());
