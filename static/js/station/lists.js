// Drawing who is still to come, the checks that are asked for, and closing the station.
import { text } from "../text.js";
import { checks, listAskedAtMs, points, stillToCome } from "./awaited.js";
import { dayClock, nowMs } from "./clock.js";
import { distanceOf, whoIs } from "./roster.js";

const SHOWN_RUNNERS = 50;
const OLD_LIST_MINUTES = 5;

const part = (id) => document.getElementById(id);
const copyOf = (id) => part(id).content.firstElementChild.cloneNode(true);
const joined = (...words) => words.filter(Boolean).join(" · ");

// Closing before a distance has started would leave its whole field unaccounted for.
const canClose = (point) => !point.closed_ms && !(point.start_ms > nowMs());

let showsAll = false;

function runnerItem({ runner, visit, standing }) {
  const item = copyOf("awaited-runner");
  const { seen_at: point, seen_ms } = runner;
  const seen = point ? text("last_seen", { point, time: seen_ms ? dayClock(seen_ms) : "" }) : text("not_seen_yet");
  item.querySelector(".bib").textContent = runner.bib;
  item.querySelector("strong").textContent = whoIs(runner);
  item.querySelector("small").textContent = joined(
    visit.expected_ms && text("expected", { time: dayClock(visit.expected_ms) }),
    visit.cutoff_ms && text("cutoff", { time: dayClock(visit.cutoff_ms) }),
    runner.isTakenBack ? text("taken_back") : seen,
    visit.is_in && text("not_left"),
  );
  item.querySelector(".badge").hidden = !standing;
  if (standing) item.querySelector(".badge").textContent = text(standing);
  return item;
}

// The unaccounted for come first, then those past the cut-off, and then the soonest.
function awaitedRows(entries, closed) {
  const [closedIds, now] = [new Set(closed.map((point) => point.id)), nowMs()];
  const isClosed = (visit) => (visit.point ? closedIds.has(visit.point) : closed.length);
  const rows = stillToCome(entries).map((runner) => {
    const visit = runner.visits.find(isClosed) ?? runner.visits[0];
    const isPast = !visit.is_in && visit.cutoff_ms && visit.cutoff_ms < now;
    return { runner, visit, standing: isClosed(visit) ? "unaccounted" : isPast ? "past_cutoff" : "" };
  });
  const rank = (row) => ["unaccounted", "past_cutoff", ""].indexOf(row.standing);
  const due = (row) => row.visit.expected_ms ?? Number.MAX_SAFE_INTEGER;
  return rows.sort((a, b) => rank(a) - rank(b) || due(a) - due(b));
}

function drawAge() {
  const minutes = Math.max(Math.floor((Date.now() - listAskedAtMs()) / 60000), 0);
  const name = Number.isNaN(minutes) ? "no_list" : minutes < OLD_LIST_MINUTES ? "list_age" : "old_list";
  const time = Number.isNaN(minutes) ? "" : dayClock(nowMs() - Date.now() + listAskedAtMs());
  part("list-age").textContent = text(name, { time, minutes });
  part("list-age").className = name === "list_age" ? "muted" : "notice warn";
}

export function drawAwaited(entries) {
  const all = points(entries);
  const closed = all.filter((point) => point.closed_ms);
  const rows = awaitedRows(entries, closed);
  const countOf = (standing) => rows.filter((row) => row.standing === standing).length;
  const known = (count) => (listAskedAtMs() ? count : "?");
  const [missing, late] = [countOf("unaccounted"), countOf("past_cutoff")];
  part("awaited-count").textContent = known(rows.length);
  part("awaited-count").classList.toggle("bad", missing + late > 0);
  part("past-cutoff").hidden = !late;
  part("past-cutoff").textContent = text("count_past_cutoff", { count: late });
  drawAge();
  const shown = showsAll ? rows : rows.slice(0, Math.max(SHOWN_RUNNERS, missing));
  part("awaited").replaceChildren(...shown.map(runnerItem));
  part("show-all").hidden = shown.length === rows.length;
  part("close").hidden = !all.some(canClose);
  part("closed").hidden = !closed.length;
  if (!closed.length) return;
  const time = dayClock(Math.max(...closed.map((point) => point.closed_ms)));
  const which = closed.length < all.length ? ` (${closed.map(pointName).join(", ")})` : "";
  part("closed-text").textContent = text("closed", { time: time + which, count: known(missing) });
  part("closed").className = `notice row ${known(missing) ? "bad" : "good"}`;
}

export function drawChecks(entries) {
  const asked = checks(entries);
  part("checks").hidden = !asked.length;
  part("check-bibs").textContent = text("check_on", { bibs: asked.map((check) => check.bib).join(", ") });
  const items = asked.map((check) => {
    const item = copyOf("check");
    Object.assign(item.dataset, { bib: check.bib, race: check.race });
    item.querySelector(".bib").textContent = check.bib;
    const words = [whoIs(check), text("asked", { time: dayClock(check.asked_ms) })];
    item.querySelector("small").textContent = joined(...words, check.answer && text(`answer:${check.answer}`));
    return item;
  });
  part("check-list").replaceChildren(...items);
}

// The page is named for the place already.
function pointName({ name, race }) {
  return joined(name !== document.body.dataset.placeName && name, distanceOf(race)) || name || "";
}

function pointChoice(point, runners) {
  const label = copyOf("point-choice");
  label.querySelector("input").value = point.id ?? "";
  const count = runners.filter(({ visits }) => visits.some((visit) => visit.point === point.id)).length;
  label.querySelector("strong").textContent = pointName(point);
  label.querySelector("small").textContent = text("count_to_come", { count });
  return label;
}

// `record` takes the fields of a new entry.
export function offerClosing(ownEntries, record) {
  part("show-all").addEventListener("click", () => {
    showsAll = true;
    drawAwaited(ownEntries());
  });
  part("check-list").addEventListener("click", ({ target }) => {
    if (!target.matches("button")) return;
    const { bib, race } = target.closest("li").dataset;
    record({ side: "answer", bib, race: Number(race), answer: target.value });
  });
  part("close").addEventListener("click", () => {
    const [all, runners] = [points(ownEntries()), stillToCome(ownEntries())];
    part("closing-points").replaceChildren(...all.filter(canClose).map((point) => pointChoice(point, runners)));
    part("closing-points").hidden = all.length < 2;
    part("closing-count").hidden = all.length > 1;
    part("closing-count").textContent = text("count_to_come", { count: part("awaited-count").textContent });
    part("closing").showModal();
  });
  part("closing").addEventListener("submit", ({ target, submitter }) => {
    const ids = new FormData(target).getAll("point");
    if (submitter.value && ids.length) record({ side: "close", bib: "", points: ids.join(",") });
  });
  part("reopen").addEventListener("click", () => record({ side: "reopen", bib: "" }));
}
