// Sending an expert's step so that it is never lost: the browser keeps it until the server has taken or refused it.

import { call, isSigningIn } from "./connection.js";
import { askToRetry, warn } from "./notices.js";
import { keyFor } from "./storage.js";

// It is in localStorage, since a phone closes a tab without asking.
const UNSENT = keyFor("unsent.");
const REFUSALS = [400, 404, 409];
const KEPT = "What you entered is kept, and will be sent. Keep this tab open.";

const outcome = document.getElementById("outcome");

// The server stores one answer for each key. crypto.randomUUID would need HTTPS.
export function newKey() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

function askBeforeLeaving(event) {
  if (!isSigningIn) event.preventDefault();
}

function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

function reasonFor(status, reply) {
  if (status === 404) return "That wasn't saved: what it is about is gone, or is no longer yours to answer.";
  return reply.detail ?? Object.values(reply).flat().join(" ");
}

async function sendUntilSettled(request) {
  for (;;) {
    const { ok, status, text } = await call(request, KEPT);
    const reply = parsed(text);
    if (reply && ok) {
      warn("");
      return { reply, status };
    }
    if (reply && REFUSALS.includes(status)) {
      warn(reasonFor(status, reply));
      return { reply: null, status };
    }
    const cause = reply?.detail ?? `The server failed (status ${status}).`;
    const retries = await askToRetry(`${cause} What you entered may not be saved. It is kept here.`, { mayDiscard: true });
    if (!retries) return { reply: null, status };
  }
}

// The `reply` in the result is null if the request was refused or discarded.
export async function deliver(request) {
  const id = request.id ?? `${Date.now()}.${newKey()}`;
  localStorage.setItem(UNSENT + id, JSON.stringify({ ...request, id }));
  outcome.classList.add("sending");
  window.addEventListener("beforeunload", askBeforeLeaving);
  const result = await sendUntilSettled(request);
  window.removeEventListener("beforeunload", askBeforeLeaving);
  outcome.classList.remove("sending");
  localStorage.removeItem(UNSENT + id);
  return result;
}

// What a reload, a sign-in or a closed tab has left waiting, oldest first.
export function unsent() {
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(UNSENT));
  return keys.sort().map((key) => JSON.parse(localStorage.getItem(key)));
}
