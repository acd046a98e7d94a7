"""Which rows are a race's, and which of its event's rows it needs."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

from django.db.models import Max, Model, Q, QuerySet

from ml.errors import InputError
from webapp.analysis import models as analysis
from webapp.analysis import team_models
from webapp.analysis.studies import OTHER_RACE
from webapp.archive.tables import JOB_ARGUMENTS, Row
from webapp.footage.models import (
    CameraSetup,
    Clip,
    Erasure,
    Passage,
    Recording,
    RecoveredIndex,
    Scan,
    ScanPart,
    Statement,
    Track,
)
from webapp.footage.scans import race_scans
from webapp.jobs.models import Job
from webapp.races import models as races
from webapp.races.models import NAME_LENGTH, Race
from webapp.sharing.models import Retention
from webapp.stations.drops import drops_of
from webapp.stations.models import Closure, Drop, Note

Rows = dict[type[Model], QuerySet[Any]]


def shared_scans(race: Race) -> QuerySet[Scan]:
    """Its raw recordings that other races' runners pass through too."""
    others = race.event.races.exclude(pk=race.pk)
    places = races.RecordingPoint.objects.filter(race__in=others).values("place")
    clips = Clip.objects.filter(race__in=others).values("recording")
    return _scans(race).filter(Q(recording__camera__place__in=places) | Q(recording__in=clips))


def _scans(race: Race) -> QuerySet[Scan]:
    own = Q(pk__in=race_scans(race).values("pk")) | Q(pk__in=race.clips.values("recording"))
    return Scan.objects.filter(own)


def _scans_left_behind(race: Race, with_shared: bool) -> set[int]:
    return set() if with_shared else set(shared_scans(race).values_list("pk", flat=True))


def rows_of(race: Race, with_shared: bool = False) -> Rows:
    """`with_shared` brings the `shared_scans` too, and so other races' runners on video."""
    left_behind = _scans_left_behind(race, with_shared)
    footage = _footage(race, left_behind)
    sightings = _sightings(race)
    drops = drops_of(race)
    notes = Note.objects.filter(runner__race=race)
    cameras = races.Camera.objects.filter(
        Q(place__in=race.points.values("place")) | Q(pk__in=footage[Recording].values("camera"))
    )
    # A runner who came from another race keeps their sightings at its places.
    places = race.event.places.filter(
        Q(pk__in=race.points.values("place"))
        | Q(pk__in=cameras.values("place"))
        | Q(pk__in=sightings.values("place"))
        | Q(pk__in=drops.values("place"))
        | Q(pk__in=notes.values("place"))
    )
    # A camera's and a raw recording's jobs may be under any race that they show.
    jobs = Job.objects.filter(race__event=race.event_id, kind__in=JOB_ARGUMENTS)
    jobs = jobs.filter(Q(clip=None) | Q(clip__race=race)).exclude(status=Job.Status.DONE)
    jobs = jobs.exclude(clip__recording__in=left_behind)
    is_shared = Q(arguments__has_any_keys=["scan", "camera"])
    return {
        races.Event: races.Event.objects.filter(pk=race.event_id),
        Race: Race.objects.filter(pk=race.pk),
        Retention: Retention.objects.filter(race=race),
        races.Wave: race.waves.all(),
        races.Place: places,
        races.RecordingPoint: race.points.all(),
        races.Route: races.Route.objects.filter(race=race),
        races.Runner: race.runners.all(),
        races.TimingImport: race.imports.all(),
        races.Sighting: sightings,
        races.Split: races.Split.objects.filter(runner__race=race, point__race=race),
        Closure: Closure.objects.filter(point__race=race),
        Drop: drops,
        Note: notes,
        races.Camera: cameras,
        CameraSetup: CameraSetup.objects.filter(camera__in=cameras),
        **footage,
        **_analysis(race, jobs),
        Job: jobs.filter(Q(race=race) | is_shared),
    }


def _sightings(race: Race) -> QuerySet[races.Sighting]:
    """With those of unknown bibs at its places, unless something ties one to another race."""
    others = races.Runner.objects.filter(race__event=race.event_id).exclude(race=race)
    foreign_bibs = others.exclude(bib__in=race.runners.values("bib")).exclude(bib="").values("bib")
    unknown = Q(runner=None, place__in=race.points.values("place")) & ~Q(bib__in=foreign_bibs)
    unknown &= Q(reported_in=None) | Q(reported_in=race)
    unknown &= Q(point=None) | Q(point__race=race)
    return races.Sighting.objects.filter(Q(runner__in=race.runners.values("pk")) | unknown)


def _footage(race: Race, left_behind: set[int]) -> Rows:
    """Of a recording that is left behind, the race's embedded clips come without its video."""
    scans = _scans(race).exclude(pk__in=left_behind)
    clips = race.clips.exclude(recording__in=left_behind, embeddings=None)
    recordings = Recording.objects.filter(
        Q(pk__in=clips.values("recording")) | Q(pk__in=scans.values("pk"))
    )
    passages = Passage.objects.filter(Q(clip=None) | Q(clip__race=race), scan__in=scans)
    # The people in a single runner's video, but for one that is another race's clip.
    taken = Clip.objects.filter(recording__in=recordings).exclude(track=None).values("track")
    in_view = Q(passage=None) & ~Q(recording__in=left_behind) & ~Q(pk__in=taken)
    tracks = Track.objects.filter(recording__in=recordings).filter(
        in_view | Q(pk__in=clips.values("track")) | Q(passage__in=passages.values("pk"))
    )
    # A bib with no race may be anyone's where races share the place.
    is_ownerless = Q(race=None) & (Q(bib="") | ~Q(recording__in=shared_scans(race).values("pk")))
    statements = Statement.objects.filter(
        Q(race=race) | is_ownerless,
        Q(passage=None) | Q(passage__in=passages.values("pk")),
        recording__in=scans.values("pk"),
    )
    return {
        Recording: recordings,
        RecoveredIndex: RecoveredIndex.objects.filter(recording__in=recordings),
        Scan: scans,
        ScanPart: ScanPart.objects.filter(scan__in=scans),
        Track: tracks,
        Clip: clips,
        Passage: passages,
        Statement: statements,
        # They name nobody, and must hold wherever these files are uploaded again.
        Erasure: Erasure.objects.filter(event=race.event_id),
    }


def _analysis(race: Race, jobs: QuerySet[Job]) -> Rows:
    """With the model that it has pinned or borrowed, which may be another race's or the team's."""
    current = analysis.Analysis.objects.filter(race=race)
    used = current.values_list("model", "pinned_model", "borrowed_model").first() or ()
    models = analysis.Model.objects.filter(Q(race=race) | Q(pk__in=list(filter(None, used))))
    embeddings = analysis.Embedding.objects.filter(clip__race=race)
    study = analysis.Study.objects.filter(race=race)
    due = jobs.filter(race=race, kind="embed_context").values_list("arguments", flat=True)
    recipe_ids = {
        *(pk for rows in (current, models, embeddings, study) for pk in _recipe_ids(rows)),
        *(pk for own in study.values_list("backbone_recipes", flat=True) for pk in own or ()),
        *(arguments["recipe"] for arguments in due),
    }
    files = analysis.StudyFile.objects.filter(study__race=race)
    return {
        analysis.Recipe: analysis.Recipe.objects.filter(pk__in=recipe_ids),
        analysis.Embedding: embeddings,
        analysis.Model: models,
        analysis.Report: race.reports.filter(model__in=models.values("pk")),
        analysis.Prediction: analysis.Prediction.objects.filter(
            model__in=models.values("pk"), clip__race=race
        ),
        analysis.Analysis: current,
        analysis.Study: study,
        analysis.StudyFile: files.exclude(name__in=OTHER_RACE),
        analysis.StudyPiece: analysis.StudyPiece.objects.filter(study__race=race),
    }


def _recipe_ids(rows: QuerySet[Any]) -> QuerySet[Any, str]:
    return rows.order_by().values_list("recipe", flat=True).distinct()


def adoptions(race: Race, with_shared: bool = False) -> dict[type[Model], Callable[[Row], Row]]:
    """How a row that the race shares or borrows becomes its own."""
    left_behind = _scans_left_behind(race, with_shared)
    hashes = set(Recording.objects.filter(pk__in=left_behind).values_list("sha256", flat=True))
    bibs = cache(lambda: dict(race.runners.values_list("pk", "bib")))

    def without_shared_video(row: Row) -> Row:
        return row | {"file": ""} if row["sha256"] in hashes else row

    def labelled_without_passage(row: Row) -> Row:
        """Or its bib and point would be read from the recording's name."""
        as_said = {"bib_is_typed": True, "point_is_chosen": True}
        return row | as_said if row["recording"] in left_behind else row

    def with_its_runner(row: Row) -> Row:
        """The bib that a runner wore in another race cannot find them again without that race."""
        is_foreign = row["runner"] and row["reported_in"] not in (None, race.pk)
        if is_foreign and not (row["point"] and row["lookup_bib"] == bibs()[row["runner"]]):
            return row | {"lookup_bib": ""}
        return row

    def own(row: Row) -> Row:
        return row | {"race": race.pk}

    def own_model(row: Row) -> Row:
        """Another race's estimate comes as a team's model, which knows no clip."""
        if row["race"] in (race.pk, None):
            return row
        lent = analysis.Model.objects.defer("arrays").get(race=row["race"], version=row["version"])
        with suppress(InputError):
            fields = team_models.as_fields(team_models.travelling(lent))
            return row | fields | {"race": None, "name": lent.origin[:NAME_LENGTH]}
        last = race.fitted_models.aggregate(last=Max("version", default=0))["last"]
        return own(row) | {"version": last + 1}

    def unclaimed(row: Row) -> Row:
        is_running = row["status"] == Job.Status.RUNNING
        return row | {"status": Job.Status.WAITING.value} if is_running else row

    return {
        races.TimingImport: own,
        races.Sighting: with_its_runner,
        Scan: own,
        analysis.Model: own_model,
        Job: unclaimed,
        Recording: without_shared_video,
        Clip: labelled_without_passage,
    }
