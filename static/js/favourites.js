// A crew's favourite runners of one event. They are kept in the browser, and need no account.

const settings = document.querySelector("meta[name=favourites]");
const KEY = `favourites:${settings.content}`;
const list = document.getElementById("favourites");

// Null where the browser refuses storage, as it may in another site's frame.
function stored() {
  try {
    return localStorage.getItem(KEY)?.match(/\d+/g) ?? [];
  } catch {
    return null;
  }
}

function showStars() {
  const ids = stored();
  for (const star of document.querySelectorAll(".star")) {
    star.hidden = !ids;
    star.setAttribute("aria-pressed", Boolean(ids?.includes(star.value)));
  }
}

function changed() {
  showStars();
  list?.dispatchEvent(new Event("starred"));
}

document.addEventListener("click", ({ target }) => {
  const id = target.closest(".star")?.value;
  if (!id) return;
  const ids = stored();
  const kept = ids.includes(id) ? ids.filter((each) => each !== id) : [...ids, id];
  localStorage.setItem(KEY, kept.slice(-settings.dataset.most).join(","));
  changed();
});

list?.addEventListener("htmx:configRequest", (event) => {
  const ids = stored();
  if (ids?.length) event.detail.parameters.favourites = ids.join(",");
  else {
    event.preventDefault();
    list.replaceChildren();
  }
});

showStars();
document.addEventListener("htmx:afterSwap", showStars);
// Another tab has changed them, or the Back button has brought this page out of the cache.
addEventListener("storage", changed);
addEventListener("pageshow", ({ persisted }) => persisted && changed());
