"""What a race shows, in a form that holds no ids, so that two sites can be compared."""

import csv
import hashlib
import io

from django.apps import apps
from django.db.models import Q
from django.test import Client
from django.urls import reverse

from tests.site.api.steps import program
from tests.site.test_access import ROUTES
from webapp.accounts.models import Role, User
from webapp.analysis.models import Analysis, Embedding, Prediction, Study
from webapp.footage.models import Passage, Recording, Track
from webapp.footage.scans import race_scans
from webapp.races.models import Camera, Sighting, Split
from webapp.sharing.models import RunnerLink, VolunteerLink

_HOST = {"SERVER_NAME": "127.0.0.1"}


def row_counts():
    models = apps.get_models(include_auto_created=True)
    return {model._meta.label: model._base_manager.count() for model in models}


def links():
    return [
        link.get_absolute_url() for m in (RunnerLink, VolunteerLink) for link in m.objects.all()
    ]


def visitor(race):
    user, _ = User.objects.get_or_create(email=f"visitor{race.event.team_id}@example.org")
    race.event.team.memberships.get_or_create(user=user, role=Role.OWNER)
    client = Client(**_HOST)
    client.force_login(user)
    return client


def _sha256(file):
    with file.open() as content:
        return hashlib.sha256(content.read()).hexdigest()


def _recordings(race):
    own = Q(clips__race=race) | Q(scan__in=race_scans(race))
    return Recording.objects.filter(own).distinct().order_by("pk")


def _tracks(race):
    tracks = Track.objects.filter(recording__in=_recordings(race)).order_by("pk")
    return tracks.filter(Q(passage__clip=None) | Q(passage__clip__race=race))


def file_hashes(race):
    hashes = {f"{each.name} file": _sha256(each.file) for each in _recordings(race) if each.file}
    hashes |= {f"{scan.recording.name} still": _sha256(scan.still) for scan in race_scans(race)}
    for number, track in enumerate(_tracks(race)):
        files = {kind: getattr(track, kind) for kind in Track.PREVIEWS}
        hashes |= {f"track {number} {kind}": _sha256(file) for kind, file in files.items() if file}
    return hashes


def summary(race):
    client = visitor(race)

    def table(page):
        content = client.get(reverse(page, args=[race.pk])).getvalue().decode("utf-8-sig")
        return list(csv.DictReader(io.StringIO(content)))

    return {
        "leaderboard": table("leaderboard_csv"),
        "timing": table("timing_csv"),
        "report": race.reports.get(model=Analysis.objects.get(race=race).model_id).evaluation,
        "study": Study.objects.get(race=race).results,
        "files": file_hashes(race),
    }


def addresses(race):
    """Of every page and API resource of a race, with the name of each."""
    things = {
        "race_id": [race],
        "runner_id": race.runners.filter(bib__in=["007", "52", "2", "4", "17", "21"])
        or race.runners.all()[:1],
        "place_id": race.event.places.all()[:1],
        "point_id": race.points.all()[:1],
        "wave_id": race.waves.all()[:1],
        "split_id": Split.objects.filter(point__race=race)[:1],
        "sighting_id": Sighting.objects.filter(runner__race=race)[:1],
        "import_id": race.imports.all()[:1],
        "clip_id": race.clips.order_by("pk")[:2],
        "recording_id": _recordings(race)[:1],
        "track_id": _tracks(race)[1:2],
        "scan_id": race_scans(race),
        "camera_id": Camera.objects.filter(place__event=race.event),
        "passage_id": Passage.objects.filter(track__in=_tracks(race))[:4],
        "job_id": race.jobs.all()[:1],
        "model_id": race.fitted_models.all()[:1],
        "report_id": race.reports.all()[:1],
        "prediction_id": Prediction.objects.filter(clip__race=race)[:1],
        "embedding_id": Embedding.objects.filter(clip__race=race)[:1],
        "study_id": Study.objects.filter(race=race),
    }
    values = {name: [each.pk for each in found] for name, found in things.items()}
    values |= {"kind": ["video"], "file_name": ["table1.csv"]}
    names = {}
    for name, parameters in ROUTES.items():
        # A model of the first recipe is refused a file.
        if (
            name != "api:models-file"
            and "race_id" in parameters
            and all(map(values.get, parameters))
        ):
            for last in values[parameters[-1]]:
                given = {each: values[each][0] for each in parameters} | {parameters[-1]: last}
                names[reverse(name, kwargs=given)] = name
    return names


def open_pages(race):
    """Gets all of `addresses`. Returns the worst status under each name."""
    member, key, statuses = visitor(race), program(race.event.team, Role.OWNER), {}
    for path, name in addresses(race).items():
        response = (key if name.startswith("api:") else member).get(path, **_HOST)
        response.getvalue()
        statuses[name] = max(response.status_code, statuses.get(name, 0))
    return statuses
