// Small behaviours that any page gets by an attribute.

const REFRESH_MILLISECONDS = 700;

// data-refresh: while an element has this and an id, it is replaced by its newer self, taken from the address in the
// attribute or else from this page. Once it is no longer there, the whole page is loaded anew.
async function refresh(element) {
  const response = await fetch(element.dataset.refresh || location.href);
  if (response.status >= 500) return;
  const newer = new DOMParser().parseFromString(await response.text(), "text/html").getElementById(element.id);
  if (!newer) location.replace(location.pathname + location.search);
  else if (!newer.isEqualNode(element)) element.replaceWith(newer);
}

async function keepRefreshing() {
  const elements = document.hidden ? [] : [...document.querySelectorAll("[data-refresh]")];
  await Promise.allSettled(elements.map(refresh));
  setTimeout(keepRefreshing, REFRESH_MILLISECONDS);
}
setTimeout(keepRefreshing, 200);

document.addEventListener("click", async (event) => {
  const button = event.target.closest("button");
  if (!button) return;
  const { confirm: question, copy, repeat, print } = button.dataset;
  if (question && !confirm(question)) event.preventDefault();
  if (print !== undefined) window.print();
  if (repeat) {
    const last = document.getElementById(repeat).lastElementChild;
    const blank = last.cloneNode(true);
    for (const input of blank.querySelectorAll("input")) input.value = input.placeholder = "";
    last.after(blank);
    blank.querySelector("input").focus();
  }
  if (copy) {
    const input = document.getElementById(copy);
    input.select();
    await navigator.clipboard.writeText(input.value);
    button.textContent = "Copied";
  }
});

// data-once: a second click on a slow form, such as an upload, must not send it twice.
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!("once" in form.dataset)) return;
  if (form.ariaBusy) event.preventDefault();
  form.ariaBusy = "true";
  event.submitter?.classList.add("working");
});
window.addEventListener("pageshow", () => {
  for (const form of document.querySelectorAll("[data-once]")) form.ariaBusy = null;
});
