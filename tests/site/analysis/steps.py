from ml.encoders import gait
from tests.site.direct_writes import labels_changed
from tests.site.support import embedded_clip, run_jobs
from webapp.analysis.models import Analysis, packed, unpacked
from webapp.races.stamps import renew_stamp


def film_runners(race, bibs, pace=1.0):
    """The same bib at the same pace gives the same embeddings, as the same video would."""
    for bib in bibs:
        for point in race.points.all():
            embedded_clip(race, str(bib), point, pace * (26000 + 1500 * bib) * point.km / 84)
    # Its runners were made directly, and no action has told the cached splits of them.
    renew_stamp(race)
    labels_changed(race)
    run_jobs()


def alter(clip, change):
    embedding = clip.embeddings.get(context="sb")
    vectors = unpacked(embedding.vectors)
    change(vectors)
    embedding.vectors = packed(vectors)
    embedding.save()


def moves(clip, measures):
    alter(clip, lambda vectors: vectors["gait"].put(range(gait.MAP), measures))
    labels_changed(clip.race)


def model_of(race):
    return Analysis.objects.get(race=race).model


def later_edition(race):
    """The same course in the same team, with no clips."""
    event = race.event.team.events.create(name="Next year", time_zone=race.event.time_zone)
    later = event.races.create(name="Next year")
    for point in race.points.all():
        place = event.places.create(name=point.name)
        later.points.create(place=place, name=point.name, order=point.order, km=point.km)
    return later
