"""Turning sightings into splits."""

from django.db.models import Q

from webapp.races.models import Race, RecordingPoint, Runner, Side, Sighting, Split


def accept(runner: Runner, point: RecordingPoint, side: str, sighting: Sighting | None) -> None:
    """Make a sighting the runner's time on one side of a point, or with None remove that time."""
    split, _ = Split.objects.get_or_create(runner=runner, point=point)
    setattr(split, f"{side}_sighting", sighting)
    setattr(split, f"{side}_seconds", sighting and sighting.crt_seconds(runner.start))
    split.confirmed = False
    if split.in_sighting_id or split.out_sighting_id:
        split.save()
    else:
        split.delete()


def type_time(
    runner: Runner, point: RecordingPoint, side: str, seconds: float | None, user_id: int | None
) -> None:
    sighting = None
    if seconds is not None:
        sighting = runner.sightings.create(
            place_id=point.place_id,
            point=point,
            bib=runner.bib,
            side=side,
            source=Sighting.Source.TYPED,
            elapsed_seconds=seconds,
            created_by_id=user_id,
        )
    accept(runner, point, side, sighting)


def recount_clock_splits(race: Race) -> None:
    """After a start has moved: splits that were given as clock times have another CRT."""
    given_by_clock = Q(in_sighting__clock_time__isnull=False)
    given_by_clock |= Q(out_sighting__clock_time__isnull=False)
    starts = {runner.pk: runner.start for runner in race.runners.select_related("wave")}
    splits = Split.objects.filter(given_by_clock, point__race=race)
    changed = []
    for split in splits.select_related("in_sighting", "out_sighting"):
        before = (split.in_seconds, split.out_seconds)
        for side in Side:
            if sighting := getattr(split, f"{side}_sighting"):
                setattr(split, f"{side}_seconds", sighting.crt_seconds(starts[split.runner_id]))
        if before != (split.in_seconds, split.out_seconds):
            changed.append(split)
    Split.objects.bulk_update(changed, ["in_seconds", "out_seconds"], batch_size=500)
