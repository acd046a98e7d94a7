"""Adding, changing and removing webhooks. Each decides who learns what, so it is audited."""

from typing import Any

import httpx2

from webapp.accounts.models import Team
from webapp.audit.trail import record_for_team
from webapp.webhooks.models import Webhook


def _in_words(webhook: Webhook) -> str:
    # Only the host, since a path may hold the receiver's own secret.
    topics = ", ".join(webhook.topics) if webhook.is_active else "nothing"
    return f"{httpx2.URL(webhook.url).host} is told of {topics} in {webhook.race or 'every race'}"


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
