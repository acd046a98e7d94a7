// The volunteer's keypad and list of entries.
import { text } from "../text.js";
import { clockTime, offerHandover, showStranded } from "./handover.js";
import { Refused, ServerFault, ask, clockOffsetMs, measureClock, sendAll } from "./link.js";
import { addEntry, changeEntry, entries, isAllSaved, load, save, unsent } from "./store.js";

const CONTACT_EVERY_MS = 15000;
const ROSTER_EVERY_MS = 120000;
const SHOWN_ENTRIES = 30;
const REPEAT_MS = 120000;

const { entries: station, roster: rosterAddress, batchSize, place, placeName } = document.body.dataset;
const part = (id) => document.getElementById(id);
const [form, bibField, feedback] = ["typing", "bib", "feedback"].map(part);

let names = new Map(load(rosterAddress));
let rosterReadAt = -Infinity;
// Or "working", "no_signal", "server_fault" or "refused".
let link = "connecting";
let isSending = false;
let mustSendAgain = false;

// Entries from before they carried a place are known by the address at which they were typed.
const isOwn = (entry) => (entry.place ? entry.place === place : entry.station === station);
const ownEntries = () => entries().filter(isOwn);

// Keyboards differ on case, so m4 finds M4, unless both are bibs.
function typedBib() {
  const bib = bibField.value.trim();
  if (names.has(bib)) return bib;
  return [...names.keys()].find((known) => known.toLowerCase() === bib.toLowerCase()) ?? bib;
}

const nameOf = (bib) => (names.has(bib) ? names.get(bib) || text("no_name") : text("unknown"));

function say(words, tone = "") {
  feedback.textContent = words;
  feedback.className = tone;
}

function preview() {
  const bib = typedBib();
  if (!bib) return say("");
  const isRepeat = (entry) =>
    entry.bib === bib && entry.side === form.side.value && !entry.takenBack && Date.now() - entry.typedAtMs < REPEAT_MS;
  if (ownEntries().some(isRepeat)) say(text("repeat", { name: nameOf(bib) }), "warn");
  else say(nameOf(bib), names.has(bib) ? "" : "warn");
}

function entryItem(entry) {
  const item = part("entry").content.firstElementChild.cloneNode(true);
  const state = entry.problem ? text("problem", entry) : text(entry.sent ? "sent" : "unsent");
  const what = entry.takenBack ? [text("taken_back")] : [text(`side:${entry.side}`), entry.point];
  item.querySelector(".bib").textContent = entry.bib;
  item.querySelector("strong").textContent = nameOf(entry.bib);
  item.querySelector("small").textContent = [clockTime(entry), ...what, state].filter(Boolean).join(" · ");
  item.querySelector("button").value = entry.key;
  item.querySelector("button").hidden = entry.takenBack;
  item.classList.toggle("taken-back", entry.takenBack);
  item.classList.toggle("refused", Boolean(entry.problem));
  return item;
}

function draw() {
  const [own, waiting] = [ownEntries(), unsent().length];
  const refused = own.filter((entry) => entry.problem);
  const isCutOff = link === "no_signal" || link === "server_fault";
  const notes = [
    isCutOff && text(link),
    waiting && text("waiting", { count: waiting }),
    refused.length && text("refused", { count: refused.length }),
  ];
  const trouble = notes.filter(Boolean).join(" · ");
  part("link").textContent = trouble || text(link === "working" ? "all_sent" : "connecting");
  part("link").classList.toggle("warn", Boolean(trouble));
  part("link").classList.toggle("good", !trouble && link === "working");
  part("no-storage").hidden = isAllSaved();
  part("signed-out").hidden = link !== "refused";
  part("not-saved").hidden = !refused.length;
  if (refused.length) part("not-saved").textContent = text("not_saved", refused.at(-1));
  const isStuck = (entry) => isCutOff || link === "refused" || (link === "working" && !isOwn(entry));
  showStranded(unsent().filter(isStuck), isCutOff);
  const shown = own.filter((entry, index) => entry.problem || index >= own.length - SHOWN_ENTRIES);
  part("recent").replaceChildren(...shown.reverse().map(entryItem));
}

async function readRoster() {
  const roster = await ask(rosterAddress);
  names = new Map(roster.names);
  save(rosterAddress, roster.names);
  part("no-start").hidden = roster.has_start;
  rosterReadAt = performance.now();
  if (bibField.value) preview();
}

async function send() {
  draw();
  mustSendAgain = isSending;
  if (isSending) return;
  isSending = true;
  const refusedCount = () => ownEntries().filter((entry) => entry.problem).length;
  const refusedBefore = refusedCount();
  try {
    await sendAll(station, isOwn, Number(batchSize));
    if (performance.now() - rosterReadAt > ROSTER_EVERY_MS) {
      await Promise.all([measureClock(station), readRoster()]);
    }
    link = "working";
  } catch (error) {
    link = error instanceof Refused ? "refused" : error instanceof ServerFault ? "server_fault" : "no_signal";
  }
  if (refusedCount() > refusedBefore) {
    if (!bibField.value) say("");
    navigator.vibrate?.([200, 100, 200]);
  }
  isSending = false;
  if (mustSendAgain) send();
  else draw();
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const [bib, side] = [typedBib(), form.side.value];
  if (!bib) return;
  const [typedAtMs, offsetMs] = [Date.now(), clockOffsetMs()];
  addEntry({ station, place, placeName, bib, side, typedAtMs, offsetMs, takenBack: false });
  bibField.value = "";
  say(`✓ ${bib} ${text(`side:${side}`)}: ${nameOf(bib)}`, names.has(bib) ? "good" : "warn");
  navigator.vibrate?.(names.has(bib) ? 30 : [80, 60, 80]);
  send();
});

part("keys").addEventListener("click", ({ target: key }) => {
  if (key.id === "erase") bibField.value = bibField.value.slice(0, -1);
  else if (key.value) bibField.value = (bibField.value + key.value).slice(0, bibField.maxLength);
  else return;
  preview();
});
// The field keeps the focus, so that Enter on a real keyboard records and never repeats a digit.
part("keys").addEventListener("mousedown", (event) => event.preventDefault());
bibField.addEventListener("input", preview);

part("letters").addEventListener("click", () => {
  bibField.inputMode = bibField.inputMode === "none" ? "text" : "none";
  bibField.blur();
  bibField.focus();
});

part("recent").addEventListener("click", ({ target }) => {
  if (!target.matches("button")) return;
  changeEntry(target.value, { takenBack: true, sent: false, problem: "" });
  say(text("bib_taken_back", { bib: target.parentElement.querySelector(".bib").textContent }));
  send();
});

function showSide() {
  part("record").textContent = text(`record:${form.side.value}`);
  save(`side:${station}`, form.side.value);
}
form.side.value = load(`side:${station}`) ?? "in";
form.addEventListener("change", showSide);
showSide();

// A reload without signal loses no entry, but leaves the volunteer on the browser's error page.
addEventListener("beforeunload", (event) => {
  const isHandingOver = part("move").contains(document.activeElement);
  if (isHandingOver) return;
  if (link === "no_signal" || (!isAllSaved() && unsent().length)) event.preventDefault();
});
addEventListener("online", send);
addEventListener("offline", send);
document.addEventListener("visibilitychange", () => document.hidden || send());
offerHandover({ station, place, placeName }, send);
setInterval(send, CONTACT_EVERY_MS);
send();
