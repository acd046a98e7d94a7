"""Giving out and revoking the links of volunteers and runners."""

from django.db.models import QuerySet
from django.utils.translation import gettext

from ml.errors import InputError
from webapp.actions.core import event_action, fresh
from webapp.audit import codes as common
from webapp.audit.trail import Kind, record
from webapp.footage.labels import surely_theirs
from webapp.footage.models import Clip
from webapp.jobs.models import Job
from webapp.jobs.queue import enqueue
from webapp.races.audit import record_for_runner
from webapp.races.course import stations_of
from webapp.races.models import Event, Place, Race, Runner
from webapp.sharing import codes
from webapp.sharing.models import RunnerLink, VolunteerLink
from webapp.sharing.station_links import station_links

_OPEN, _REVOKED = common.OPEN(), common.REVOKED()
_OWN_LINK, _ALL_LINKS = codes.OWN_LINK(), codes.RUNNERS_LINKS()


def link_volunteer(
    race: Race, place: Place, note: str = "", submission: str | None = None
) -> VolunteerLink:
    with event_action(race.event_id):
        if not fresh(race).points.filter(place=place).exists():
            sentence = gettext("{race} does not pass {place}.")
            raise InputError(sentence.format(race=race, place=place))
        link, is_new = VolunteerLink.create_once(submission, race=race, place=place, note=note)
        if is_new:
            record(race, Kind.PERMISSION, link.coded, new=_OPEN)
        return link


def link_all_stations(event: Event) -> list[VolunteerLink]:
    """One link for each place, which serves every race there. A place that has one keeps it."""
    with event_action(event.pk):
        links = station_links(event)
        return [
            links.get(place.pk) or link_volunteer(points[0].race, place)
            for place, points in stations_of(event)
        ]


def revoke_volunteer(link: VolunteerLink) -> None:
    with event_action(link.race.event_id):
        if stored := VolunteerLink.objects.filter(pk=link.pk).first():
            record(link.race, Kind.PERMISSION, stored.coded, _OPEN, _REVOKED)
            stored.delete()


def link_runner(runner: Runner) -> RunnerLink:
    with event_action(runner.race.event_id):
        runner = fresh(runner)
        link, is_new = RunnerLink.objects.get_or_create(runner=runner)
        if is_new:
            record_for_runner(runner, Kind.PERMISSION, _OWN_LINK, new=_OPEN)
        return link


def revoke_runner(runner: Runner) -> None:
    with event_action(runner.race.event_id):
        if RunnerLink.objects.filter(runner=runner).delete()[0]:
            record_for_runner(fresh(runner), Kind.PERMISSION, _OWN_LINK, _OPEN, _REVOKED)


def link_all_runners(race: Race) -> QuerySet[RunnerLink]:
    """Those who have a link keep it."""
    with event_action(race.event_id):
        if new := [RunnerLink(runner=runner) for runner in race.runners.filter(link=None)]:
            RunnerLink.objects.bulk_create(new, batch_size=300)
            record(race, Kind.PERMISSION, _ALL_LINKS, new=codes.COUNT_MADE(count=len(new)))
    return RunnerLink.objects.filter(runner__race=race)


def revoke_all_runners(race: Race) -> None:
    with event_action(race.event_id):
        if count := RunnerLink.objects.filter(runner__race=race).delete()[0]:
            record(race, Kind.PERMISSION, _ALL_LINKS, codes.COUNT_OPEN(count=count), _REVOKED)


def shared_clips(runner: Runner) -> QuerySet[Clip]:
    """Asked at each request, so that a clip leaves a link as soon as its match is corrected."""
    return surely_theirs(runner.clips.all()).exclude(track=None).exclude(recording__file="")


def request_blurring(clip: Clip) -> bool:
    """Whether the blurred video is on its way. Most runners never look, so none is made ahead."""
    key = str(clip.track_id)
    job = clip.jobs.filter(kind="blur", key__endswith=f"/{key}").first()
    if job is None or job.status == Job.Status.DONE:
        job = enqueue("blur", clip.race_id, clip_id=clip.pk, key=key)
    return job.is_pending
