// What the browser keeps belongs to one person and one dataset.

const scope = document.getElementById("outcome").dataset.scope;

export const keyFor = (name) => `agq.${scope}.${name}`;

// These two last as long as the tab, through reloads.
export function recall(name) {
  return JSON.parse(sessionStorage.getItem(keyFor(name)));
}

export function remember(name, value) {
  sessionStorage.setItem(keyFor(name), JSON.stringify(value));
}
