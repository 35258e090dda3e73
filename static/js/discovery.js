// data-ask: send a question to the experts without leaving one's place in a long list.
document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!("ask" in form.dataset)) return;
  event.preventDefault();
  const [button, status] = [form.querySelector("button"), form.querySelector("[role=status]")];
  button.disabled = true;
  const page = await fetch(form.action, { method: "POST", body: new FormData(form) }).then((reply) => reply.text(), () => "");
  const notice = new DOMParser().parseFromString(page, "text/html").querySelector("main > .notice[role]");
  const sent = Boolean(notice?.classList.contains("success"));
  status.textContent = notice?.textContent ?? "That wasn’t sent. Reload the page and try again.";
  button.disabled = false;
  if (sent) button.remove();
});
