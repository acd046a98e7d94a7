"""Opening the site to a network. Every request here goes over loopback."""

import html
import json
import re
import ssl
from contextlib import ExitStack, closing, nullcontext
from datetime import timedelta
from hashlib import sha256
from http.client import HTTPConnection
from types import SimpleNamespace
from urllib.parse import urljoin

import ifaddr
import pytest
from axes.models import AccessAttempt
from django.db.models import F
from django.test import Client
from django.utils import timezone

from tests.site.support import text, url
from webapp import serving
from webapp.accounts.models import Role, User
from webapp.actions.keys import create_key
from webapp.actions.links import link_volunteer
from webapp.base.lan import OFFERS_TLS, link_address
from webapp.serving.certificate import own_certificate
from webapp.serving.server import Server

# Only ever a name in a header or a certificate.
LAPTOP = "192.168.4.20"
PASSWORD = "over the hills 117"


def pretend_adapters(monkeypatch, **addresses):
    adapters = [ifaddr.Adapter(n, n, [ifaddr.IP(ip, 24, n)]) for n, ip in addresses.items()]
    monkeypatch.setattr(ifaddr, "get_adapters", lambda: adapters)


@pytest.fixture
def served(transactional_db, settings, monkeypatch, capsys, tmp_path):
    """Starts the site as `--lan` does, but listens on loopback alone."""
    settings.ALLOWED_HOSTS, settings.HOME_DIR = ["127.0.0.1"], tmp_path
    pretend_adapters(monkeypatch, lo="127.0.0.1", docker0="172.17.0.1", wlan0=LAPTOP)
    site = SimpleNamespace(certificate=tmp_path / "tls" / "certificate.pem")

    def on_loopback(address, *others):
        site.listening = address[0]
        return Server(("127.0.0.1", 0), *others)

    def ask(path, *, tls=False, host=LAPTOP, body=None, **headers):
        connection = HTTPConnection("127.0.0.1", site.port)
        connection.connect()
        if tls:
            trust = ssl.create_default_context(cafile=site.certificate)
            connection.sock = trust.wrap_socket(connection.sock, server_hostname=host)
        headers |= {"Host": f"{host}:{site.port}"}
        with closing(connection):
            connection.request("POST" if body else "GET", path, body, headers)
            response = connection.getresponse()
            response.text = response.read().decode()
        return response

    def start(lan=True, **options):
        running.enter_context(serving.serving(0, lan=lan, **options))
        site.printed, site.ask = capsys.readouterr().out, ask
        site.port = int(re.search(r"127.0.0.1:(\d+)", site.printed)[1])
        return site

    monkeypatch.setattr(serving, "Server", on_loopback)
    # Their threads would share the test's database, which is in memory and has no waiting.
    monkeypatch.setattr(serving, "keeping_up", nullcontext)
    monkeypatch.setattr(serving, "delivering", nullcontext)
    with ExitStack() as running:
        yield start


@pytest.mark.parametrize("options", [{}, {"host": "localhost"}])
def test_without_lan_only_this_machine_is_served(served, options):
    site = served(lan=False, **options)
    assert (site.listening, site.ask("/").status) == ("127.0.0.1", 400)
    assert site.ask("/", host="127.0.0.1").status == 302
    assert "█" not in site.printed and not site.certificate.exists()


def test_phones_are_given_https_and_the_fingerprint_of_what_answers(served):
    site = served()
    assert site.listening == "0.0.0.0" and "█" in site.printed
    assert f"open https://{LAPTOP}:{site.port}/ or https://172.17.0.1" in site.printed
    shown = ssl.get_server_certificate(("127.0.0.1", site.port))
    assert sha256(ssl.PEM_cert_to_DER_cert(shown)).digest().hex(" ").upper() in site.printed
    assert site.ask("/", tls=True).status == site.ask("/", host="127.0.0.1").status == 302
    assert site.ask("/", host="other.example").status == 400


def test_no_password_form_session_or_key_works_in_clear(served, owner, race):
    site, key = served(), create_key(race.event.team, "Timer", Role.VIEWER)[1]
    refusal = site.ask("/sign-in/")
    assert refusal.status == 403 and 'type="password"' not in refusal.text
    assert f"https://{LAPTOP}:{site.port}/sign-in/" in refusal.text
    assert "; Secure" in site.ask("/sign-in/", tls=True).headers["Set-Cookie"]
    bearer = {"Authorization": f"Bearer {key}"}
    assert json.loads(site.ask("/api/v1/races/", **bearer).text)["code"] == "https_required"
    assert site.ask("/api/v1/races/", tls=True, **bearer).status == 200

    cookie = {"Cookie": f"sessionid={owner.cookies['sessionid'].value}"}
    assert site.ask(race.get_absolute_url(), tls=True, **cookie).status == 200
    assert site.ask(race.get_absolute_url(), **cookie).status == 403
    assert site.ask(race.get_absolute_url(), tls=True, **cookie).status == 302


def test_a_printed_volunteers_link_still_opens_but_footage_is_encrypted(served, race):
    site, path = served(), link_volunteer(race, race.points.first().place).get_absolute_url()
    assert [site.ask(path + end).status for end in ("", "roster/", "entries/")] == [200] * 3
    assert [site.ask(path + end).status for end in ("video/", "uploads/")] == [403] * 2
    assert site.ask(path + "video/", tls=True).status == 200


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_after_sending_video_a_volunteer_is_back_at_the_keypad_that_has_their_bibs(
    served, race, scheme
):
    site, path = served(), link_volunteer(race, race.points.first().place).get_absolute_url()
    origin = f"://{LAPTOP}:{site.port}"

    def link_to(label, page):
        return html.unescape(re.search(f'href="([^"]+)"[^>]*>{label}<', page.text)[1])

    video = link_to("Send video", site.ask(path, tls=scheme == "https"))
    if scheme == "http":
        video = link_to("Continue", site.ask(video)).removeprefix(f"https{origin}")
    back = urljoin(f"https{origin}", link_to("Type bibs", site.ask(video, tls=True)))
    assert back == scheme + origin + path


def test_the_sharing_page_says_when_its_links_are_not_encrypted(race, owner):
    link_volunteer(race, race.points.first().place)
    for marks in {}, {OFFERS_TLS: True}:
        page = owner.get(url("sharing", race), secure=True, **marks)
        assert ("not encrypted" in text(page)) == bool(marks)


def test_links_are_plain_only_where_that_is_allowed(rf, settings):
    settings.ALLOWED_HOSTS = [LAPTOP]
    paths = ["/volunteer/abc/", "/results/1/", "/runner/abc/", "/join/abc/"]
    for marks, schemes in [({OFFERS_TLS: True}, "http http https https"), ({}, "https " * 4)]:
        request = rf.get("/", secure=True, HTTP_HOST=LAPTOP, **marks)
        assert [link_address(request, path).split(":")[0] for path in paths] == schemes.split()


def test_the_certificate_changes_only_for_a_new_address_or_its_age(settings, tmp_path, monkeypatch):
    settings.HOME_DIR = tmp_path
    first = own_certificate([LAPTOP, "tent.local"]).fingerprint
    assert own_certificate([LAPTOP]).fingerprint == first
    second = own_certificate(["10.0.0.2"]).fingerprint
    assert own_certificate([LAPTOP]).fingerprint == second != first
    assert (tmp_path / "tls" / "private.pem").stat().st_mode & 0o077 == 0
    later = timezone.now() + timedelta(days=790)
    monkeypatch.setattr(timezone, "now", lambda: later)
    assert own_certificate([LAPTOP]).fingerprint != second


def test_loopback_is_no_address_for_a_phone(monkeypatch):
    pretend_adapters(monkeypatch, lo="127.0.0.1")
    assert serving.lan_addresses() == []


def sign_in(email, password, address="192.168.4.7"):
    return Client(REMOTE_ADDR=address).post("/sign-in/", {"username": email, "password": password})


def test_five_wrong_passwords_lock_one_address_out_for_a_while(db):
    user = User(email="director@example.org")
    user.set_password(PASSWORD)
    user.save()
    spellings = ["director", "Director", "DIRECTOR", " director", "directoR"]
    statuses = [sign_in(f"{name}@example.org", "wrong").status_code for name in spellings]
    assert statuses == [200, 200, 200, 200, 429]
    refusal = sign_in(user.email, PASSWORD)
    assert refusal.status_code == 429
    assert "Wait 5 min" in text(refusal)
    assert sign_in(user.email, PASSWORD, "127.0.0.1").status_code == 302
    assert sign_in(user.email, PASSWORD).status_code == 429
    assert not any("wrong" in attempt.post_data for attempt in AccessAttempt.objects.all())
    AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=6))
    assert sign_in(user.email, PASSWORD).status_code == 302
