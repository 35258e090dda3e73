// The line that says what was just saved, and what that did to the labels.

import { pause } from "./delivery.js";

const POLLS = 40;
let latest = null;

export function say(text, effect = "") {
  latest = null;
  document.getElementById("saved").textContent = text;
  document.getElementById("effect").textContent = effect;
}

export async function announce(answer) {
  const share = typeof answer.share === "number" ? `${+(100 * answer.share).toFixed(1)}%` : answer.share.replace("_", " ");
  say(`Saved: ${answer.text} → ${answer.row === null ? `${share} ` : ""}${answer.label}.`);
  latest = answer;
  for (let poll = 1; poll <= POLLS; poll++) {
    await pause(150 * poll);
    if (latest !== answer) return;
    const response = await fetch(`/api/answers/${answer.id}/effect/`).catch(() => null);
    if (response?.status !== 200) continue;
    const { text } = await response.json();
    if (latest === answer) document.getElementById("effect").textContent = text;
    return;
  }
}
