// Who is still to come: the server's last list, with what this phone has recorded since.
import { entryMs } from "./clock.js";
import { ask } from "./link.js";
import { wearersOf } from "./roster.js";
import { load, save } from "./store.js";

const address = document.body.dataset.expected;
// Two times closer than this are one visit, even on a loop.
const SAME_VISIT_MS = 120000;
// The server acknowledges an entry before it has stored it.
const STORING_MS = 10000;

// `askedAtMs` is by the phone's clock, as each entry's `sentAtMs` is.
let list = load(address);

export const listAskedAtMs = () => list?.askedAtMs;

export async function readList() {
  const askedAtMs = Date.now();
  list = { ...(await ask(address)), askedAtMs };
  save(address, list, { isSpare: true });
}

const isNews = (entry) => !entry.problem && (!entry.sent || entry.sentAtMs + STORING_MS > (list?.askedAtMs ?? 0));
const isTime = (entry) => entry.side === "in" || entry.side === "out";

// An entry with no distance is of a bib's only wearer, and never of one among several.
function runnerKey({ bib, race }) {
  const wearers = wearersOf(bib);
  return `${race ?? (wearers.length === 1 ? wearers[0].race : "")}:${bib}`;
}

// Each with `closed_ms`, which is null while it is open.
export function points(entries) {
  const said = entries.filter((entry) => isNews(entry) && ["close", "reopen"].includes(entry.side));
  // A phone that never had the list can still close its station.
  return (list?.points ?? [{ closed_ms: null }]).map((point) => {
    const last = said.findLast((entry) => !entry.points || entry.points.split(",").includes(`${point.id}`));
    return last ? { ...point, closed_ms: last.side === "close" ? entryMs(last) : null } : point;
  });
}

function visitsLeft(runner, news) {
  if (news.some((entry) => entry.side === "drop")) return [];
  let [visits, lastMs] = [runner.visits, runner.seen_ms ?? -Infinity];
  let isIn = visits[0].is_in;
  for (const entry of news.filter(isTime).sort((a, b) => entryMs(a) - entryMs(b))) {
    const isLeaving = isIn && entry.side === "out";
    if (isLeaving && visits[0]?.is_in) visits = visits.slice(1);
    else if (!isLeaving && entryMs(entry) > lastMs + SAME_VISIT_MS) visits = visits.slice(visits[0]?.is_in ? 2 : 1);
    [isIn, lastMs] = [entry.side === "in", Math.max(lastMs, entryMs(entry))];
  }
  return visits;
}

// Each with the `visits` to this place that they have left.
export function stillToCome(entries) {
  const news = new Map();
  for (const entry of entries.filter((each) => isNews(each) && !each.takenBack)) {
    news.set(runnerKey(entry), [...(news.get(runnerKey(entry)) ?? []), entry]);
  }
  const listed = list?.runners ?? [];
  const runners = listed.map((runner) => ({ ...runner, visits: visitsLeft(runner, news.get(runnerKey(runner)) ?? []) }));
  // The list may lack a runner because of an entry that has since been taken back.
  const isAboutPassing = (entry) => isTime(entry) || entry.side === "drop";
  const accounted = new Set([...listed, ...entries.filter((each) => isAboutPassing(each) && !each.takenBack)].map(runnerKey));
  for (const entry of entries.filter((each) => each.takenBack && isNews(each) && isAboutPassing(each))) {
    if (accounted.has(runnerKey(entry)) || !wearersOf(entry.bib).length) continue;
    accounted.add(runnerKey(entry));
    runners.push({ bib: entry.bib, race: entry.race, isTakenBack: true, visits: [{}] });
  }
  return runners.filter((runner) => runner.visits.length);
}

// Each with the `answer` "not_seen" if this phone has given it. Any other answer settles a check.
export function checks(entries) {
  const answers = entries.filter((entry) => entry.side === "answer" && !entry.takenBack && !entry.problem);
  return (list?.checks ?? [])
    .map((check) => {
      const last = answers.findLast((entry) => runnerKey(entry) === runnerKey(check) && entryMs(entry) > check.asked_ms);
      return { ...check, answer: last?.answer };
    })
    .filter(({ answer }) => !answer || answer === "not_seen");
}
