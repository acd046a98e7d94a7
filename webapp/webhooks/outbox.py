"""Delivering what is due, at least once, and trying again when that fails."""

from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet

from ml.errors import InputError
from webapp.audit.trail import record_for_team
from webapp.base.codes import Text
from webapp.jobs.clock import database_now, trusted_now
from webapp.webhooks import codes, sending
from webapp.webhooks.models import Delivery, Webhook

RETRY_SECONDS = (10, 60, 300, 1800, 7200, 6 * 3600, 16 * 3600)
KEPT_FOR = timedelta(days=30)
# If its sender dies, a delivery is due again after this long.
_LEASE = timedelta(minutes=2)
_GONE = 410
Status = Delivery.Status


def _due() -> QuerySet[Delivery]:
    waiting = Delivery.objects.filter(status=Status.WAITING, due_at__lte=database_now())
    return waiting.filter(webhook__is_active=True)


def webhooks_due() -> set[int]:
    return set(_due().values_list("webhook", flat=True).distinct())


def deliver_due(webhook_id: int) -> None:
    """Oldest first."""
    due = _due().filter(webhook=webhook_id).select_related("webhook").order_by("pk")
    while delivery := due.first():
        # The conditional UPDATE lets only one of several senders have it.
        unclaimed = Delivery.objects.filter(pk=delivery.pk, due_at=delivery.due_at)
        if unclaimed.update(due_at=database_now() + _LEASE):
            _attempt(delivery)


def _problem_with(http_status: int) -> Text:
    if http_status == _GONE:
        return codes.GONE()
    if 300 <= http_status < 400:
        return codes.REDIRECTED()
    return "" if 200 <= http_status < 300 else codes.REFUSED()


def _attempt(delivery: Delivery) -> None:
    try:
        http_status = sending.post(delivery)
        problem = _problem_with(http_status)
    except InputError as error:
        http_status, problem = None, error.sentence
    if not problem:
        outcome: dict[str, object] = {"status": Status.DELIVERED}
    elif delivery.failures < len(RETRY_SECONDS) and http_status != _GONE:
        due_at = database_now() + timedelta(seconds=RETRY_SECONDS[delivery.failures])
        outcome = {"due_at": due_at, "failures": delivery.failures + 1}
    else:
        outcome = {"status": Status.FAILED}
    with transaction.atomic():
        # Its race or its webhook may have been deleted meanwhile.
        if Delivery.objects.filter(pk=delivery.pk).update(**outcome):
            delivery.attempts.create(http_status=http_status, problem=problem)
    if http_status == _GONE:
        _switch_off(delivery.webhook)


@transaction.atomic
def _switch_off(webhook: Webhook) -> None:
    """Unless it was given another address while the old one was answering."""
    if Webhook.objects.filter(pk=webhook.pk, url=webhook.url, is_active=True).update(
        is_active=False
    ):
        old, webhook.is_active = webhook.coded_state, False
        record_for_team(webhook.team_id, webhook.coded, old, webhook.coded_state)


def forget_old() -> None:
    Delivery.objects.filter(created_at__lt=trusted_now() - KEPT_FOR).delete()
