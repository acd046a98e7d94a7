"""Giving out and revoking the links of volunteers and runners."""

from django.db import transaction
from django.db.models import QuerySet

from ml.errors import InputError
from webapp.audit.trail import Kind, record, record_for_runner
from webapp.footage.models import Clip
from webapp.jobs.models import Job
from webapp.jobs.queue import enqueue
from webapp.races.models import Place, Race, Runner
from webapp.sharing.models import RunnerLink, VolunteerLink


@transaction.atomic
def link_volunteer(race: Race, place: Place, note: str = "") -> VolunteerLink:
    if not race.points.filter(place=place).exists():
        raise InputError(f"{race} does not pass {place}.")
    link = race.volunteer_links.create(place=place, note=note)
    record(race, Kind.PERMISSION, str(link), new="Open")
    return link


@transaction.atomic
def revoke_volunteer(link: VolunteerLink) -> None:
    record(link.race, Kind.PERMISSION, str(link), "Open", "Revoked")
    link.delete()


@transaction.atomic
def link_runner(runner: Runner) -> RunnerLink:
    link, is_new = RunnerLink.objects.get_or_create(runner=runner)
    if is_new:
        record_for_runner(runner, Kind.PERMISSION, "own link", new="Open")
    return link


@transaction.atomic
def revoke_runner(runner: Runner) -> None:
    if RunnerLink.objects.filter(runner=runner).delete()[0]:
        record_for_runner(runner, Kind.PERMISSION, "own link", "Open", "Revoked")


@transaction.atomic
def link_all_runners(race: Race) -> QuerySet[RunnerLink]:
    """Those who have a link keep it."""
    new = [RunnerLink(runner=runner) for runner in race.runners.filter(link=None)]
    RunnerLink.objects.bulk_create(new, batch_size=300, ignore_conflicts=True)
    if new:
        record(race, Kind.PERMISSION, "Runners' own links", new=f"{len(new)} made")
    return RunnerLink.objects.filter(runner__race=race)


@transaction.atomic
def revoke_all_runners(race: Race) -> None:
    if count := RunnerLink.objects.filter(runner__race=race).delete()[0]:
        record(race, Kind.PERMISSION, "Runners' own links", f"{count} open", "Revoked")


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
