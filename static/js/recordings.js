// The list refreshes itself, but not over an answer that someone is giving.

let answering = false;
for (const name of ["input", "click"]) {
  document.addEventListener(name, ({ target }) => {
    const details = target.closest("#table details");
    if (details) answering = !(details.open && target.matches("summary"));
  });
}

document.addEventListener("htmx:beforeSwap", (event) => {
  if (answering) event.preventDefault();
});
