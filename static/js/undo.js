// The steps that this tab took, each with the address that undoes it and nothing else. They outlast a reload.

import { recall, remember } from "./storage.js";

const MOST_STEPS = 100;

const allSteps = () => recall("steps") ?? [];

export function lastStep() {
  return allSteps().findLast((step) => step.page === location.pathname);
}

// Notes how a request ended. `page` is the one that will offer to undo it.
export function track(request, { reply, status }, page = location.pathname) {
  let steps = allSteps();
  const isSpent = reply || status === 404 || status === 409;
  if (isSpent) steps = steps.filter((step) => step.url !== request.url && step.url !== reply?.undo);
  if (reply?.undo) steps.push({ page, url: reply.undo, detail: reply.detail });
  remember("steps", steps.slice(-MOST_STEPS));
}

export function onUndo(send) {
  document.getElementById("undo").addEventListener("click", () => {
    const step = lastStep();
    if (step) send({ url: step.url });
  });
}
