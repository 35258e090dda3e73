// The lines at the foot of the screen that say what went wrong, and which press didn't count.

const problem = document.getElementById("problem");
const retryButton = document.getElementById("retry");
const discardButton = document.getElementById("discard");

export function warn(message) {
  if (problem.textContent !== message) problem.textContent = message;
}

// Leaves any other warning, such as one about a waiting answer.
export function withdraw(message) {
  if (problem.textContent === message) warn("");
}

export function noteIgnored(message) {
  document.getElementById("ignored").textContent = message;
}

// Resolves to true for "Try again", and to false for "Discard it".
export async function askToRetry(message, { mayDiscard = false } = {}) {
  warn(message);
  retryButton.hidden = false;
  discardButton.hidden = !mayDiscard;
  const retries = await new Promise((resolve) => {
    retryButton.onclick = () => resolve(true);
    discardButton.onclick = () => resolve(false);
  });
  retryButton.hidden = true;
  discardButton.hidden = true;
  warn("");
  return retries;
}
