// The import form. The file stays in its input and is sent again whenever the preview changes.

const form = document.getElementById("import");
const input = form.elements.file;
const pasted = document.getElementById("pasted");
const preview = document.getElementById("preview");
const drop = form.querySelector(".drop");
const TYPING_PAUSE_MS = 400;

function show(file) {
  const files = new DataTransfer();
  const isTooLarge = file?.size > Number(form.dataset.maxBytes);
  if (file && !isTooLarge) files.items.add(file);
  input.files = files.files;
  document.getElementById("too-large").hidden = !isTooLarge;
  preview.replaceChildren();
  // "… is imported" was about the file before.
  document.querySelector("main > .notice.good")?.remove();
  if (input.files.length) htmx.trigger(form, "preview");
}

// A copy, since a browser refuses to send a file that the timer has written to since it was chosen.
async function take(file) {
  pasted.value = "";
  const canCopy = file && file.size <= Number(form.dataset.maxBytes);
  show(canCopy ? new File([await file.arrayBuffer()], file.name) : file);
}

form.addEventListener("change", ({ target }) => {
  if (target === input) take(input.files[0]);
  // Typed answers wait for their button: a date counts as changed long before it is complete.
  else if (target.matches("select, [type=checkbox]")) htmx.trigger(form, "preview");
});

document.getElementById("paste").addEventListener("click", ({ target }) => {
  pasted.hidden = false;
  target.ariaExpanded = "true";
  pasted.focus();
});

let pause;
pasted.addEventListener("input", () => {
  clearTimeout(pause);
  const file = pasted.value.trim() ? new File([pasted.value], form.dataset.pastedName) : undefined;
  pause = setTimeout(show, TYPING_PAUSE_MS, file);
});

drop.addEventListener("dragover", (event) => {
  event.preventDefault();
  drop.classList.add("over");
});
drop.addEventListener("dragleave", () => drop.classList.remove("over"));
drop.addEventListener("drop", (event) => {
  drop.classList.remove("over");
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  take(event.dataTransfer.files[0]);
});

preview.addEventListener("click", ({ target }) => {
  if (target.matches("a[href^='#change-']")) preview.querySelector(target.hash).open = true;
});

let openSections = [];
let columnsScrolled = 0;
const columns = () => preview.querySelector("#change-columns .scroll");
preview.addEventListener("htmx:beforeSwap", () => {
  openSections = [...preview.querySelectorAll("details[open]")].map((each) => each.id);
  columnsScrolled = columns()?.scrollLeft ?? 0;
});
preview.addEventListener("htmx:afterSwap", () => {
  for (const each of preview.querySelectorAll("details")) each.open ||= openSections.includes(each.id);
  columns()?.scrollTo(columnsScrolled, 0);
});
