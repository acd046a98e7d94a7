// Every htmx GET is a refresh. It leaves alone what the reader is doing, and says when it fails.

const ANSWER_WITHIN_MS = 20_000;
// A field that someone has walked away from must not stop the page for good.
const LONGEST_HOLD_MS = 30_000;
const ASK_AGAIN_MS = 2_000;
const GONE = [401, 403, 404, 410];
// Replacing one of these closes its menu, or a phone's keyboard.
const ENTRY = "select, textarea, input:not([type=checkbox], [type=radio])";
const CONTROLS = "input, select, textarea, button, a[href], details, summary, [tabindex]";

const isRefresh = ({ requestConfig }) => requestConfig.verb === "get";

function show(id, isShown) {
  const notice = document.getElementById(id);
  if (notice) notice.hidden = !isShown;
}

let lastUsedMs = -Infinity;
let isPressing = false;
const touched = new WeakSet();
const retries = new WeakMap();
let carried = [];

for (const name of ["pointerdown", "pointerup", "pointercancel", "keydown", "input", "focusin"]) {
  document.addEventListener(name, ({ target, isTrusted }) => {
    if (name.startsWith("pointer")) isPressing = name === "pointerdown";
    if (isTrusted && !carried.length) lastUsedMs = performance.now();
    if (name === "input") touched.add(target);
  });
}
document.addEventListener("click", ({ target }) => {
  const details = target.closest("summary")?.parentElement;
  if (details) touched.add(details);
});

function isInUse(region) {
  if (performance.now() - lastUsedMs > LONGEST_HOLD_MS) return false;
  const { activeElement } = document;
  if (region.contains(activeElement) && activeElement.matches(ENTRY)) return true;
  return isPressing && region.matches(":hover");
}

// Names each control by what it does and not by where it is, since rows come and go.
function controlsByName() {
  const seen = new Map();
  const named = new Map();
  for (const control of document.querySelectorAll(CONTROLS)) {
    const menu = control.matches("details, summary") ? control.closest("details") : null;
    const form = control.closest("form") ?? menu?.querySelector("form");
    const kind = [
      control.closest("[id]")?.id,
      form?.getAttribute("action"),
      control.tagName,
      ...["name", "href", "hx-post"].map((name) => control.getAttribute(name)),
      control.matches("button, [type=checkbox], [type=radio]") && control.value,
    ].join("\n");
    seen.set(kind, (seen.get(kind) ?? 0) + 1);
    named.set(`${kind}\n${seen.get(kind)}`, control);
  }
  return named;
}

// A form that is half filled in keeps its hidden fields too, which say what it was based on.
function holdsWork(control) {
  if (control.type === "hidden") return [...(control.form?.elements ?? [])].some((each) => touched.has(each));
  return touched.has(control) || control.scrollLeft > 0 || control === document.activeElement;
}

function carryOver({ old, wasFocused, scrollLeft }, fresh) {
  if (touched.has(old) || old.type === "hidden") {
    if (old.matches("details")) fresh.open = old.open;
    else if (old.type === "file") fresh.files = old.files;
    else Object.assign(fresh, { value: old.value, checked: old.checked });
    if (touched.has(old)) touched.add(fresh);
  }
  fresh.scrollLeft = scrollLeft;
  if (wasFocused) fresh.focus({ preventScroll: true });
  if (wasFocused && old.selectionStart != null) fresh.setSelectionRange(old.selectionStart, old.selectionEnd);
}

document.addEventListener("htmx:configRequest", ({ detail }) => {
  if (detail.verb !== "get") return;
  clearTimeout(retries.get(detail.elt));
  detail.timeout ||= ANSWER_WITHIN_MS;
});

document.addEventListener("htmx:beforeSwap", (event) => {
  const { xhr, target, requestConfig } = event.detail;
  const isSignedOut = new URL(xhr.responseURL).pathname === "/sign-in/";
  // What the reader may no longer see must not stay on the screen.
  if (isSignedOut || (isRefresh(event.detail) && GONE.includes(xhr.status))) {
    event.preventDefault();
    location.reload();
  } else if (isRefresh(event.detail) && isInUse(target)) {
    event.preventDefault();
    const { elt: source, path } = requestConfig;
    const askAgain = () => source.isConnected && htmx.ajax("GET", path, { source });
    retries.set(source, setTimeout(askAgain, ASK_AGAIN_MS));
  } else if (isRefresh(event.detail) && event.detail.shouldSwap) {
    carried = [...controlsByName()]
      .filter(([, old]) => holdsWork(old))
      .map(([name, old]) => ({ name, old, wasFocused: old === document.activeElement, scrollLeft: old.scrollLeft }));
  }
});

document.addEventListener("htmx:afterRequest", ({ detail }) => {
  const replaced = carried.filter(({ old }) => !old.isConnected);
  const controls = replaced.length ? controlsByName() : null;
  for (const each of replaced) if (controls.has(each.name)) carryOver(each, controls.get(each.name));
  carried = [];
  // No status: no answer, which is told below, or a request that a newer one replaced.
  const { status } = detail.xhr;
  if (status) show(isRefresh(detail) ? "offline" : "unsaved", status >= 400);
});

for (const name of ["htmx:sendError", "htmx:timeout"]) {
  document.addEventListener(name, ({ detail }) => show(isRefresh(detail) ? "offline" : "unsaved", true));
}
