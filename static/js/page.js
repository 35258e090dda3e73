// Small behaviours that any page gets by an attribute.

const REFRESH_MILLISECONDS = 700;

// The forms that are on their way, each with the button that sent it.
const sending = new Map();

// data-refresh: while an element has this and an id, it is replaced by its newer self, taken from the address in the
// attribute or else from this page. Once it is no longer there, the whole page is loaded anew.
async function refresh(element) {
  const response = await fetch(element.dataset.refresh || location.href);
  if (response.status >= 500) return;
  const newer = new DOMParser().parseFromString(await response.text(), "text/html").getElementById(element.id);
  if (sending.size) return; // loading the page anew would cut the form off
  if (!newer) location.replace(location.pathname + location.search);
  else if (!newer.isEqualNode(element)) element.replaceWith(newer);
}

async function keepRefreshing() {
  const elements = document.hidden || sending.size ? [] : [...document.querySelectorAll("[data-refresh]")];
  await Promise.allSettled(elements.map(refresh));
  setTimeout(keepRefreshing, REFRESH_MILLISECONDS);
}
setTimeout(keepRefreshing, 200);

document.addEventListener("click", async (event) => {
  const button = event.target.closest("button");
  if (!button) return;
  // The second click of a double click may land on the next page, or ask for confirmation again.
  if (button.type === "submit" && isPosted(button.form) && (event.detail > 1 || sending.has(button.form))) {
    event.preventDefault();
    return;
  }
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

// A field named "method" hides the form's property of that name.
function isPosted(form) {
  return form?.getAttribute("method")?.toLowerCase() === "post";
}

// Every posted form is sent once. On the window, this runs after the scripts that send a form themselves.
window.addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || !isPosted(form)) return;
  if (sending.has(form)) {
    event.preventDefault();
    return;
  }
  sending.set(form, event.submitter);
  form.ariaBusy = "true";
  event.submitter?.classList.add("working");
});

function releaseForms() {
  for (const [form, button] of sending) {
    form.ariaBusy = null;
    button?.classList.remove("working");
  }
  sending.clear();
}

// The page is still here, or here again: after the back button, or because the person stopped the loading.
window.addEventListener("pageshow", (event) => event.persisted && releaseForms());
window.navigation?.addEventListener("navigateerror", releaseForms);
