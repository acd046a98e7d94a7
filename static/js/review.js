// The review page's keys. A button or link says which key presses it.

const bib = document.getElementById("bib");

function moveChoice(step) {
  const choices = [...document.querySelectorAll("[name=visit]")];
  const index = choices.findIndex((choice) => choice.checked) + step;
  const next = choices[Math.max(0, Math.min(choices.length - 1, index))];
  if (next) next.checked = true;
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  if (key === "arrowup" || key === "arrowdown") {
    event.preventDefault();
    moveChoice(key === "arrowup" ? -1 : 1);
  } else if (event.target === bib) {
    // In the field every letter is part of a bib, X and U included.
    if (key === "escape") {
      bib.value = "";
      bib.blur();
    }
  } else if (key !== "enter" || !event.target.matches("a, button")) {
    const control = document.querySelector(`[data-key="${CSS.escape(key)}"]`);
    if (control) {
      event.preventDefault();
      // A key that is held down would settle passages that nobody has seen.
      if (!event.repeat) control.click();
    } else if (/^[\p{L}\d]$/u.test(key)) {
      // A bib that was refused is still in the field, and typing replaces it.
      bib?.focus();
      bib?.select();
    }
  }
});
