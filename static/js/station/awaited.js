// Who is still to come: the server's last list, with what this phone has recorded since.
import { entryMs } from "./clock.js";
import { ask } from "./link.js";
import { wearersOf } from "./roster.js";
import { forgetOldest, load, save } from "./store.js";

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
  // Until the list has them, those entries are all that says who has passed.
  forgetOldest((entry) => entry.sent && !entry.problem && !isNews(entry));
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

// `count` is called with each visit that an entry begins ("came") or ends ("left").
function visitsLeft(runner, news, count) {
  let [visits, lastMs] = [runner.visits, runner.seen_ms ?? -Infinity];
  for (const entry of news.filter(isTime).sort((a, b) => entryMs(a) - entryMs(b))) {
    const isLeaving = visits[0]?.is_in && entry.side === "out";
    const isComing = !isLeaving && entryMs(entry) > lastMs + SAME_VISIT_MS;
    const [visit, ...later] = visits.slice(isComing && visits[0]?.is_in ? 1 : 0);
    if (visit && isComing) count(visit, "came");
    if (visit && (isLeaving || isComing)) {
      if (entry.side === "out") count(visit, "left");
      visits = entry.side === "out" ? later : [{ ...visit, is_in: true }, ...later];
    }
    lastMs = Math.max(lastMs, entryMs(entry));
  }
  return news.some((entry) => entry.side === "drop") ? [] : visits;
}

// Each with the `visits` to this place that they have left.
export function stillToCome(entries) {
  const news = new Map();
  for (const entry of entries.filter((each) => isNews(each) && !each.takenBack)) {
    news.set(runnerKey(entry), [...(news.get(runnerKey(entry)) ?? []), entry]);
  }
  const listed = list?.runners ?? [];
  const counts = new Map(list?.points.map((point) => [point.id, { came: 0, left: 0, ...point }]));
  const count = (visit, name) => counts.has(visit.point) && counts.get(visit.point)[name]++;
  const runners = listed.map((runner) => ({ ...runner, visits: visitsLeft(runner, news.get(runnerKey(runner)) ?? [], count) }));
  // As on the board: where most who came were seen to leave, the others may still be here.
  const timesDepartures = (point) => point && !point.is_finish && 2 * point.left > point.came;
  for (const runner of runners) {
    runner.visits = runner.visits.filter((visit) => !visit.is_in || timesDepartures(counts.get(visit.point)));
  }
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

// The cut-off that a runner has missed by coming in at the time of this new entry, if they have.
export function missedCutoffMs(entries, entry) {
  const runner = isTime(entry) && stillToCome(entries).find((each) => runnerKey(each) === runnerKey(entry));
  const visit = runner?.visits?.[0];
  return visit && !visit.is_in && visit.cutoff_ms && visit.cutoff_ms < entryMs(entry) ? visit.cutoff_ms : null;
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
