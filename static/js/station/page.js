// The volunteer's keypad and list of entries.
import { text } from "../text.js";
import { checks, missedCutoffMs, readList } from "./awaited.js";
import { clockTime, dayClock, entryMs, hourClock, lastInstantOf, nowMs } from "./clock.js";
import { offerHandover, showStranded } from "./handover.js";
import { Refused, ServerFault, clockOffsetMs, measureClock, sendAll } from "./link.js";
import { drawAwaited, drawChecks, offerClosing } from "./lists.js";
import { knownBib, nameOf, readRoster, wearersOf, whoIs } from "./roster.js";
import { addEntry, changeEntry, entries, isAllSaved, load, save, unsent } from "./store.js";

const CONTACT_EVERY_MS = 15000;
const ROSTER_EVERY_MS = 120000;
const LIST_EVERY_MS = 40000;
// An earlier time that is further back is more often a slip than yesterday's.
const LONG_AGO_MS = 12 * 3600e3;
const SHOWN_ENTRIES = 30;
const REPEAT_MS = 120000;

const { entries: station, batchSize, place, placeName } = document.body.dataset;
const part = (id) => document.getElementById(id);
const [form, bibField, feedback] = ["typing", "bib", "feedback"].map(part);

let [rosterReadAt, listReadAt] = [-Infinity, -Infinity];
// Or "working", "no_signal", "server_fault" or "refused".
let link = "connecting";
let isSending = false;
let mustSendAgain = false;

// Entries from before they carried a place are known by the address at which they were typed.
const isOwn = (entry) => (entry.place ? entry.place === place : entry.station === station);
const ownEntries = () => entries().filter(isOwn);

const typedBib = () => knownBib(bibField.value.trim());
const isToCheck = (bib) => checks(ownEntries()).some((check) => check.bib === bib);

// What the volunteer has to act on while the runner stands there, or else nothing.
function alertFor(entry) {
  const cutoffMs = missedCutoffMs(ownEntries(), entry);
  const missed = cutoffMs && text("missed_cutoff", { time: hourClock(cutoffMs) });
  return [missed, isToCheck(entry.bib) && text("check_on", { bibs: entry.bib })].filter(Boolean).join(" · ");
}

function say(words, tone = "") {
  feedback.textContent = words;
  feedback.className = tone;
}

function preview() {
  const bib = typedBib();
  if (!bib) return say("");
  const isRepeat = (entry) =>
    entry.bib === bib && entry.side === form.side.value && !entry.takenBack && Date.now() - entry.typedAtMs < REPEAT_MS;
  const name = nameOf({ bib });
  const alert = alertFor({ bib, side: form.side.value, ...typedTime() });
  if (alert) say(alert, "warn");
  else if (wearersOf(bib).length < 2 && ownEntries().some(isRepeat)) say(text("repeat", { name }), "warn");
  else say(name, wearersOf(bib).length === 1 ? "" : "warn");
}

function entryItem(entry) {
  const item = part("entry").content.firstElementChild.cloneNode(true);
  const state = entry.problem ? text("problem", entry) : text(entry.sent ? "sent" : "unsent");
  const detail = (entry.reason && text(`reason:${entry.reason}`)) || (entry.answer && text(`answer:${entry.answer}`));
  const what = entry.takenBack ? [text("taken_back")] : [text(`side:${entry.side}`), detail, entry.point];
  item.querySelector(".bib").textContent = entry.bib;
  item.querySelector("strong").textContent = entry.bib ? nameOf(entry) : placeName;
  item.querySelector("small").textContent = [clockTime(entry), ...what, state].filter(Boolean).join(" · ");
  item.querySelector("button").value = entry.key;
  item.querySelector("button").hidden = entry.takenBack || (!entry.bib && !entry.problem);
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
  // It needs signal, and the station's name needs its room.
  if (part("video")) part("video").hidden = link === "no_signal";
  part("no-storage").hidden = isAllSaved();
  part("signed-out").hidden = link !== "refused";
  part("not-saved").hidden = !refused.length;
  if (refused.length) part("not-saved").textContent = text("not_saved", refused.at(-1));
  const isStuck = (entry) => isCutOff || link === "refused" || (link === "working" && !isOwn(entry));
  showStranded(unsent().filter(isStuck), isCutOff);
  const shown = own.filter((entry, index) => entry.problem || index >= own.length - SHOWN_ENTRIES);
  part("recent").replaceChildren(...shown.reverse().map(entryItem));
  drawAwaited(own);
  // A new check moves the keypad down, which must not happen under a finger.
  if (!bibField.value) drawChecks(own);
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
      const [hasStart] = await Promise.all([readRoster(), measureClock(station)]);
      part("no-start").hidden = hasStart;
      rosterReadAt = performance.now();
      if (bibField.value) preview();
    }
    if (performance.now() - listReadAt > LIST_EVERY_MS) {
      await readList();
      listReadAt = performance.now();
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

const timedNow = () => ({ typedAtMs: Date.now(), offsetMs: clockOffsetMs() });
const typedTime = () => (form.earlier.value ? { typedAtMs: lastInstantOf(form.earlier.value), offsetMs: 0 } : timedNow());

function record(fields) {
  addEntry({ station, place, placeName, takenBack: false, ...timedNow(), ...fields });
  send();
}

function recordTyped(entry) {
  const { bib, side } = entry;
  const alert = alertFor(entry);
  const isPlain = Boolean(entry.race || wearersOf(bib).length === 1) && !alert;
  const time = form.earlier.value && ` ${dayClock(entryMs(entry))}`;
  const who = alert || nameOf(entry);
  say(`✓ ${bib} ${text(`side:${side}`)}${time}: ${who}`, isPlain ? "good" : "warn");
  navigator.vibrate?.(isPlain ? 30 : [80, 60, 80]);
  // Neither a drop nor an earlier time may carry over to the next runner.
  form.reset();
  restoreSide();
  record(entry);
}

function askWhich(entry) {
  const buttons = wearersOf(entry.bib).map(({ race }) => {
    const button = Object.assign(document.createElement("button"), { textContent: whoIs({ ...entry, race }) });
    button.addEventListener("click", () => recordTyped({ ...entry, race }));
    return button;
  });
  part("wearers").replaceChildren(...buttons);
  part("unsure").onclick = () => recordTyped(entry);
  part("which").showModal();
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const entry = { bib: typedBib(), side: form.side.value, ...typedTime() };
  if (!entry.bib) return;
  if (entry.side === "drop") Object.assign(entry, { reason: form.reason.value, note: form.note.value });
  const isLongAgo = form.earlier.value && nowMs() - entry.typedAtMs > LONG_AGO_MS;
  if (isLongAgo && !confirm(text("long_ago", { time: dayClock(entry.typedAtMs) }))) return;
  if (wearersOf(entry.bib).length > 1) askWhich(entry);
  else recordTyped(entry);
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
  const side = form.side.value;
  part("record").textContent = text(`record:${side}`);
  part("dropping").hidden = part("dropping").disabled = side !== "drop";
  if (side !== "drop") save(`side:${station}`, side);
}

function restoreSide() {
  form.side.value = load(`side:${station}`) ?? "in";
  showSide();
}
form.addEventListener("change", () => {
  showSide();
  if (bibField.value) preview();
});
restoreSide();

part("closed-text").addEventListener("click", () => (part("to-come").checked = true));
part("to-come").addEventListener("change", () => {
  listReadAt = -Infinity;
  send();
});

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
offerClosing(ownEntries, (fields) => {
  listReadAt = -Infinity;
  record(fields);
});
setInterval(send, CONTACT_EVERY_MS);
send();
