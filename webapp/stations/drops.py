"""Whose drop a station has reported. `webapp.races.statuses` then derives the runner's status."""

from collections import defaultdict
from collections.abc import Iterable

from django.db.models import Q, QuerySet

from webapp.races.models import Race, Runner
from webapp.races.sightings import Wearers
from webapp.stations.models import Drop


def attach_drops(event_id: int) -> dict[int, set[int]]:
    """Give each reported bib to its wearer. Returns, by race, the runners who gain or lose any."""
    drops = list(Drop.objects.filter(place__event=event_id).exclude(bib=""))
    runner_ids: dict[int, set[int]] = defaultdict(set)
    if not drops:
        return runner_ids
    wearers, changed = Wearers(event_id, {drop.bib for drop in drops}), set()
    for drop in drops:
        wearer = wearers.runner_id(drop.bib, drop.place_id or 0, drop.reported_in_id)
        if wearer != drop.runner_id:
            changed |= {wearer or 0, drop.runner_id or 0}
            Drop.objects.filter(pk=drop.pk).update(runner=wearer)
    for pk, race_id in Runner.objects.filter(pk__in=changed).values_list("pk", "race"):
        runner_ids[race_id].add(pk)
    return runner_ids


def drops_of(race: Race) -> QuerySet[Drop]:
    """With those at its places that have no runner, unless they are said to be another race's."""
    waiting = Q(runner=None, place__in=race.points.values("place"))
    waiting &= Q(reported_in=None) | Q(reported_in=race)
    return Drop.objects.filter(Q(runner__race=race) | waiting)


def drops_of_runners(runner_ids: Iterable[int]) -> QuerySet[Drop]:
    """Those that nobody has taken back, oldest first."""
    reported = Drop.objects.filter(runner__in=runner_ids, is_withdrawn=False)
    return reported.select_related("place", "runner__drop_point").order_by("at", "pk")
