"""Giving out and revoking the links of volunteers and runners."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext

from ml.errors import InputError
from webapp.audit import codes as common
from webapp.audit.trail import Kind, record
from webapp.footage.models import Clip
from webapp.jobs.models import Job
from webapp.jobs.queue import enqueue
from webapp.races.audit import record_for_runner
from webapp.races.models import Place, Race, Runner
from webapp.sharing import codes
from webapp.sharing.models import RunnerLink, VolunteerLink

_OPEN, _REVOKED = common.OPEN(), common.REVOKED()
_OWN_LINK, _ALL_LINKS = codes.OWN_LINK(), codes.RUNNERS_LINKS()


@transaction.atomic
def link_volunteer(race: Race, place: Place, note: str = "") -> VolunteerLink:
    if not race.points.filter(place=place).exists():
        raise InputError(gettext("{race} does not pass {place}.").format(race=race, place=place))
    link = race.volunteer_links.create(place=place, note=note)
    record(race, Kind.PERMISSION, link.coded, new=_OPEN)
    return link


@transaction.atomic
def revoke_volunteer(link: VolunteerLink) -> None:
    record(link.race, Kind.PERMISSION, link.coded, _OPEN, _REVOKED)
    link.delete()


@transaction.atomic
def link_runner(runner: Runner) -> RunnerLink:
    link, is_new = RunnerLink.objects.get_or_create(runner=runner)
    if is_new:
        record_for_runner(runner, Kind.PERMISSION, _OWN_LINK, new=_OPEN)
    return link


@transaction.atomic
def revoke_runner(runner: Runner) -> None:
    if RunnerLink.objects.filter(runner=runner).delete()[0]:
        record_for_runner(runner, Kind.PERMISSION, _OWN_LINK, _OPEN, _REVOKED)


@transaction.atomic
def link_all_runners(race: Race) -> QuerySet[RunnerLink]:
    """Those who have a link keep it."""
    new = [RunnerLink(runner=runner) for runner in race.runners.filter(link=None)]
    RunnerLink.objects.bulk_create(new, batch_size=300, ignore_conflicts=True)
    if new:
        made = codes.COUNT_MADE(count=len(new))
        record(race, Kind.PERMISSION, _ALL_LINKS, new=made)
    return RunnerLink.objects.filter(runner__race=race)


@transaction.atomic
def revoke_all_runners(race: Race) -> None:
    if count := RunnerLink.objects.filter(runner__race=race).delete()[0]:
        old = codes.COUNT_OPEN(count=count)
        record(race, Kind.PERMISSION, _ALL_LINKS, old, _REVOKED)


def shared_clips(runner: Runner) -> QuerySet[Clip]:
    """Asked at each request, so that a clip leaves a link as soon as its match is corrected."""
    return runner.clips.exclude(track=None).exclude(recording__file="")


def request_blurring(clip: Clip) -> bool:
    """Whether the blurred video is on its way. Most runners never look, so none is made ahead."""
    key = str(clip.track_id)
    job = clip.jobs.filter(kind="blur", key__endswith=f"/{key}").first()
    if job is None or job.status == Job.Status.DONE:
        job = enqueue("blur", clip.race_id, clip_id=clip.pk, key=key)
    return job.is_pending
