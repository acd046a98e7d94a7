"""The keys, webhooks, links and feeds that would let someone in after they have lost a role."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial

from django.db.models import Count, Max
from django.utils import timezone

from webapp.accounts.models import Membership, Role
from webapp.actions import subscriptions
from webapp.actions.feeds import revoke_feed
from webapp.actions.keys import revoke_key
from webapp.actions.links import revoke_all_runners, revoke_volunteer
from webapp.base.codes import Coded
from webapp.feeds.models import Feed
from webapp.races.models import Race
from webapp.sharing.codes import RUNNERS_LINKS_OF, VOLUNTEERS_LINKS_OF
from webapp.webhooks.codes import WEBHOOK_TO

IN_USE_DAYS = 7


@dataclass(frozen=True)
class Credential:
    id: str
    name: Coded
    # Ending it might stop a race, so a page must not assume the answer.
    is_in_use: bool
    end: Callable[[], object]


def credentials_beyond(member: Membership, new_role: Role | None) -> list[Credential]:
    """What the member has that opens more than the new role does. None is no role at all."""
    level = new_role or 0
    if level >= member.role:
        return []
    own = [*_keys(member, level), *_webhooks(member)]
    # Every editor can copy every link and every feed's address, whoever made it.
    if level < Role.EDITOR <= member.role:
        own += [*_links(member.team_id), *_feeds(member.team_id)]
    return own


def _is_recent(instant: datetime | None) -> bool:
    return instant is not None and instant > timezone.now() - timedelta(days=IN_USE_DAYS)


def _is_not_over(race: Race) -> bool:
    return race.start is None or _is_recent(race.start)


def _keys(member: Membership, level: int) -> Iterator[Credential]:
    """Only its maker has seen a key's secret."""
    theirs = member.team.keys.filter(made_by=member.user_id, revoked_at=None, role__gt=level)
    for key in theirs.order_by("pk"):
        is_in_use = _is_recent(key.used_at)
        yield Credential(f"key-{key.pk}", key.coded, is_in_use, partial(revoke_key, key))


def _webhooks(member: Membership) -> Iterator[Credential]:
    if member.role < Role.OWNER:
        return
    theirs = member.team.webhooks.filter(set_up_by=member.user_id, is_active=True)
    for webhook in theirs.annotate(sent_at=Max("deliveries__created_at")).order_by("pk"):
        name = WEBHOOK_TO(host=webhook.host)
        switch_off = partial(subscriptions.change, webhook, is_active=False)
        yield Credential(f"webhook-{webhook.pk}", name, _is_recent(webhook.sent_at), switch_off)


def _links(team_id: int) -> Iterator[Credential]:
    races = Race.objects.filter(event__team=team_id).order_by("-pk")
    for race in races.annotate(runner_link_count=Count("runners__link")):
        is_in_use = _is_not_over(race)
        if race.volunteer_links.exists():
            name, end = VOLUNTEERS_LINKS_OF(race=race.name), partial(_end_volunteers, race)
            yield Credential(f"volunteers-{race.pk}", name, is_in_use, end)
        if race.runner_link_count:
            name, end = RUNNERS_LINKS_OF(race=race.name), partial(revoke_all_runners, race)
            yield Credential(f"runners-{race.pk}", name, is_in_use, end)


def _feeds(team_id: int) -> Iterator[Credential]:
    for feed in Feed.objects.filter(event__team=team_id).prefetch_related("event__races"):
        races = list(feed.event.races.all())
        is_in_use = _is_recent(feed.heard_at) or any(map(_is_not_over, races))
        end = partial(revoke_feed, races[0], feed)
        yield Credential(f"feed-{feed.pk}", feed.coded, is_in_use, end)


def _end_volunteers(race: Race) -> None:
    for link in race.volunteer_links.all():
        revoke_volunteer(link)
