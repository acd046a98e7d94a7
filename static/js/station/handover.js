// Unsent entries that this page cannot send: showing them, and handing them to a page that can.
// A browser keeps storage apart for each address, so they travel as text, one entry a line.
import { text } from "../text.js";
import { clockTime, entryMs } from "./clock.js";
import { addEntry, changeEntry, detailsOf, entryOf, removeEntry } from "./store.js";

const LINE =
  /^(?:(.{1,200}?) )?(in|out|drop|answer|close|reopen)( taken-back)? (2\d{3}-\S+Z) (\d*):([\w-]{1,40})(\?\S+)?(?: (.*))?$/;
const FRAGMENT = "#unsent=";

const part = (id) => document.getElementById(id);

function asLine(entry) {
  const what = `${entry.bib} ${entry.side}${entry.takenBack ? " taken-back" : ""}`;
  const when = new Date(entryMs(entry)).toISOString();
  const details = `${new URLSearchParams(detailsOf(entry))}`;
  return `${what} ${when} ${entry.place ?? ""}:${entry.key}${details && "?"}${details} ${entry.placeName ?? ""}`.trim();
}

// Each keeps its key, so one that arrives by both ways is stored once. False if it is unreadable.
function takeIn(line) {
  const [, bib = "", side, isTakenBack, when, place, key, query, placeName] = line.match(LINE) ?? [];
  const [typedAtMs, takenBack] = [Date.parse(when), Boolean(isTakenBack)];
  if (Number.isNaN(typedAtMs)) return false;
  const details = detailsOf(Object.fromEntries(new URLSearchParams(query)));
  if (details.race) details.race = Number(details.race);
  if (!entryOf(key)) addEntry({ ...details, key, bib, side, typedAtMs, offsetMs: 0, takenBack, place, placeName });
  else if (takenBack) changeEntry(key, { takenBack, sent: false });
  return true;
}

function item(entry) {
  const words = [entry.bib, text(entry.takenBack ? "taken_back" : `side:${entry.side}`), clockTime(entry)];
  const textContent = [...words, entry.placeName ?? text("unknown_place")].filter(Boolean).join(" · ");
  return Object.assign(document.createElement("li"), { textContent });
}

let stranded = [];
let here = null;

// A course that was typed again, or moved to another laptop, has the same names under other ids.
const mayBeFromHere = ({ place, placeName }) => !place || (placeName === here.placeName && place !== here.place);

// `maySoonGo` says that they only wait for a signal, so that nobody is invited to delete them.
export function showStranded(entries, maySoonGo = false) {
  stranded = entries;
  part("stranded").hidden = !entries.length;
  part("discard").hidden = maySoonGo;
  part("stranded-list").replaceChildren(...entries.map(item));
  const lines = entries.map(asLine).join("\n");
  // Setting it again would undo a selection that is about to be copied.
  if (part("stranded-text").value !== lines) part("stranded-text").value = lines;
  if (part("adopt")) part("adopt").hidden = !entries.some(mayBeFromHere);
}

// `pagePlace` is null on a dead link. `changed` is called when entries come or go.
export function offerHandover(pagePlace, changed) {
  here = pagePlace;
  part("move").addEventListener("submit", (event) => {
    event.preventDefault();
    const address = new URL(part("new-link").value.trim());
    address.hash = FRAGMENT + encodeURIComponent(part("stranded-text").value);
    location.assign(address);
  });
  part("stranded-text").addEventListener("focus", ({ target }) => target.select());
  part("discard").addEventListener("click", () => {
    if (!confirm(text("discard", { count: stranded.length }))) return;
    for (const { key } of stranded) removeEntry(key);
    changed();
  });
  if (!here) return;

  part("adopt").addEventListener("click", () => {
    for (const entry of stranded.filter(mayBeFromHere)) changeEntry(entry.key, { ...here, race: null, points: null });
    changed();
  });
  part("take-in").addEventListener("submit", (event) => {
    event.preventDefault();
    const lines = part("pasted").value.split("\n").map((line) => line.trim());
    const unread = lines.filter((line) => line && !takeIn(line));
    part("pasted").value = unread.join("\n");
    part("unread").hidden = !unread.length;
    part("receiving").open = unread.length > 0;
    changed();
  });
  // Anyone can write such an address, so it only fills in the box.
  if (location.hash.startsWith(FRAGMENT)) {
    part("pasted").value = new URLSearchParams(location.hash.slice(1)).get("unsent");
    part("receiving").open = true;
    history.replaceState(null, "", location.pathname);
    part("take-in").querySelector("button").focus();
  }
}
