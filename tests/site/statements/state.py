"""What is stored, as plain values: every row, what people are shown, and that after a rebuild."""

from datetime import UTC, datetime

from django.apps import apps
from django.db import connection, transaction

from tests.site.statements.filmed import work
from webapp.actions.core import event_action
from webapp.actions.rebuilding import rebuild_footage
from webapp.actions.times import rebuild_timing
from webapp.analysis.models import Analysis
from webapp.analysis.versions import choose_model
from webapp.footage.models import CameraSetup, Clip, Passage, Scan, Statement
from webapp.jobs.models import Job
from webapp.races.models import (
    Camera,
    Event,
    Race,
    RecordingPoint,
    Runner,
    Sighting,
    Split,
    TimingStamp,
    Wave,
)
from webapp.stations.models import Drop

_WRONG_INSTANT = datetime(1999, 1, 1, tzinfo=UTC)


def every_row():
    """By table."""
    rows = {}
    with connection.cursor() as cursor:
        for model in apps.get_models(include_auto_created=True):
            if not model._meta.db_table.startswith(("auth_", "axes_", "django_content")):
                cursor.execute(f'SELECT * FROM "{model._meta.db_table}" ORDER BY 1')
                rows[model._meta.db_table] = cursor.fetchall()
    return rows


def _rows(rows, fields):
    rounded = (
        tuple(round(each, 3) if isinstance(each, float) else each for each in row)
        for row in rows.order_by().values_list(*fields.split())
    )
    return sorted(rounded, key=repr)


def shown_timing():
    """By names and bibs, since a runner or a point that comes back has another id."""
    return {
        "races": _rows(Race.objects, "name start event__time_zone"),
        "waves": _rows(Wave.objects, "race__name name start"),
        "points": _rows(
            RecordingPoint.objects,
            "race__name order name km route_km climb_m cutoff_seconds place__name",
        ),
        "runners": _rows(
            Runner.objects,
            "race__name bib name wave__name own_start status drop_point__name drop_seconds",
        ),
        "splits": _rows(
            Split.objects,
            "point__race__name runner__bib point__name in_seconds out_seconds doubt confirmed",
        ),
    }


def shown_footage():
    """Without the matcher's opinion under a person's verdict, which nobody is shown."""
    where = "scan__recording__name seconds"
    return {
        "passages": _rows(Passage.objects, f"{where} verdict clip__runner__bib clip__point__name"),
        "doubts": _rows(Passage.objects.filter(verdict=""), f"{where} doubt"),
        "uploads": _rows(
            Clip.objects.filter(passage=None),
            "race__name recording__name bib runner__bib point__name track__start_frame",
        ),
        "scans": _rows(
            Scan.objects, "recording__name recording__camera__place__name start_seconds"
        ),
        "clocks": _rows(
            Camera.objects.filter(recordings__scan__isnull=False).distinct(),
            "place__name name side setup__clock clock_offset_seconds",
        ),
        "statements": _rows(
            Statement.objects.exclude(recording__scan=None), "pk bib passage__seconds waits_for"
        ),
        "models": _rows(Analysis.objects, "race__name model is_pinned"),
    }


def shown():
    return shown_timing() | shown_footage()


def assert_same(before, after, complaint):
    differences = {
        name: (
            [row for row in rows if row not in after[name]],
            [row for row in after[name] if row not in rows],
        )
        for name, rows in before.items()
        if rows != after[name]
    }
    assert not differences, f"{complaint}: {differences}"


def _derived(with_footage):
    sightings = _rows(Sighting.objects, "pk runner point standing clock_time")
    accepted = _rows(Split.objects, "in_sighting out_sighting")
    footage = shown_footage() if with_footage else {}
    return shown_timing() | {"sightings": sightings, "accepted": accepted} | footage


def _wipe_timing():
    Split.objects.all().delete()
    TimingStamp.objects.all().delete()
    Sighting.objects.exclude(runner=None).update(standing=Sighting.Standing.DISPUTED)
    Sighting.objects.filter(point_is_inferred=True).update(point=None)
    by_bib = Sighting.objects.exclude(lookup_bib="").exclude(runner=None)
    by_bib.update(runner=None)
    Sighting.objects.exclude(wall_time="").update(clock_time=_WRONG_INSTANT)
    Drop.objects.exclude(bib="").update(runner=None)
    Runner.objects.update(status="DSQ", drop_point=None, drop_seconds=1)
    Runner.objects.exclude(wall_own_start="").update(own_start=_WRONG_INSTANT)
    for model in (Race, Wave):
        model.objects.exclude(wall_start="").update(start=_WRONG_INSTANT)
    RecordingPoint.objects.exclude(wall_cutoff="").update(cutoff_seconds=1)
    RecordingPoint.objects.exclude(route_km=None).update(route_km=1, climb_m=1)


def _wipe_footage():
    # A time that was taken from a recording stays as it is once that recording is deleted.
    filmed = Statement.objects.exclude(recording__scan=None).values("sighting")
    Sighting.objects.filter(pk__in=filmed).update(is_suspended=True)
    Clip.objects.exclude(passage=None).update(runner=None, point=None, bib="")
    Passage.objects.update(verdict="", doubt="", candidates=[])
    Statement.objects.update(passage=None, waits_for="")
    Scan.objects.update(start_seconds=None)
    CameraSetup.objects.update(clock="", agreeing_runners=0)
    Camera.objects.update(clock_offset_seconds=1)
    Analysis.objects.update(model=None, is_pinned=False)


def assert_equals_a_rebuild(*, with_footage):
    """Footage is up to date only once the jobs have run. The rebuild is rolled back."""
    stored = _derived(with_footage)
    with transaction.atomic():
        _wipe_timing()
        if with_footage:
            _wipe_footage()
        # No write changes the earlier edition's timing.
        for event in Event.objects.exclude(name="Earlier"):
            with event_action(event.pk):
                for race in event.races.all():
                    rebuild_timing(race)
        if with_footage:
            for race in Race.objects.exclude(scans=None):
                rebuild_footage(race)
            Job.objects.filter(kind="train").update(status=Job.Status.DONE)
            work()
            for race in Race.objects.exclude(analysis=None):
                choose_model(race)
        rebuilt = _derived(with_footage)
        transaction.set_rollback(True)
    assert_same(stored, rebuilt, "stored state differs from a rebuild")
