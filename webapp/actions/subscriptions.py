"""Adding, changing and removing webhooks. Each decides who learns what, so it is audited."""

from typing import Any

import httpx2
from django.utils.translation import gettext_noop

from webapp.accounts.models import Team
from webapp.audit.trail import record_for_team
from webapp.webhooks.models import Webhook


def _in_words(webhook: Webhook) -> str:
    sentences = {
        (True, True): gettext_noop("{host} is told of {topics} in {race}"),
        (True, False): gettext_noop("{host} is told of {topics} in every race"),
        (False, True): gettext_noop("{host} is told of nothing in {race}"),
        (False, False): gettext_noop("{host} is told of nothing in every race"),
    }
    # Only the host, since a path may hold the receiver's own secret.
    return sentences[webhook.is_active, bool(webhook.race)].format(
        host=httpx2.URL(webhook.url).host, topics=", ".join(webhook.topics), race=webhook.race
    )


def subscribe(team: Team, **fields: Any) -> Webhook:
    webhook = team.webhooks.create(**fields)
    record_for_team(team.pk, f"Webhook {webhook.pk}", new=_in_words(webhook))
    return webhook


def change(webhook: Webhook, **fields: Any) -> None:
    old = _in_words(webhook)
    for name, value in fields.items():
        setattr(webhook, name, value)
    webhook.save(update_fields=list(fields))
    record_for_team(webhook.team_id, f"Webhook {webhook.pk}", old, _in_words(webhook))


def unsubscribe(webhook: Webhook) -> None:
    record_for_team(webhook.team_id, f"Webhook {webhook.pk}", old=_in_words(webhook))
    webhook.delete()
