"""How much other work an action would remove or set aside, to be said before it is done."""

from typing import NamedTuple

from django.db.models import Q
from django.utils.translation import ngettext_lazy

from webapp.actions.models import borrowers
from webapp.actions.runners import counterparts
from webapp.analysis.models import Model
from webapp.races.models import Race, RecordingPoint, Runner, Sighting, Split
from webapp.sharing.models import RunnerLink, VolunteerLink

_SENTENCES = {
    "runners_removed": ngettext_lazy(
        "{count:,} runner will be deleted.", "{count:,} runners will be deleted.", "count"
    ),
    "times_removed": ngettext_lazy(
        "{count:,} time will be deleted.", "{count:,} times will be deleted.", "count"
    ),
    "clips_removed": ngettext_lazy(
        "{count:,} clip will be deleted.", "{count:,} clips will be deleted.", "count"
    ),
    "models_removed": ngettext_lazy(
        "{count:,} model will be deleted.", "{count:,} models will be deleted.", "count"
    ),
    "details_removed": ngettext_lazy(
        "{count:,} detail will be lost, such as a status, a wave or a cut-off.",
        "{count:,} details will be lost, such as a status, a wave or a cut-off.",
        "count",
    ),
    "links_closed": ngettext_lazy(
        "{count:,} link will stop working.", "{count:,} links will stop working.", "count"
    ),
    "sightings_waiting": ngettext_lazy(
        "{count:,} sighting will be kept, but give no split until the runner and point are back.",
        "{count:,} sightings will be kept, but give no split until the runner and point are back.",
        "count",
    ),
    "clips_relabelled": ngettext_lazy(
        "{count:,} clip will be kept, but lose the time that it is trained on.",
        "{count:,} clips will be kept, but lose the time that they are trained on.",
        "count",
    ),
    "drops_moved": ngettext_lazy(
        "{count:,} drop will move to an earlier point.",
        "{count:,} drops will move to an earlier point.",
        "count",
    ),
    "races_losing_model": ngettext_lazy(
        "{count:,} other race uses one of these models, and will go back to its own.",
        "{count:,} other races use one of these models, and will go back to their own.",
        "count",
    ),
}


class Impact(NamedTuple):
    runners_removed: int = 0
    times_removed: int = 0
    clips_removed: int = 0
    models_removed: int = 0
    details_removed: int = 0
    links_closed: int = 0
    sightings_waiting: int = 0
    clips_relabelled: int = 0
    drops_moved: int = 0
    races_losing_model: int = 0

    @property
    def sentences(self) -> list[str]:
        counts = self._asdict().items()
        return [_SENTENCES[name].format(count=count) for name, count in counts if count]


def of_deleting_runner(runner: Runner) -> Impact:
    counting = runner.sightings.filter(standing__in=Sighting.IN_PLAY)
    # With no bib, nothing could find its runner again.
    lost = 0 if runner.bib else counting.filter(bib="").count()
    details = (runner.stated_status, runner.wave_id, runner.own_start)
    said = (runner.notes.all(), runner.drop_reports.filter(place=None, is_withdrawn=False))
    return Impact(
        times_removed=lost,
        details_removed=sum(map(bool, details)) + sum(rows.count() for rows in said),
        links_closed=RunnerLink.objects.filter(runner=runner).count(),
        sightings_waiting=counting.count() - lost,
        clips_relabelled=runner.clips.count(),
    )


def of_moving_runner(runner: Runner, target: Race) -> Impact:
    same_visits = counterparts(runner.race, target)
    left = Q(point__isnull=False) & ~Q(point__in=same_visits)
    drop_point_id = runner.drop_point_id
    return Impact(
        details_removed=int(bool(runner.wave_id)),
        sightings_waiting=runner.sightings.filter(left, standing__in=Sighting.IN_PLAY).count(),
        clips_relabelled=runner.clips.filter(left).count(),
        drops_moved=int(bool(drop_point_id) and drop_point_id not in same_visits),
    )


def of_removing_point(point: RecordingPoint) -> Impact:
    return Impact(
        details_removed=int(point.cutoff_seconds is not None),
        sightings_waiting=point.sightings.count(),
        clips_relabelled=point.clips.count(),
        drops_moved=point.drops.count(),
    )


def of_deleting_race(race: Race) -> Impact:
    links = (RunnerLink.objects.filter(runner__race=race), VolunteerLink.objects.filter(race=race))
    return Impact(
        runners_removed=race.runners.count(),
        times_removed=Split.objects.filter(point__in=race.points.values("pk")).count(),
        clips_removed=race.clips.count(),
        models_removed=Model.objects.filter(race=race).count(),
        links_closed=sum(each.count() for each in links),
        races_losing_model=borrowers(race).count(),
    )
