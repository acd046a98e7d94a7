"""How a file's rows join the start list."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from django.utils.translation import gettext

from ml import timing
from ml.errors import InputError
from webapp.races.bulk import batches
from webapp.races.models import BIB_LENGTH, NAME_LENGTH, Race, Runner, Split, Wave
from webapp.timing.choices import Choices, instant, of_kind
from webapp.timing.differences import field_label, shown
from webapp.timing.plan import Conflict, Consent, Plan
from webapp.timing.reading import Part, require_short


def plan_runners(
    plan: Plan, part: Part, choices: Choices, consent: Consent
) -> list[tuple[Runner, timing.Runner]]:
    """Returns the runner of each row that is not left out. An empty cell erases nothing."""
    race = plan.race
    waves = {wave.name: wave for wave in race.waves.all()} if race.pk else {}
    stored = list(race.runners.all()) if race.pk else []
    waves_by_id = {wave.pk: wave for wave in waves.values()}
    points_by_id = {point.pk: point for point in part.course}
    for runner in stored:
        runner.wave = waves_by_id.get(runner.wave_id or 0)
        runner.drop_point = points_by_id.get(runner.drop_point_id or 0)
    rows = list(_storable(plan, part.timing.runners))
    _plan_waves(plan, waves, [row.wave for row in rows if row.wave], of_kind(choices, "wave"))

    def update(runner: Runner, name: str, new: Any) -> None:
        old = getattr(runner, name)
        if name in runner.corrected_fields and old != new:
            key = f"{runner.pk}:{name}"
            texts = (shown(runner, name, old), shown(runner, name, new))
            label = field_label(name)
            plan.conflicts.append(Conflict(key, runner, label, *texts, consent.allows(key)))
            if not consent.allows(key):
                return
        plan.change(runner, name, new)

    pairs = list(_identify(plan, stored, rows, consent))
    has_start_times = any(each.meaning is timing.Meaning.START_TIME for each in part.timing.columns)
    for runner, row in pairs:
        given = {
            "bib": "" if runner.bib else row.bib,
            "name": row.name[:NAME_LENGTH],
            "status": str(row.status),
            "wave": waves.get(row.wave),
        }
        for name, value in given.items():
            if value:
                update(runner, name, value)
        for name, value in _drop(runner, row, part).items():
            update(runner, name, value)
        if row.start_at:
            # The reader repeats a wave's start for each of its runners, which is no news.
            is_waves = (
                not has_start_times and runner.wave and _same(runner.wave.start, row.start_at)
            )
            if not is_waves and not _same(runner.start, row.start_at):
                update(runner, "own_start", row.start_at)
        elif row.start_offset_seconds is not None:
            update(runner, "start_offset_seconds", row.start_offset_seconds)
    _place_vague_drops(plan, part, pairs)
    return pairs


def _place_vague_drops(plan: Plan, part: Part, pairs: list[tuple[Runner, timing.Runner]]) -> None:
    """A runner whom this file marks as dropped, without saying where, is at their last time."""
    marked = {edit.thing.pk for edit in plan.edits if edit.field == "status"}
    vague = [(each, row) for each, row in pairs if each.pk in marked and each.has_vague_drop]
    seen_at = defaultdict(set)
    for batch in batches([runner.pk for runner, _ in vague]):
        for pk, point_id in Split.objects.filter(runner__in=batch).values_list("runner", "point"):
            seen_at[pk].add(point_id)
    for runner, row in vague:
        in_file = [part.points.get(split.point) for split in row.splits]
        seen = [each for each in part.course if each.pk in seen_at[runner.pk] or each in in_file]
        if seen:
            plan.change(runner, "drop_point", seen[-1])


def _drop(runner: Runner, row: timing.Runner, part: Part) -> dict[str, Any]:
    """The fields to set, once the runner's status is settled."""
    if runner.status != row.status:
        return {}
    given = {"drop_point": part.points.get(row.drop_point), "drop_seconds": row.drop_seconds}
    if row.status is timing.Status.FINISHED:
        return given
    return {name: value for name, value in given.items() if value is not None}


def _same(start: datetime | None, other: datetime) -> bool:
    # Two times of different zones never compare equal in the hour that autumn repeats.
    return start is not None and abs(start.timestamp() - other.timestamp()) < 1e-3


def _storable(plan: Plan, rows: list[timing.Runner]) -> Iterator[timing.Runner]:
    first_rows: dict[str, timing.Runner] = {}
    for row in rows:
        if len(row.bib) > BIB_LENGTH:
            sentence = gettext(
                "The bib “{bib}…” has more than {bib_length} characters, so the row is left out."
            ).format(bib=row.bib[:BIB_LENGTH], bib_length=BIB_LENGTH)
            plan.problems.append(timing.Problem(row.row, None, sentence))
            continue
        if len(row.name) > NAME_LENGTH:
            sentence = gettext(
                "The name has more than {name_length} characters, so it is cut short."
            ).format(name_length=NAME_LENGTH)
            plan.problems.append(timing.Problem(row.row, None, sentence))
        if row.bib and (first := first_rows.setdefault(row.bib, row)) is not row:
            raise InputError(
                gettext(
                    "Bib {bib} is in row {row} and again in row {other_row}, and one race"
                    " cannot have it twice; send them to different races."
                ).format(bib=row.bib, row=first.row, other_row=row.row)
            )
        yield row


def _plan_waves(
    plan: Plan, waves: dict[str, Wave], names: list[str], starts: dict[str, str]
) -> None:
    for name in dict.fromkeys(names):
        if name not in waves:
            require_short(name, gettext("wave"))
            waves[name] = Wave(race=plan.race, name=name)
            plan.new_waves.append(waves[name])
        if name in starts:
            plan.change(waves[name], "start", instant(starts[name], plan.race))


def _identify(
    plan: Plan, stored: list[Runner], rows: list[timing.Runner], consent: Consent
) -> Iterator[tuple[Runner, timing.Runner]]:
    """By bib, else by a bib that they had before, else by name where one side has no bib."""
    by_bib = {runner.bib: runner for runner in stored if runner.bib}
    by_id = {runner.pk: runner for runner in stored}
    in_file = {row.bib for row in rows if row.bib}
    former = _former_wearers(plan.race)
    # Read afresh, since an erasure may have ended while this import waited for its lock.
    has_erased = Race.objects.filter(pk=plan.race.pk or 0, has_erased_runner=True).exists()
    unclaimed = defaultdict(list)
    for runner in stored:
        if runner.bib not in in_file:
            unclaimed[runner.name.casefold()].append(runner)
    for row in rows:
        found = by_bib.get(row.bib)
        if not found and (earlier := former.get(row.bib)):
            found = by_id.get(earlier.pk)
            if not found or found.bib in in_file:
                sentence = gettext(
                    "Bib {bib} is now {earlier} in {race}, so it is left out."
                ).format(bib=row.bib, earlier=earlier, race=earlier.race)
                plan.problems.append(timing.Problem(row.row, None, sentence))
                continue
        if not found and row.name:
            namesakes = unclaimed[row.name[:NAME_LENGTH].casefold()]
            namesakes.sort(key=lambda each: bool(each.bib))
            if namesakes and not (row.bib and namesakes[0].bib):
                found = namesakes.pop(0)
        if not found and has_erased:
            plan.maybe_erased += 1
            plan.problems.append(_erasure_problem(row, consent))
            if not consent.add_runners:
                continue
        if not found:
            found = Runner(race=plan.race)
            plan.new_runners.append(found)
        yield found, row


def _erasure_problem(row: timing.Runner, consent: Consent) -> timing.Problem:
    sentence = (
        gettext("{runner} is added, and may be someone who was erased.")
        if consent.add_runners
        else gettext("{runner} is left out, as they may be someone who was erased.")
    )
    who = f"{row.bib} {row.name[:NAME_LENGTH]}".strip()
    return timing.Problem(row.row, None, sentence.format(runner=who))


def _former_wearers(race: Race) -> dict[str, Runner]:
    changed = Runner.objects.filter(race__event=race.event_id, former_entries__isnull=False)
    return {
        bib: runner
        for runner in changed.select_related("race")
        for race_id, bib in runner.former_entries or ()
        if race_id == race.pk
    }
