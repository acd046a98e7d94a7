"""Adding, changing and removing webhooks. Each decides who learns what, so it is audited."""

from functools import partial
from typing import Any

from webapp.accounts.models import Team
from webapp.actions.core import edit, fresh, team_action
from webapp.actions.keys import hold_race
from webapp.audit.trail import record_for_team
from webapp.jobs.clock import database_now
from webapp.webhooks import codes
from webapp.webhooks.models import Delivery, Webhook

_STEPS = {True: codes.STEPS_TOLD(), False: codes.STEPS_UNTOLD()}


def subscribe(
    team: Team, *, user_id: int | None = None, submission: str | None = None, **fields: Any
) -> Webhook:
    """`user_id` is the member who asks for it, or who made the key that does."""
    with team_action(team.pk):
        hold_race(fields.get("race"))
        webhook, is_new = Webhook.create_once(submission, team=team, **fields)
        if is_new:
            webhook.set_up_by.set([user_id] if user_id else [])
            record_for_team(team.pk, webhook.coded, new=webhook.coded_state)
        return webhook


def change(webhook: Webhook, *, user_id: int | None = None, **fields: Any) -> Webhook:
    with team_action(webhook.team_id):
        hold_race(fields.get("race"))
        webhook = fresh(webhook)
        old_host, old_state = webhook.host, webhook.coded_state
        changes = edit(webhook, fields)
        record = partial(record_for_team, webhook.team_id, webhook.coded)
        record(old_state, webhook.coded_state)
        if "url" in changes and webhook.host == old_host:
            record(new=codes.NEW_ADDRESS(host=old_host))
        if steps := changes.get("includes_steps"):
            record(_STEPS[steps.old], _STEPS[steps.new])
        # Switching a webhook off does not make it theirs.
        if user_id and changes and (webhook.is_active or "url" in changes):
            webhook.set_up_by.add(user_id)
        return webhook


def unsubscribe(webhook: Webhook) -> None:
    with team_action(webhook.team_id):
        if stored := Webhook.objects.filter(pk=webhook.pk).first():
            record_for_team(stored.team_id, stored.coded, old=stored.coded_state)
            stored.delete()


def send_again(delivery: Delivery) -> None:
    """With the same message id, so that a receiver which has it already can tell."""
    webhook = delivery.webhook
    with team_action(webhook.team_id):
        again = {"status": Delivery.Status.WAITING, "failures": 0, "due_at": database_now()}
        if Delivery.objects.filter(pk=delivery.pk).update(**again):
            record_for_team(webhook.team_id, webhook.coded, new=codes.SENT_AGAIN(id=delivery.pk))
