// The Copy button beside an address.

document.addEventListener("click", async ({ target: button }) => {
  if (!button.matches("[data-copy]")) return;
  const field = button.previousElementSibling;
  field.select();
  // Over plain HTTP, as on a laptop in a tent, there is no navigator.clipboard.
  if (navigator.clipboard) await navigator.clipboard.writeText(field.value);
  else document.execCommand("copy");
  button.textContent = button.dataset.copy;
});
