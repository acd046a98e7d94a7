// The phone's link to the server: its clock, and sending entries until each has a receipt.
import { changeEntry, detailsOf, entryOf, save, unsent } from "./store.js";

const TIMEOUT_MS = 15000;
const CLOCK_JUMP_MS = 2000;

export class Refused extends Error {}
export class ServerFault extends Error {}

export async function ask(address, options = {}) {
  const controller = new AbortController();
  setTimeout(() => controller.abort(), TIMEOUT_MS);
  const response = await fetch(address, { ...options, signal: controller.signal });
  if (response.redirected || [403, 404].includes(response.status)) throw new Refused();
  if (!response.ok) throw new ServerFault();
  return response.json();
}

// Changes when the phone's clock is set, and on some phones when they sleep.
const clockBase = () => Date.now() - performance.now();
let measured = null;

export async function measureClock(address) {
  const askedAt = performance.now();
  const { now_ms } = await ask(address);
  const oneWayMs = (performance.now() - askedAt) / 2;
  measured = { offsetMs: Math.round(now_ms + oneWayMs - Date.now()), base: clockBase() };
  save("offsetMs", measured.offsetMs);
}

// What to add to the phone's clock, or null if it may have changed since that was measured.
export function clockOffsetMs() {
  return measured && Math.abs(clockBase() - measured.base) < CLOCK_JUMP_MS ? measured.offsetMs : null;
}

async function post(address, batch, query = "") {
  // An entry typed while the offset was unknown takes the first that is measured after it.
  const offsetOf = (entry) => entry.offsetMs ?? measured.offsetMs;
  const body = batch.map((entry) => ({
    key: entry.key,
    bib: entry.bib,
    side: entry.side,
    ...detailsOf(entry),
    at_ms: entry.typedAtMs + offsetOf(entry),
    taken_back: entry.takenBack,
  }));
  for (const entry of batch) changeEntry(entry.key, { offsetMs: offsetOf(entry) });
  // The cookie, since the page may be a stored copy from before the last sign-in.
  const headers = { "X-CSRFToken": document.cookie.match(/csrftoken=(\w+)/)?.[1] ?? "" };
  const { receipts } = await ask(address + query, { method: "POST", headers, body: JSON.stringify(body) });
  receipts.forEach(({ key, point, problem }, index) => {
    // One that was taken back while on its way must go again.
    const sent = entryOf(key)?.takenBack === batch[index].takenBack;
    if (entryOf(key)) changeEntry(key, { point, problem, sent, sentAtMs: Date.now() });
  });
}

// `isOwn` picks this place's entries, whichever link they were typed under. Those left over at
// other places go to the address at which they were typed.
export async function sendAll(address, isOwn, batchSize) {
  const own = () => unsent().filter(isOwn);
  if (clockOffsetMs() === null) await measureClock(address);
  // Contact comes with the last batch, or the board would miss runners who are still in the queue.
  while (own().length > batchSize) await post(address, own().slice(0, batchSize));
  await post(address, own(), "?here");
  const others = unsent().filter((entry) => entry.station && !isOwn(entry));
  for (const station of new Set(others.map((entry) => entry.station))) {
    const batch = others.filter((entry) => entry.station === station).slice(0, batchSize);
    await post(station, batch).catch(() => {});
  }
}
