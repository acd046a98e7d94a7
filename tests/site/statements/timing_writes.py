"""Writes to races, courses, runners, times, stations and imports."""

from datetime import timedelta
from functools import partial

from django.db.models import Q

from ml.timing.model import Point
from ml.timing.time_cells import format_duration
from tests.site.races.routes import give_route
from tests.site.statements.choosing import NothingToDo, driving
from tests.site.statements.filmed import GUN
from tests.site.statements.said import Fact, Write, fact
from tests.site.statements.world import FIRST_SECONDS, PACE_SECONDS_PER_KM, START
from webapp.actions import course, editions, links, races, routes, runners, stations, times
from webapp.actions.course import PointEdit
from webapp.analysis.models import Analysis
from webapp.footage.models import Clip, Deletion, Recording, Statement
from webapp.races.models import (
    Race,
    RecordingPoint,
    Route,
    Runner,
    Sighting,
    Split,
    TimingImport,
    Wave,
)
from webapp.races.routes import stored_fit
from webapp.races.sightings import checked_sighting, waiting_sightings
from webapp.stations.inbox import Typed
from webapp.stations.models import Entry
from webapp.timing import importing, undo
from webapp.timing.plan import ALL, Consent
from webapp.timing.reading import File

BIBS = list(FIRST_SECONDS)
POINT_NAMES = ["Hut", "Ridge", "Hut (lap 2)", "Finish", "Bridge", "Camp"]


def again(row):
    """As a page that is opened anew would read it."""
    return type(row).objects.get(pk=row.pk)


def seconds_at(choose, bib, point):
    """Mostly right, sometimes near enough to agree, and sometimes wrong."""
    true = FIRST_SECONDS.get(bib, 4000) + ((point.km or 25) - 10) * PACE_SECONDS_PER_KM
    return max(true + choose.choice([0, 0, 0, 20, 400, -3000]), 1.0)


def has(model, each, **conditions):
    """Whether a fact is about such a row. A deleted clip still counts as that clip."""
    if each.model is model is Clip and Deletion.objects.filter(
        former_clip_id=each.pk, **conditions
    ):
        return True
    return each.model is model and model.objects.filter(pk=each.pk, **conditions).exists()


def edit(action, row, name, value, *, read_as=None, ends=(), can_undo=True):
    """One field, from a page that showed its present value."""
    own = fact(row, read_as or name)
    old = own.read()
    return Write(
        f"{type(row).__name__} {row}: {name} = {value}",
        partial(action, row, {name: value}, {name: old}),
        says={own: value},
        based_on=(own,),
        ends=lambda each: bool(ends) and each.is_of(row, *ends),
        undo=lambda _: can_undo and edit(action, again(row), name, old, read_as=read_as),
    )


@driving(races.edit_race, races.edit_event)
def rename_race(choose):
    race = choose.race()
    if choose.random() < 0.3:
        return edit(races.edit_event, race.event, "name", choose.name())
    return edit(races.edit_race, race, "name", choose.name())


@driving(races.edit_race)
def move_start(choose):
    start = choose.choice([None, *(START + timedelta(minutes=n) for n in (0, 10, -30, 65))])
    return edit(races.edit_race, choose.race(), "start", start, read_as="local_start")


@driving(races.edit_event)
def correct_zone(choose):
    zone = choose.choice(["Europe/Madrid", "Atlantic/Canary", "Europe/Athens"])
    return edit(races.edit_event, choose.race().event, "time_zone", zone)


@driving(races.edit_wave)
def start_wave(choose):
    wave = choose.one(Wave.objects.select_related("race__event"))
    start = GUN + timedelta(minutes=choose.choice([0, 5, 15]))
    return Write(
        f"wave {wave} starts at {start}",
        partial(races.edit_wave, wave, {"start": start}),
        says={fact(wave, "start"): start},
        undo=lambda _: Write(
            "as before",
            partial(races.edit_wave, wave, {"start": wave.start}),
            says={fact(wave, "start"): wave.start},
        ),
    )


@driving(races.create_race)
def add_race(choose):
    event, name = choose.race().event, choose.name()
    if event.races.count() > 2:
        raise NothingToDo
    points = [Point("Ridge", 5), Point("Hut", 15)]
    return Write(
        f"add race {name}",
        partial(races.create_race, event, name, choose.choice([None, START]), points),
        undo=lambda race: _deleting_race(race, choose.said),
        is_repeatable=False,
    )


def _deleting_race(race, said):
    def own_footage():
        """Without the raw recordings that were filmed where another race passes too."""
        own = Q(scan__race=race) | Q(deletions__race=race) | Q(clips__race=race, scan=None)
        is_raw = Q(scan__isnull=False) | Q(deletions__is_raw=True)
        others = Race.objects.exclude(pk=race.pk)
        shared = Recording.objects.filter(is_raw, camera__place__points__race__in=others)
        return Recording.objects.filter(own).exclude(pk__in=shared.values("pk")).values("pk")

    def is_its(each):
        return (
            each.is_of(race)
            or has(Recording, each, pk__in=own_footage())
            or has(Statement, each, recording__in=own_footage())
            or any(has(model, each, race=race) for model in (Runner, RecordingPoint, Wave, Clip))
            or has(Sighting, each, runner__race=race)
            or has(Sighting, each, point__race=race)
            or has(Analysis, each, race=race)
            or has(Analysis, each, pinned_model__race=race)
            or (each.name == "uses" and each.detail == (race.pk,))
        )

    def noting():
        ids = {each.pk for each in Statement.objects.filter(recording__in=own_footage())}
        return lambda _: said.forget_statements(ids)

    return Write(
        f"delete race {race}", partial(races.delete_race, race), ends=is_its, noting=noting
    )


@driving(races.delete_race)
def delete_race(choose):
    """The first race stays, so that there is something left to do."""
    race = choose.choice(list(Race.objects.order_by("pk"))[1:] or [None])
    if race is None or choose.random() < 0.4:
        raise NothingToDo
    return _deleting_race(race, choose.said)


@driving(editions.add_edition, editions.remove_edition, editions.match_points)
def use_edition(choose):
    race, edition = choose.race(), choose.one(Race.objects.filter(name="Earlier"))
    own = fact(race, "uses", edition.pk)
    if not own.read():
        return Write("add edition", partial(editions.add_edition, race, edition), {own: True})
    if choose.random() < 0.5:
        return Write("drop edition", partial(editions.remove_edition, race, edition), {own: False})
    matches = [choose.point(edition), *[None] * (race.points.count() - 1)]
    return Write("match points", partial(editions.match_points, race, edition, matches))


def _edit_point(point, wanted, based_on):
    return course.edit_course(point.race, [PointEdit(point.pk, wanted, based_on)])


@driving(course.edit_course)
def rename_point(choose):
    point, name = choose.point(choose.race()), choose.choice([*POINT_NAMES, choose.name()])
    # A name that is another place's moves the point there, which renaming it back may not undo.
    is_plain = name not in POINT_NAMES and point.place.points.count() == 1
    return edit(_edit_point, point, "name", name, can_undo=is_plain)


@driving(course.edit_course)
def edit_point(choose):
    point = choose.point(choose.race())
    kind = choose.choice(["km", "cutoff_seconds", "cutoff_time", "order"])
    if kind == "km":
        return edit(_edit_point, point, "km", (point.km or 25) + choose.choice([-1.0, 2.0]))
    if kind == "cutoff_seconds":
        seconds = choose.choice([20000.0, 30000.0])
        options = {"ends": ["wall_cutoff"], "can_undo": not point.wall_cutoff}
        return edit(_edit_point, point, kind, seconds, **options)
    if kind == "order":
        wanted = {"order": choose.randint(1, 4), "km": None}
        send = partial(_edit_point, point, wanted, None)
        return Write(f"{point}: {wanted}", send, {fact(point, "km"): None}, is_repeatable=False)
    closes = START + timedelta(hours=choose.choice([7, 11]))
    return Write(
        f"{point} closes at {closes}",
        partial(_edit_point, point, {kind: closes}, None),
        says={fact(point, "wall_cutoff"): closes.isoformat()},
        ends=lambda each: each.is_of(point, "cutoff_seconds"),
    )


@driving(course.edit_course)
def mark_finish(choose):
    """Only the last point decides who has finished."""
    point = choose.race().points.select_related("race").last()
    if point is None:
        raise NothingToDo
    return edit(_edit_point, point, "course_goes_on", not point.course_goes_on)


@driving(course.edit_course)
def add_point(choose):
    race = choose.race()
    wanted = {"name": choose.choice(POINT_NAMES), "km": choose.choice([None, 5.0, 25.0, 50.0])}
    return Write(
        f"{race}: add point {wanted}",
        partial(course.edit_course, race, [PointEdit(None, wanted)]),
        noting=lambda: (
            lambda made: choose.said.facts.update(
                {fact(made[0], name): value for name, value in wanted.items() if value}
            )
        ),
        # A point with a split cannot be removed, and sightings may have waited for this one.
        undo=lambda made: not made[0].splits.exists() and _removing_point(made[0]),
    )


def _removing_point(point):
    return Write(
        f"remove point {point}",
        partial(_edit_point, point, None, None),
        ends=lambda each: (
            each.is_of(point)
            or (each.name == "drop_point" and has(Runner, each, drop_point=point))
            or (each.name == "point" and has(Clip, each, point=point))
        ),
    )


@driving(course.edit_course)
def remove_point(choose):
    points = RecordingPoint.objects.filter(race=choose.race(), splits=None)
    return _removing_point(choose.one(points.select_related("race")))


@driving(routes.set_route, routes.reverse_route, routes.remove_route)
def change_route(choose):
    race = choose.race()
    if not Route.objects.filter(race=race).exists():
        give = partial(give_route, race, choose.choice([20, 40]))
        take = Write("remove the route", partial(routes.remove_route, race))
        return Write(f"{race}: add a route", give, undo=lambda _: take)
    action = choose.choice([routes.reverse_route, routes.remove_route])
    return Write(f"{race}: {action.__name__}", partial(action, race, stored_fit(race).version))


def _takes_over_times(race, bib):
    """Sightings that wait under a bib join its wearer's, and the later choice then counts."""
    waiting = Sighting.objects.filter(runner=None, lookup_bib=bib, ruling=Sighting.Ruling.CHOSEN)
    return waiting.filter(point__race=race).exists()


def _adding_runner(race, given, said):
    return Write(
        f"{race}: add runner {given}",
        partial(runners.add_runner, race, given),
        noting=lambda: (
            lambda runner: said.facts.update(
                {fact(runner, name): value for name, value in given.items() if value}
            )
        ),
        undo=lambda runner: _deleting_runner(runner, said),
    )


@driving(runners.add_runner)
def add_runner(choose):
    race = choose.race()
    free = [bib for bib in BIBS if not race.runners.filter(bib=bib)]
    return _adding_runner(race, {"bib": choose.one(free), "name": choose.name()}, choose.said)


def _deleting_runner(runner, said):
    details = (runner.stated_status, runner.own_start, runner.former_entries)
    details += (runner.drop_reports.exists(),)
    given = {"bib": runner.bib, "name": runner.name, "wave": runner.wave}
    return Write(
        f"delete runner {runner}",
        partial(runners.delete_runner, runner),
        ends=lambda each: each.is_of(runner) or (each.name == "runner" and each.read() == runner),
        undo=lambda _: not any(details) and _adding_runner(runner.race, given, said),
    )


@driving(runners.delete_runner)
def delete_runner(choose):
    return _deleting_runner(choose.runner(), choose.said)


@driving(runners.edit_runner)
def rename_runner(choose):
    return edit(runners.edit_runner, choose.runner(), "name", choose.name())


@driving(runners.edit_runner)
def change_bib(choose):
    runner, bib = choose.runner(), choose.choice(BIBS[-4:] + BIBS)
    write = edit(runners.edit_runner, runner, "bib", bib, can_undo=False)
    write.ends = lambda each: (
        (each.name == "bib" and has(Clip, each, runner=runner))
        or (each.is_of(runner, "time") and _takes_over_times(runner.race, bib))
    )
    return write


@driving(runners.edit_runner)
def set_status(choose):
    runner, status = choose.runner(), choose.choice(["DNF", "DNF", "DNS", "DSQ", ""])
    own, was = fact(runner, "status"), runner.status
    back = Write("as before", partial(runners.edit_runner, runner, {"status": ""}), {own: ""})
    return Write(
        f"{runner}: status = {status!r}",
        partial(runners.edit_runner, runner, {"status": status}, {"status": was}),
        says={own: status},
        based_on=(own,),
        ends=lambda each: status not in Runner.DROPPED and each.is_of(runner, "drop_point"),
        undo=lambda _: not runner.stated_status and was != "DNF" and back,
    )


@driving(runners.edit_runner)
def drop_at_point(choose):
    runner = choose.runner()
    point = choose.point(runner.race)
    wanted = {"status": "DNF", "drop_point": point}
    return Write(
        f"{runner} drops at {point}",
        partial(runners.edit_runner, runner, wanted),
        says={fact(runner, name): value for name, value in wanted.items()},
    )


@driving(runners.edit_runner)
def edit_own_start(choose):
    runner = choose.runner()
    if choose.random() < 0.5:
        return edit(runners.edit_runner, runner, "wave", choose.one(runner.race.waves.all()))
    start = choose.choice([None, START + timedelta(minutes=20), START + timedelta(hours=2)])
    return edit(runners.edit_runner, runner, "own_start", start)


def _moving(runner, target):
    origin = runner.race
    is_lossless = not (runner.wave_id or runner.stated_status)
    return Write(
        f"move {runner} to {target}",
        partial(runners.move_runner, runner, target),
        says={fact(runner, "race"): target},
        ends=lambda each: (
            each.is_of(runner, "wave", "drop_point", "time")
            or (each.name == "point" and has(Clip, each, runner=runner))
        ),
        undo=lambda moved: is_lossless and _moving(again(moved), origin),
    )


@driving(runners.move_runner)
def move_runner(choose):
    runner = choose.runner()
    return _moving(runner, choose.one(runner.race.event.races.exclude(pk=runner.race_id)))


def _overrules(runner_id, point_id, side):
    """A person's word on one side of a point replaces every earlier word on it."""
    return lambda each: (
        each == Fact(Runner, runner_id, "time", (point_id, side))
        or (
            each.name in ("is_chosen", "is_confirmed", "is_set_aside")
            and has(Sighting, each, runner=runner_id, point=point_id, side=side)
        )
    )


@driving(times.type_times)
def type_time(choose):
    runner = choose.runner()
    point, side = choose.point(runner.race), choose.choice(["in", "in", "out"])
    seconds = None if choose.random() < 0.25 else seconds_at(choose, runner.bib, point)
    own, key = fact(runner, "time", point.pk, side), (runner.pk, point.pk, side)
    split = Split.objects.filter(runner=runner, point=point).first()
    old = own.read()
    # A page shows a clock time that has no race time yet as something other than an empty field.
    seen = "" if old is None and getattr(split, f"{side}_sighting_id", None) else old
    return Write(
        f"{runner} at {point} ({side}): {seconds}",
        partial(times.type_times, runner.race, {key: seconds}, None, {key: seen}),
        says={own: seconds},
        based_on=(own,),
        ends=_overrules(*key),
        # A later sighting may fill a time that was cleared.
        noting=lambda: lambda _: seconds is None and choose.said.facts.pop(own, None),
    )


def _noting_reports(said, sightings, wanted):
    said.facts.update({fact(each, "report"): wanted for each in sightings if each})


@driving(times.store_sightings)
def report_sighting(choose):
    race, bib, side = choose.race(), choose.one(BIBS), choose.choice(["in", "in", "out"])
    point = choose.point(race)
    seconds = seconds_at(choose, bib, point)
    time = choose.choice([(GUN + timedelta(seconds=seconds), None), (None, seconds)])

    def send():
        given = {"clock_time": time[0], "elapsed_seconds": time[1]}
        report = checked_sighting(race, point.place, bib, side, "api", **given)
        return times.store_sightings(race, [report])

    report = (point.place_id, bib, side, *time)
    noting = partial(_noting_reports, choose.said, wanted=report)
    return Write(f"{race}: sighting {point.place} {report}", send, noting=lambda: noting)


def _taking_back(race, entry, typed):
    says = {fact(entry.sighting, "is_set_aside"): True} if entry.sighting else {}

    def ends(each):
        in_use = Split.objects.filter(**{f"{typed.side}_sighting": entry.sighting_id or 0}).first()
        return bool(in_use) and each == fact(in_use.runner, "time", in_use.point_id, typed.side)

    taken_back = Typed(typed.key, typed.bib, typed.side, typed.at, taken_back=True)
    send = partial(stations.accept, race, entry.place, [taken_back], None, is_contact=False)
    return Write(f"take back {typed}", send, says, ends=ends)


@driving(stations.accept, stations.receive, stations.apply_inbox, stations.note_contact)
def enter_at_station(choose):
    race, bib = choose.race(), choose.one(BIBS)
    point = choose.point(race)
    at = GUN + timedelta(seconds=seconds_at(choose, bib, point))
    # Two phones never give the very same instant.
    at += timedelta(milliseconds=choose.randrange(1000))
    typed = Typed(choose.name(), bib, choose.choice(["in", "in", "out"]), at)
    stored = Entry.objects.filter(key=typed.key)

    def noted(receipts):
        assert not receipts[0].problem
        if Race.objects.filter(pk=race.pk):
            report = (point.place_id, bib, typed.side, at, None)
            _noting_reports(choose.said, [stored.get().sighting], report)

    return Write(
        f"{race}: station {point.place} {typed}",
        partial(stations.accept, race, point.place, [typed], None, is_contact=True),
        noting=lambda: noted,
        undo=lambda _: _taking_back(race, stored.get(), typed),
    )


@driving(times.take_back)
def take_entry_back(choose):
    entry = choose.one(Entry.objects.exclude(sighting=None).select_related("sighting", "place"))
    sighting = entry.sighting
    typed = Typed(entry.key, sighting.bib, sighting.side, sighting.clock_time)
    return _taking_back(choose.race(), entry, typed)


@driving(times.choose)
def choose_sighting(choose):
    placed = Sighting.objects.exclude(point=None).exclude(runner=None)
    rivals = placed.exclude(standing=Sighting.Standing.OPEN)
    sighting = choose.one((rivals if rivals.exists() else placed).select_related("runner__race"))

    def ends(each):
        now = Sighting.objects.filter(pk=sighting.pk).first() or sighting
        return _overrules(now.runner_id, now.point_id, now.side)(each)

    return Write(
        f"choose sighting {sighting.pk} of {sighting.runner}",
        partial(times.choose, sighting.runner.race, sighting),
        says={fact(sighting, "is_chosen"): True, fact(sighting, "is_set_aside"): False},
        ends=ends,
        # A newer file, or a new start, may still set it aside, and then says so.
        noting=lambda: lambda _: choose.said.facts.pop(fact(sighting, "is_set_aside"), None),
    )


@driving(times.confirm_split)
def confirm_split(choose):
    splits = Split.objects.select_related("runner__race")
    split = choose.one(splits.filter(doubt__gt=0) if splits.filter(doubt__gt=0) else splits)
    seen = {"in_seconds": split.in_seconds, "out_seconds": split.out_seconds}

    def noted(_):
        now = again(split)
        assert now.confirmed
        for pk in filter(None, (now.in_sighting_id or now.out_sighting_id,)):
            choose.said.facts[Fact(Sighting, pk, "is_confirmed")] = True

    send = partial(times.confirm_split, split, seen)
    return Write(f"confirm {split.runner} at {split.point}", send, noting=lambda: noted)


@driving(times.settle_waiting)
def settle_unknown_bib(choose):
    race = choose.race()
    sighting = choose.one(waiting_sightings(race))
    runner = choose.runner(race=race) if choose.random() < 0.7 else None
    says = {fact(sighting, "runner"): runner} if runner else {fact(sighting, "is_set_aside"): True}

    def noted(count):
        if count:
            choose.said.facts |= says

    return Write(
        f"sighting {sighting.pk} of bib {sighting.bib} is {runner}",
        partial(times.settle_waiting, race, Sighting.objects.filter(pk=sighting.pk), runner),
        ends=lambda each: bool(runner and sighting.ruling) and each.is_of(runner, "time"),
        noting=lambda: noted,
    )


@driving(links.link_runner, links.revoke_runner)
def link_runner(choose):
    runner = choose.runner()
    own = fact(runner, "link")
    action = links.revoke_runner if own.read() else links.link_runner
    return Write(f"{action.__name__} {runner}", partial(action, runner), {own: not own.read()})


def _timing_file(choose, race):
    points = choose.sample(list(race.points.all()), min(race.points.count(), 2))
    points = sorted(points, key=lambda point: point.order)
    points += [RecordingPoint(name="Camp", km=45)] * (choose.random() < 0.3)
    points = list({point.name: point for point in points}.values())
    is_by_clock = race.start and choose.random() < 0.5
    names = dict(race.runners.values_list("bib", "name"))
    lines = [",".join(["Bib", "Name", "Status", *(point.name for point in points)])]
    for bib in sorted(choose.sample(BIBS, 4)):
        name = names.get(bib) if bib in names and choose.random() < 0.7 else choose.name()
        cells = []
        for point in points:
            seconds = seconds_at(choose, bib, point)
            cell = START + timedelta(seconds=seconds) if is_by_clock else format_duration(seconds)
            cells.append(str(cell) if choose.random() < 0.8 else "")
        lines.append(",".join([bib, name, choose.choice(["", "", "", "DNF"]), *cells]))
    choices = {"implausible": "accept"} | ({} if is_by_clock else {"time_kind": "elapsed"})
    return "\n".join(lines), choices


def _undoing(record, may_end=lambda each: False):
    return Write(f"undo import {record.pk}", partial(undo.undo_import, record), ends=may_end)


@driving(importing.import_file)
def import_file(choose):
    race = choose.race()
    content, choices = _timing_file(choose, race)
    overwrites = choose.random() < 0.25
    consent = Consent(frozenset([ALL] * overwrites), remove_missing=choose.random() < 0.25)
    bibs = [line.partition(",")[0] for line in content.splitlines()[1:]]

    def ends(each):
        """With consent, it may replace what was typed of its own rows' runners."""
        if not overwrites or each.name not in ("name", "status", "drop_point", "time"):
            return False
        former = has(Runner, each, race=race, former_entries__isnull=False)
        return former or has(Runner, each, race=race, bib__in=bibs)

    return Write(
        f"{race}: import {content!r}, {consent}",
        partial(importing.import_file, race, File("t.csv", content.encode()), choices, consent),
        ends=ends,
        undo=lambda record: record and _undoing(record),
    )


@driving(undo.undo_import)
def undo_import(choose):
    records = TimingImport.objects.filter(race=choose.race()).select_related("race")
    return _undoing(choose.one(list(records.order_by("-pk"))))
