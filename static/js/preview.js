// data-preview: what was worked out from a form's fields goes once one of them changes.
document.addEventListener("input", (event) => {
  for (const preview of event.target.form?.querySelectorAll("[data-preview]") ?? []) preview.remove();
});
