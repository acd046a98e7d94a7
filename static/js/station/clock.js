// Times as the race's clocks show them, whatever zone the phone is set to.
import { load } from "./store.js";

const DAY_MS = 24 * 3600e3;
// A volunteer's watch may be this far ahead, without the time being yesterday's.
const WATCH_AHEAD_MS = 120e3;

// A dead link's page knows no zone, and uses the phone's.
const timeZone = document.body.dataset.zone;
const seconds = new Intl.DateTimeFormat("en-GB", { timeZone, timeStyle: "medium" });
const weekday = new Intl.DateTimeFormat(document.documentElement.lang, { timeZone, weekday: "short" });

export const nowMs = () => Date.now() + (load("offsetMs") ?? 0);
export const entryMs = (entry) => entry.typedAtMs + (entry.offsetMs ?? load("offsetMs") ?? 0);
export const clockTime = (entry) => seconds.format(entryMs(entry));
export const hourClock = (ms) => seconds.format(ms).slice(0, 5);
export const dayClock = (ms) => `${weekday.format(ms)} ${hourClock(ms)}`;

function msOfDay(time) {
  const [hours, minutes, secs = 0] = time.split(":").map(Number);
  return ((hours * 60 + minutes) * 60 + secs) * 1000;
}

// The last instant at which the clocks showed a time such as "23:50".
export function lastInstantOf(time) {
  const now = Math.floor(nowMs() / 1000) * 1000;
  const since = (ms) => (msOfDay(seconds.format(ms)) - msOfDay(time) + DAY_MS) % DAY_MS;
  if (DAY_MS - since(now) <= WATCH_AHEAD_MS) return now;
  const guess = now - since(now);
  // If the clocks have changed since, the guess is off by as much.
  const error = since(guess) > DAY_MS / 2 ? since(guess) - DAY_MS : since(guess);
  return guess - error;
}
