// A key presses the control that names it in data-key. People who dictate can switch that off.

import { noteIgnored } from "./notices.js";

const OFF = "agq.keys-off";
const toggle = document.getElementById("keys");

if (toggle) {
  toggle.checked = !localStorage.getItem(OFF);
  toggle.addEventListener("change", () => localStorage.setItem(OFF, toggle.checked ? "" : "off"));
}

document.addEventListener("keydown", (event) => {
  const typing = event.target.matches("textarea, select, input:not([type=radio], [type=checkbox])");
  if (typing || event.repeat || event.ctrlKey || event.metaKey || event.altKey || localStorage.getItem(OFF)) return;
  const control = document.querySelector(`[data-key="${CSS.escape(event.key.toLowerCase())}"]`);
  if (control) {
    event.preventDefault();
    control.click();
  } else if (/^[1-9]$/.test(event.key) && document.querySelector("[data-label-id]")) {
    noteIgnored("A number answers nothing here: this is one record. Press its label's letter.");
  }
});
