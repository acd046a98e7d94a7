// A table that is too wide for the screen folds: each row wraps, and each cell names its column.
// A grid of numbers or of a file's own cells reads better scrolled, and says so with data-scrolls.

function label(table) {
  const headings = [...(table.tHead?.rows[0]?.cells ?? [])].flatMap((cell) =>
    Array(cell.colSpan).fill(cell.querySelector(".unseen") ? "" : cell.textContent.trim()),
  );
  for (const row of table.querySelectorAll(":scope > tbody > tr")) {
    let column = 0;
    for (const cell of row.cells) {
      if (cell.colSpan === 1 && headings[column]) cell.dataset.label = headings[column];
      column += cell.colSpan;
    }
  }
}

function fit() {
  for (const table of document.querySelectorAll("table:not([data-scrolls])")) {
    table.classList.remove("folded");
    if (table.offsetWidth > table.parentElement.clientWidth + 1) {
      label(table);
      table.classList.add("folded");
    }
  }
}

// A table is measured unfolded. The page is shorter then, and would lose the reader's place.
function holdHeight() {
  document.body.style.minHeight = `${document.body.offsetHeight}px`;
}

function refit() {
  holdHeight();
  fit();
  document.body.style.minHeight = "";
}

let fittedWidth = innerWidth;
fit();
addEventListener("resize", () => {
  // A phone's height changes with every scroll.
  if (innerWidth !== fittedWidth) refit();
  fittedWidth = innerWidth;
});
document.addEventListener("toggle", refit, true);
document.addEventListener("htmx:beforeSwap", holdHeight);
document.addEventListener("htmx:afterSwap", fit);
// Settling gives an element with an id the classes that the server sent.
document.addEventListener("htmx:afterSettle", refit);
