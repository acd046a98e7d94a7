"""How a file's rows join the start list."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from django.utils.translation import gettext

from ml import timing
from ml.errors import InputError
from webapp.races.bulk import batches
from webapp.races.course import finish_of
from webapp.races.models import (
    BIB_LENGTH,
    NAME_LENGTH,
    PHONE,
    Race,
    RecordingPoint,
    Runner,
    Split,
    Wave,
)
from webapp.races.statuses import NO_DROP, STATED_FIELDS
from webapp.races.wall_time import on_the_wall
from webapp.timing.choices import Choices, instant, of_kind
from webapp.timing.differences import field_label, may_change
from webapp.timing.finish import has_vague_statuses
from webapp.timing.plan import Consent, Plan, as_answered, is_same_instant
from webapp.timing.plan_times import has_own_offset
from webapp.timing.reading import Part, require_short
from webapp.timing.settled import Sifted, without_settled

_DETAIL_LENGTHS = {field.name: field.max_length for field in Runner._meta.concrete_fields}


def plan_runners(
    plan: Plan, part: Part, course: list[RecordingPoint], choices: Choices, consent: Consent
) -> tuple[list[tuple[Runner, timing.Runner]], Sifted]:
    """With the runner of each open row that is not left out. An empty cell erases nothing."""
    race = plan.race
    waves = {wave.name: wave for wave in race.waves.all()} if race.pk else {}
    waves_by_id = {wave.pk: wave for wave in waves.values()}
    rows = list(_storable(plan, part.timing.runners))
    _plan_waves(plan, waves, [row.wave for row in rows if row.wave], of_kind(choices, "wave"))
    sifted = without_settled(plan, part, rows)
    stored = _stored_runners(race, sifted.runner_ids)
    points_by_id = {point.pk: point for point in part.course}
    for runner in stored:
        runner.wave = waves_by_id.get(runner.wave_id or 0)
        if runner.stated_status:
            for name in ("drop_point", "stated_drop_point", "last_point_at_drop"):
                setattr(runner, name, points_by_id.get(getattr(runner, f"{name}_id")))

    def update(runner: Runner, name: str, new: Any) -> None:
        if new and getattr(runner, name) != new and may_change(plan, consent, runner, name, new):
            plan.change(runner, name, new)

    pairs = list(_identify(plan, stored, sifted.open_rows, consent))
    starts = [each for each in part.timing.columns if each.meaning is timing.Meaning.START_TIME]
    are_instants = any(has_own_offset(text) for column in starts for text in column.sample)
    is_vague = has_vague_statuses(part)
    for runner, row in pairs:
        update(runner, "bib", "" if runner.bib else row.bib)
        update(runner, "name", row.name[:NAME_LENGTH])
        update(runner, "wave", waves.get(row.wave))
        for name, value in row.details.items():
            if name != PHONE:
                update(runner, name, _cut_short(plan, row, name, value))
            elif value != runner.emergency_phone:
                plan.offered_phones += 1
                if consent.emergency_phones:
                    update(runner, name, _cut_short(plan, row, name, value))
                    plan.taken_phones += value == runner.emergency_phone
        is_only_a_word = is_vague and row.status is timing.Status.FINISHED and not row.last_point
        if row.status and not is_only_a_word:
            _plan_status(plan, part, course, runner, row, consent)
        if start := row.start_at:
            # The reader repeats a wave's start for each of its runners, which is no news.
            is_waves = not starts and runner.wave and is_same_instant(runner.wave.start, start)
            is_news = not is_waves and not is_same_instant(runner.start, start)
            if is_news and may_change(plan, consent, runner, "own_start", start):
                given = start if are_instants else on_the_wall(start, race.event.zone)
                plan.change_start(runner, "own_start", given)
        elif row.start_offset_seconds is not None:
            plan.change(runner, "start_offset_seconds", row.start_offset_seconds)
    _place_vague_drops(plan, part, course, pairs)
    return pairs, sifted


def _stored_runners(race: Race, ids: list[int] | None) -> list[Runner]:
    if ids is None:
        return list(race.runners.all()) if race.pk else []
    found = [each for batch in batches(ids) for each in race.runners.filter(pk__in=batch)]
    return sorted(found, key=lambda runner: (len(runner.bib), runner.bib, runner.pk))


def _cut_short(plan: Plan, row: timing.Runner, name: str, value: str | int) -> str | int:
    most = _DETAIL_LENGTHS.get(name)
    if isinstance(value, int) or most is None or len(value) <= most:
        return value
    sentence = gettext("“{field}” has more than {most} characters, so it is cut short.")
    sentence = sentence.format(field=field_label(name), most=most)
    plan.problems.append(timing.Problem(row.row, None, sentence))
    return value[:most].rstrip()


def _plan_status(
    plan: Plan,
    part: Part,
    course: list[RecordingPoint],
    runner: Runner,
    row: timing.Runner,
    consent: Consent,
) -> None:
    status = stated = str(row.status)
    if row.status is timing.Status.FINISHED and row.last_point:
        # Among times, only one at the course's finish says so. It also ends an earlier drop.
        last = part.points.get(row.last_point)
        if not runner.stated_status or not last or last is not finish_of(course):
            return
        stated = ""
    if status != runner.status and may_change(plan, consent, runner, "status", status):
        plan.change(runner, "stated_status", stated)
        for name, value in () if stated in Runner.DROPPED else NO_DROP.items():
            plan.change(runner, name, value)
    if runner.stated_status == status and status in Runner.DROPPED:
        drop = {"drop_point": part.points.get(row.drop_point), "drop_seconds": row.drop_seconds}
        differing = {
            name: new for name, new in drop.items() if new not in (None, getattr(runner, name))
        }
        for name, new in differing.items():
            if may_change(plan, consent, runner, name, new):
                plan.change(runner, STATED_FIELDS[name], new)


def _place_vague_drops(
    plan: Plan, part: Part, course: list[RecordingPoint], pairs: list[tuple[Runner, timing.Runner]]
) -> None:
    """A file that says a runner dropped, and not where, has no time of theirs after the drop."""
    newly = {edit.thing.pk for edit in plan.edits if edit.field == "stated_status"}
    vague = [
        (runner, row)
        for runner, row in pairs
        if runner.stated_status in Runner.DROPPED and row.status == runner.stated_status
        if runner.stated_drop_point is None and runner.stated_drop_seconds is None
    ]
    seen_at = defaultdict(set)
    for batch in batches([runner.pk for runner, _ in vague if runner.pk in newly]):
        for pk, point_id in Split.objects.filter(runner__in=batch).values_list("runner", "point"):
            seen_at[pk].add(point_id)
    for runner, row in vague:
        known = [runner.last_point_at_drop, *(part.points.get(each.point) for each in row.splits)]
        seen = [each for each in course if each.pk in seen_at[runner.pk] or each in known]
        is_news = not runner.pk or runner.pk in newly or "status" not in runner.corrected_fields
        if seen and is_news:
            plan.change(runner, "last_point_at_drop", seen[-1])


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
            plan.change_start(waves[name], "start", as_answered(instant(starts[name], plan.race)))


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
