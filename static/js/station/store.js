// What the phone keeps across a reload. Each entry has its own item, so two tabs lose nothing.

const PREFIX = "splitsight:";
const ENTRY = "entry:";
const SENT_KEPT = 100;

// What a full or blocked storage would not take lasts as long as the page.
const unsaved = new Map();

export const isAllSaved = () => unsaved.size === 0;

// What `isSpare` can be fetched again, so losing it is no cause for a warning.
export function save(name, value, { isSpare = false } = {}) {
  try {
    localStorage.setItem(PREFIX + name, JSON.stringify(value));
    unsaved.delete(name);
  } catch {
    if (!isSpare) unsaved.set(name, value);
  }
}

export function load(name) {
  try {
    return unsaved.get(name) ?? JSON.parse(localStorage.getItem(PREFIX + name));
  } catch {
    return null;
  }
}

function storedNames() {
  try {
    const own = Object.keys(localStorage).filter((name) => name.startsWith(PREFIX));
    return own.map((name) => name.slice(PREFIX.length));
  } catch {
    return [];
  }
}

// Of every station on this phone, in the order typed.
export function entries() {
  const names = [...new Set([...storedNames(), ...unsaved.keys()])];
  const found = names.filter((name) => name.startsWith(ENTRY)).map(load);
  return found.filter(Boolean).sort((a, b) => a.number - b.number);
}

export const unsent = () => entries().filter((entry) => !entry.sent);

export function removeEntry(key) {
  if (!unsaved.delete(ENTRY + key)) localStorage.removeItem(PREFIX + ENTRY + key);
}

export function addEntry(fields) {
  // crypto.randomUUID needs HTTPS, and getRandomValues does not.
  const key = fields.key ?? [...crypto.getRandomValues(new Uint32Array(4))].map((n) => n.toString(36)).join("-");
  save(ENTRY + key, { ...fields, key, number: (entries().at(-1)?.number ?? 0) + 1 });
}

export function forgetOldest(isSpare) {
  for (const old of entries().filter(isSpare).slice(0, -SENT_KEPT)) removeEntry(old.key);
}

// What only some entries have. An entry's `side` is "in", "out", "drop", "answer", "close" or "reopen".
const DETAILS = ["race", "reason", "note", "answer", "points"];

export const detailsOf = (entry) => Object.fromEntries(DETAILS.filter((name) => entry[name]).map((name) => [name, entry[name]]));

export const entryOf = (key) => load(ENTRY + key);

export const changeEntry = (key, changes) => save(ENTRY + key, { ...entryOf(key), ...changes });
