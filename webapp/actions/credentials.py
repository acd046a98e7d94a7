"""The keys, webhooks and links that would let someone in after they have lost a role."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from urllib.parse import urlsplit

from django.db.models import Count, Max
from django.utils import timezone
from django.utils.translation import gettext_noop, override

from webapp.accounts.models import Membership, Role
from webapp.actions import subscriptions
from webapp.actions.keys import revoke_key
from webapp.actions.links import revoke_all_runners, revoke_volunteer
from webapp.audit.models import Change
from webapp.base.codes import in_words
from webapp.keys.models import Key
from webapp.races.models import Race

IN_USE_DAYS = 7


@dataclass(frozen=True)
class Credential:
    id: str
    # In English, for the audit trail.
    name: str
    # Ending it might stop a race, so a page must not assume the answer.
    is_in_use: bool
    end: Callable[[], None]


def holdings(member: Membership, new_role: Role | None) -> list[Credential]:
    """What the member has that opens more than the new role does. None is no role at all."""
    level = new_role or 0
    if level >= member.role:
        return []
    return [*_keys_and_webhooks(member, level), *_links(member, level)]


@override(None)
def key_in_words(key: Key) -> str:
    return in_words(key.coded)


def _is_recent(instant: datetime | None) -> bool:
    return instant is not None and instant > timezone.now() - timedelta(days=IN_USE_DAYS)


def _keys_and_webhooks(member: Membership, level: int) -> Iterator[Credential]:
    """Only its maker sees a key. The trail knows it by name, so its namesakes count too."""
    team = member.team
    entries = team.changes.filter(race=None, kind=Change.Kind.PERMISSION)
    made = set(entries.filter(who=member.user.email, old="").values_list("subject", flat=True))
    keys = [key for key in team.keys.order_by("pk") if key_in_words(key) in made]
    for key in keys:
        if key.revoked_at is None and key.role > level:
            name = key_in_words(key)
            yield Credential(
                f"key-{key.pk}", name, _is_recent(key.used_at), partial(revoke_key, key)
            )
    theirs = entries.filter(who__in=[member.user.email, *map(key_in_words, keys)])
    touched = set(theirs.values_list("subject", flat=True))
    if member.role < Role.OWNER:
        return
    for webhook in team.webhooks.filter(is_active=True).order_by("pk"):
        if f"Webhook {webhook.pk}" in touched:
            name = gettext_noop("Webhook to {host}").format(host=urlsplit(webhook.url).hostname)
            sent_at = webhook.deliveries.aggregate(at=Max("created_at"))["at"]
            switch_off = partial(subscriptions.change, webhook, is_active=False)
            yield Credential(f"webhook-{webhook.pk}", name, _is_recent(sent_at), switch_off)


def _links(member: Membership, level: int) -> Iterator[Credential]:
    """Every editor can copy every link, whoever made it."""
    if not level < Role.EDITOR <= member.role:
        return
    races = Race.objects.filter(event__team=member.team_id).order_by("-pk")
    for race in races.annotate(runner_link_count=Count("runners__link")):
        is_in_use = race.start is None or _is_recent(race.start)
        if race.volunteer_links.exists():
            name = gettext_noop("Volunteers' links of {race}").format(race=race)
            yield Credential(
                f"volunteers-{race.pk}", name, is_in_use, partial(_end_volunteers, race)
            )
        if race.runner_link_count:
            name = gettext_noop("Runners' links of {race}").format(race=race)
            yield Credential(
                f"runners-{race.pk}", name, is_in_use, partial(revoke_all_runners, race)
            )


def _end_volunteers(race: Race) -> None:
    for link in race.volunteer_links.all():
        revoke_volunteer(link)
