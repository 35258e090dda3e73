// The line that says what was just saved or undone, and what that did to the labels.

import { pause } from "./connection.js";
import { lastStep } from "./undo.js";

const POLLS = 40;
let latest = null;

function show(text, tone) {
  document.getElementById("told").className = `notice ${tone}`;
  document.getElementById("saved").textContent = text;
  document.getElementById("effect").textContent = "";
  document.getElementById("undo").hidden = !lastStep();
}

async function showEffect(answer) {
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

// Without a reply, the line names the step that Undo would undo.
export function announce(reply) {
  latest = reply;
  if (!reply) {
    const step = lastStep();
    show(step ? `Earlier · ${step.detail}` : "", "");
  } else if (reply.counts === false) {
    show(reply.detail, "warning");
  } else {
    show(reply.detail, reply.counts ? "success" : "");
    if (reply.id) showEffect(reply);
  }
}
