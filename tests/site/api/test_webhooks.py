import base64
import hmac
import socket
import ssl
from datetime import timedelta
from ipaddress import ip_network

import httpx2
import pytest
import trustme
from django.urls import reverse
from django.utils import timezone

from ml.errors import InputError
from tests.site.analysis.steps import film_runners
from tests.site.api.receiver import receiving
from tests.site.api.steps import listed, send
from tests.site.support import imported, run_jobs, text
from webapp.jobs.queue import enqueue
from webapp.webhooks import outbox, sending
from webapp.webhooks.addresses import allowed_addresses
from webapp.webhooks.models import Delivery, Topic
from webapp.webhooks.overdue import announce_overdue
from workers import claims


@pytest.fixture
def receiver(settings):
    settings.WEBHOOK_NETWORKS = [ip_network("127.0.0.1/32")]
    with receiving() as server:
        yield server


@pytest.fixture
def webhook(api, receiver):
    return send(
        api, "post", "/api/v1/webhooks/", {"url": receiver.url, "topics": Topic.values}, 201
    )


def deliver():
    for webhook_id in outbox.webhooks_due():
        outbox.deliver_due(webhook_id)


def finish_a_job(race):
    enqueue("train", race.pk)
    run_jobs()
    deliver()


def resolve_to(monkeypatch, *addresses):
    """For the one made-up name. Returns the names that were asked for."""
    real, asked = socket.getaddrinfo, []

    def resolve(host, *args, **kwargs):
        if host != "receiver.test":
            return real(host, *args, **kwargs)
        asked.append(host)
        return [(0, 0, 0, "", (address, 0)) for address in addresses]

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    return asked


def test_a_message_is_signed(race, webhook, receiver):
    finish_a_job(race)
    ((headers, body),) = receiver.calls
    signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
    signature = hmac.digest(base64.b64decode(webhook["secret"][6:]), signed, "sha256")
    assert headers["webhook-signature"] == "v1," + base64.b64encode(signature).decode()
    assert receiver.data("job.finished")[0]["status"] == "done"


def test_a_training_announces_its_report_and_each_prediction_once(race, webhook, receiver):
    film_runners(race, range(1, 8))
    finish_a_job(race)
    assert [data["report"] for data in receiver.data("report.created")] == [race.reports.get().pk]
    assert [len(data["clips"]) for data in receiver.data("prediction.created")] == [14]


def test_only_the_chosen_topics_and_races_of_the_own_team_are_told(race, team, outsider, receiver):
    short, away = race.event.races.create(name="Short"), outsider.user.memberships.get().team
    away.webhooks.create(url=receiver.url, topics=Topic.values)
    team.webhooks.create(url=receiver.url, topics=Topic.values, race=short)
    team.webhooks.create(url=receiver.url, topics=[Topic.REPORT_CREATED])
    finish_a_job(race)
    assert receiver.calls == []


def test_an_overdue_runner_is_announced_once_and_without_a_name(race, webhook, receiver):
    race.start = timezone.now() - timedelta(hours=15)
    race.save()
    rows = [f"{bib},Runner,9:{bib:02}:00,11:{bib:02}:00" for bib in range(1, 30)]
    rows += ["30,Runner,8:50:00,", "31,Runner,12:00:00,14:55:00"]
    imported(race, "\n".join(["Bib,Name,Garañón,Roque Nublo", *rows]), {"time_kind": "elapsed"})
    for _ in "12":
        announce_overdue()
        deliver()
    (data,) = receiver.data("runner.overdue")
    assert (data["runner"], data["point"]) == (race.runners.get(bib="30").pk, race.points.last().pk)
    assert b"Runner" not in receiver.calls[0][1]


def test_a_sure_alarm_is_announced_after_a_doubtful_one(race, webhook, receiver):
    race.start = timezone.now() - timedelta(hours=15)
    race.save()
    rows = [f"{bib},Runner,9:{bib:02}:00,11:{bib:02}:00" for bib in range(1, 30)]
    rows += [f"{bib},Runner,10:{bib}:00," for bib in range(30, 33)]
    for found in ([], ["33,Runner,12:50:00,14:55:00"]):
        lines = ["Bib,Name,Garañón,Roque Nublo", *rows, *found]
        imported(race, "\n".join(lines), {"time_kind": "elapsed"})
        announce_overdue()
        deliver()
    reasons = [data["reason"] for data in receiver.data("runner.overdue")]
    assert reasons == ["station_in_doubt"] * 3 + ["missed"] * 3


def test_a_failure_is_retried_until_given_up_and_can_be_sent_again(api, race, webhook, receiver):
    receiver.status = 500
    finish_a_job(race)
    deliver()
    assert len(receiver.calls) == 1
    for _ in range(10):
        Delivery.objects.update(due_at=timezone.now())
        deliver()
    (logged,) = listed(api, "/api/v1/deliveries/?status=failed")
    assert [attempt["http_status"] for attempt in logged["attempts"]] == [500] * 8
    receiver.status = 200
    send(api, "post", f"/api/v1/deliveries/{logged['id']}/send-again/")
    deliver()
    assert Delivery.objects.get().status == "delivered"
    assert len({headers["webhook-id"] for headers, _ in receiver.calls}) == 1


def test_a_redirect_is_not_followed_and_shows_in_the_log(owner, team, race, webhook, receiver):
    receiver.status = 307
    finish_a_job(race)
    assert len(receiver.calls) == 1
    page = owner.get(reverse("webhook", args=[team.pk, webhook["id"]]))
    assert "HTTP 307. Redirects are not followed." in text(page)


def test_410_switches_the_webhook_off(team, race, webhook, receiver):
    receiver.status = 410
    for _ in "12":
        finish_a_job(race)
    assert (len(receiver.calls), team.webhooks.get().is_active) == (1, False)


def test_loopback_is_refused_unless_the_operator_allows_it(api, race, webhook, receiver, settings):
    settings.WEBHOOK_NETWORKS = []
    body = {"url": receiver.url, "topics": Topic.values}
    assert "private" in send(api, "post", "/api/v1/webhooks/", body, 400)["problems"]["url"][0]
    finish_a_job(race)
    assert receiver.calls == []
    assert "private" in Delivery.objects.get().attempts.get().problem


def test_a_name_is_looked_up_once_and_what_was_checked_is_called(
    race, team, receiver, monkeypatch, settings
):
    asked, host = resolve_to(monkeypatch, "127.0.0.1"), f"receiver.test:{receiver.server_port}"
    team.webhooks.create(url=f"http://{host}/", topics=Topic.values)
    finish_a_job(race)
    assert (len(asked), receiver.calls[0][0]["Host"]) == (1, host)
    settings.WEBHOOK_NETWORKS = []
    finish_a_job(race)
    assert len(receiver.calls) == 1


@pytest.mark.parametrize(
    "address",
    [
        "10.0.0.1",
        "169.254.0.1",
        "100.64.0.1",
        "224.0.0.1",
        "::1",
        "::ffff:7f00:1",
        "64:ff9b::7f00:1",
    ],
)
def test_a_name_that_stands_for_a_private_address_is_refused(address, monkeypatch):
    """Only the check runs, on a mocked resolver: nothing connects."""
    resolve_to(monkeypatch, address)
    with pytest.raises(InputError, match="private"):
        allowed_addresses(httpx2.URL("https://receiver.test/"))


@pytest.mark.parametrize(
    "url", ["ftp://receiver.test/", "http://a:b@receiver.test/", "http://", "["]
)
def test_the_page_refuses_an_unusable_address(owner, team, url):
    page = owner.post(reverse("webhooks", args=[team.pk]), {"url": url, "topics": Topic.values})
    assert "Give an http or https address" in text(page)


def test_the_small_steps_can_be_left_out_unless_they_fail(owner, team, race, webhook, receiver):
    form = {"url": receiver.url, "topics": Topic.values}
    assert owner.post(reverse("webhooks", args=[team.pk]), form).status_code == 302
    for kind, failure in (("read_bib", ""), ("preview", "It broke."), ("embed", "")):
        enqueue(kind, race.pk)
        claims.finish(claims.claim_next("video"), failure)
    by_api, by_page = (
        [each.payload["kind"] for each in hook.deliveries.order_by("pk")]
        for hook in team.webhooks.order_by("pk")
    )
    assert (by_api, by_page) == (["read_bib", "preview", "embed"], ["preview", "embed"])


@pytest.mark.parametrize(
    "fault", [None, "another name", "only the address", "expired", "unknown authority", "no TLS"]
)
def test_https_takes_only_a_valid_certificate_for_the_hosts_name(
    team, race, settings, monkeypatch, tmp_path, fault
):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    issuer = trustme.CA() if fault == "unknown authority" else authority.create_child_ca()
    name = {"another name": "other.test", "only the address": "127.0.0.1"}.get(fault)
    not_after = timezone.now() + timedelta(days=-1 if fault == "expired" else 1)
    issuer.issue_cert(name or "receiver.test", not_after=not_after).configure_cert(tls)
    names_asked_for = []
    tls.sni_callback = lambda _, server_name, __: names_asked_for.append(server_name)
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    settings.WEBHOOK_NETWORKS = [ip_network("127.0.0.1/32")]
    resolve_to(monkeypatch, "127.0.0.1")
    monkeypatch.setattr(sending, "TIMEOUT_SECONDS", 2 if fault == "no TLS" else 10)

    with receiving(None if fault == "no TLS" else tls) as receiver:
        host = f"receiver.test:{receiver.server_port}"
        team.webhooks.create(url=f"https://{host}/", topics=Topic.values)
        finish_a_job(race)

    delivery = Delivery.objects.get()
    if fault:
        assert not receiver.calls and delivery.status == "waiting"
        assert "no valid certificate" in delivery.attempts.get().problem
    else:
        assert [headers["host"] for headers, _ in receiver.calls] == [host]
        assert delivery.status == "delivered" and names_asked_for == ["receiver.test"]
