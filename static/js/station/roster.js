// Who wears each bib, in the races that pass this place.
import { text } from "../text.js";
import { ask } from "./link.js";
import { load, save } from "./store.js";

const address = document.body.dataset.roster;
const RACES = `races:${address}`;

let wearers, races;

function index() {
  [wearers, races] = [new Map(), load(RACES) ?? {}];
  for (const [bib, name, race] of load(address) ?? []) wearers.set(bib, [...wearersOf(bib), { name, race }]);
}

// Returns whether every race has a start.
export async function readRoster() {
  const roster = await ask(address);
  save(address, roster.names);
  save(RACES, roster.races);
  index();
  return roster.has_start;
}

export const wearersOf = (bib) => wearers.get(bib) ?? [];

// Empty where only one race passes here.
export const distanceOf = (race) => (Object.keys(races).length > 1 ? (races[race] ?? "") : "");

// Keyboards differ on case, so m4 finds M4, unless both are bibs.
export function knownBib(bib) {
  if (wearers.has(bib)) return bib;
  return [...wearers.keys()].find((known) => known.toLowerCase() === bib.toLowerCase()) ?? bib;
}

export function nameOf({ bib, race }) {
  const found = wearersOf(bib).filter((each) => !race || each.race === race);
  if (found.length !== 1) return text(found.length ? "shared_bib" : "unknown");
  return [found[0].name || text("no_name"), distanceOf(found[0].race)].filter(Boolean).join(" · ");
}

// A volunteer's link has no names, so there only the distance tells runners apart.
export const whoIs = (runner) => ("hasNames" in document.body.dataset ? nameOf(runner) : distanceOf(runner.race));

index();
