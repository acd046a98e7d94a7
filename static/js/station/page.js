// The volunteer's keypad and list of entries.
import { text } from "../text.js";
import { Refused, ask, clockOffsetMs, measureClock, sendAll, unsent } from "./link.js";
import { addEntry, changeEntry, entries, isAllSaved, load, save } from "./store.js";

const CONTACT_EVERY_MS = 15000;
const ROSTER_EVERY_MS = 120000;
const SHOWN_ENTRIES = 30;
const REPEAT_MS = 120000;

const { entries: station, roster: rosterAddress, batchSize } = document.body.dataset;
const part = (id) => document.getElementById(id);
const [form, bibField, feedback] = ["typing", "bib", "feedback"].map(part);

let names = new Map(load(rosterAddress));
let rosterReadAt = -Infinity;
let hasSignal = null;
let isSending = false;
let mustSendAgain = false;

const ownEntries = () => entries().filter((entry) => entry.station === station);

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
  const time = new Date(entry.typedAtMs + (entry.offsetMs ?? 0)).toLocaleTimeString("en-GB");
  const state = entry.problem ? text("problem", entry) : text(entry.sent ? "sent" : "unsent");
  const what = entry.takenBack ? [text("taken_back")] : [text(`side:${entry.side}`), entry.point];
  item.querySelector(".bib").textContent = entry.bib;
  item.querySelector("strong").textContent = nameOf(entry.bib);
  item.querySelector("small").textContent = [time, ...what, state].filter(Boolean).join(" · ");
  item.querySelector("button").value = entry.key;
  item.querySelector("button").hidden = entry.takenBack;
  item.classList.toggle("taken-back", entry.takenBack);
  item.classList.toggle("refused", Boolean(entry.problem));
  return item;
}

function draw() {
  const [own, waiting] = [ownEntries(), unsent().length];
  const refused = own.filter((entry) => entry.problem);
  const notes = [
    hasSignal === false && text("no_signal"),
    waiting && text("waiting", { count: waiting }),
    refused.length && text("refused", { count: refused.length }),
  ];
  const trouble = notes.filter(Boolean).join(" · ");
  part("link").textContent = trouble || text(hasSignal ? "all_sent" : "connecting");
  part("link").classList.toggle("warn", Boolean(trouble));
  part("link").classList.toggle("good", Boolean(!trouble && hasSignal));
  part("no-storage").hidden = isAllSaved();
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
  try {
    await sendAll(station, Number(batchSize));
    if (performance.now() - rosterReadAt > ROSTER_EVERY_MS) {
      await Promise.all([measureClock(station), readRoster()]);
    }
    hasSignal = part("signed-out").hidden = true;
  } catch (error) {
    hasSignal = error instanceof Refused ? null : false;
    part("signed-out").hidden = !(error instanceof Refused);
  }
  isSending = false;
  if (mustSendAgain) send();
  else draw();
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const [bib, side] = [typedBib(), form.side.value];
  if (!bib) return;
  addEntry({ station, bib, side, typedAtMs: Date.now(), offsetMs: clockOffsetMs(), takenBack: false });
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
  if (hasSignal === false || (!isAllSaved() && unsent().length)) event.preventDefault();
});
addEventListener("online", send);
addEventListener("offline", send);
document.addEventListener("visibilitychange", () => document.hidden || send());
setInterval(send, CONTACT_EVERY_MS);
send();
